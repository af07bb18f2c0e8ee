"""Who answers whom, between pseudonyms, signed by agreement."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa

from climate_pipeline.report.templating import template
from climate_pipeline.runtime.parquet import query, row_count
from climate_pipeline.runtime.progress import Progress
from climate_pipeline.schemas import LABELS, Task


def _counts(task: Task) -> str:
    return ", ".join(f"count(*) FILTER (label = '{label}') AS {label}" for label in LABELS[task])


_EDGES = f"""
SELECT reply_author AS source, parent_author AS target, count(*) AS replies,
    {_counts("agreement")}, (agree - disagree) / replies AS sign
FROM read_parquet($observations) JOIN read_parquet($replies) USING (uid)
WHERE reply_author != parent_author GROUP BY source, target ORDER BY source, target
"""
_NODES = f"""
SELECT author, {_counts("stance")}
FROM (SELECT DISTINCT unnest([source, target]) AS author FROM read_parquet($edges))
LEFT JOIN (FROM read_parquet($observations) WHERE task = 'stance' AND counted) USING (author)
GROUP BY author ORDER BY author
"""


def reply_edges(observations: Path, replies: Path) -> Iterator[pa.RecordBatch]:
    return query(_EDGES, observations=observations, replies=replies)


def write_gexf(path: Path, edges: Path, observations: Path) -> None:
    """Streamed, since a graph library would hold millions of edges in memory."""

    def rows(batches: Iterator[pa.RecordBatch]) -> Iterator[dict]:
        return (row for batch in batches for row in batch.to_pylist())

    progress = Progress("Exporting the network, edges", row_count(edges))
    template("network.gexf").stream(
        nodes=rows(query(_NODES, edges=edges, observations=observations)),
        edges=rows(progress.track(query("FROM read_parquet($edges)", edges=edges))),
        labels=LABELS,
    ).dump(str(path), "utf-8")
