"""Parquet in shards, and SQL over it in bounded memory."""

import glob
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import duckdb
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from climate_pipeline.runtime.progress import Progress

Shard = pd.DataFrame | pa.RecordBatch
Rows = pd.DataFrame | Iterable[Shard]

SHARD_ROWS = 8192
_SQL_LIMITS: dict[str, Any] = {"memory_limit": "900MB", "threads": 2}


def write_table(path: Path, rows: Rows, schema: pa.Schema) -> None:
    with pq.ParquetWriter(path, schema, compression="zstd") as writer:
        for shard in [rows] if isinstance(rows, pd.DataFrame) else rows:
            if not len(shard):
                continue
            if isinstance(shard, pd.DataFrame):
                shard = pa.Table.from_pandas(shard[schema.names], preserve_index=False)
            writer.write(shard.select(schema.names).cast(schema))


def row_count(path: Path) -> int:
    return pq.read_metadata(path).num_rows


def shards(
    path: Path, columns: list[str], activity: str, size: int = SHARD_ROWS
) -> Iterator[pd.DataFrame]:
    progress = Progress(activity, row_count(path))
    with pq.ParquetFile(path) as table:
        for batch in table.iter_batches(size, columns=columns):
            yield batch.to_pandas()
            progress.advance(len(batch))


def query(sql: str, **values: Any) -> Iterator[pa.RecordBatch]:
    """Streams the result of `sql`. Paths among its $parameters go to `read_parquet`."""
    paths = {name: value for name, value in values.items() if _is_paths(value)}
    files = {name: value if isinstance(value, list) else [value] for name, value in paths.items()}
    values |= {name: [glob.escape(str(path)) for path in files[name]] for name in files}
    # Beside the data, because the system's temporary folder is often small or held in memory.
    folder = min((path for group in files.values() for path in group), key=lambda p: len(p.parts))
    with (
        tempfile.TemporaryDirectory(prefix=".", suffix=".draft", dir=folder.parent) as spill,
        duckdb.connect(config=_SQL_LIMITS | {"temp_directory": spill}) as database,
    ):
        reader = database.sql(sql, params=values).to_arrow_reader(SHARD_ROWS * 4)
        # An empty batch first gives even an empty result its columns.
        yield pa.RecordBatch.from_pylist([], reader.schema)
        yield from reader


def query_frame(sql: str, **values: Any) -> pd.DataFrame:
    return pa.Table.from_batches(query(sql, **values)).to_pandas()


def _is_paths(value: Any) -> bool:
    return isinstance(value[0] if value and isinstance(value, list) else value, Path)
