"""The findings in files that other programs open."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa

from climate_pipeline.findings.network import nodes
from climate_pipeline.questions import AGREEMENT, STANCE
from climate_pipeline.report.templating import template
from climate_pipeline.runtime.parquet import query, row_count
from climate_pipeline.runtime.progress import Progress
from climate_pipeline.runtime.spreadsheet import write_csv


def export_csv(table: Path, folder: Path) -> None:
    batches = _tracked(table)
    shards = (batch.to_pandas(integer_object_nulls=True).convert_dtypes() for batch in batches)
    write_csv(folder / f"{table.stem}.csv", shards)


def export_gexf(edges: Path, observations: Path, folder: Path) -> None:
    """Streamed, since a graph library would hold millions of edges in memory."""

    def rows(batches: Iterator[pa.RecordBatch]) -> Iterator[dict]:
        return (row for batch in batches for row in batch.to_pylist())

    template("network.gexf").stream(
        nodes=rows(nodes(edges, observations)),
        edges=rows(_tracked(edges)),
        stances=STANCE.labels,
        agreements=AGREEMENT.labels,
    ).dump(str(folder / f"{edges.stem}.gexf"), "utf-8")


def _tracked(table: Path) -> Iterator[pa.RecordBatch]:
    progress = Progress(f"Exporting {table.stem}, rows", row_count(table))
    return progress.track(query("FROM read_parquet($table)", table=table))
