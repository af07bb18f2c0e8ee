"""Parquet files."""

from collections.abc import Iterator

import pyarrow.parquet as pq

from climate_pipeline.corpus.readers.grid import Cells, Grid, as_text
from climate_pipeline.corpus.readers.sources import Source


def read_parquet(source: Source) -> Grid:
    with source.open() as stream:
        header = [name for name in pq.read_schema(stream).names if name != "__index_level_0__"]

    def values() -> Iterator[tuple[object, ...]]:
        with source.open() as stream:
            for batch in pq.ParquetFile(stream).iter_batches(8192, columns=header):
                yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)

    def rows() -> Iterator[Cells]:
        return (Cells(line, list(map(as_text, row))) for line, row in enumerate(values(), 1))

    return Grid(source.name, header, rows)
