"""Who answers whom, between pseudonyms, signed by agreement."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa

from climate_pipeline.questions import AGREEMENT, STANCE, Question
from climate_pipeline.runtime.parquet import query


def _counts(question: Question) -> str:
    return ", ".join(f"count(*) FILTER (label = '{label}') AS {label}" for label in question.labels)


# One name on two platforms has one pseudonym, but need not be one person.
_EDGES = f"""
SELECT platform, reply_author AS source, parent_author AS target, count(*) AS replies,
    {_counts(AGREEMENT)}, (agree - disagree) / replies AS sign
FROM read_parquet($observations) observed JOIN read_parquet($replies) pairs USING (uid, platform)
WHERE task = '{AGREEMENT.name}' AND reply_author != parent_author
GROUP BY platform, source, target ORDER BY platform, source, target
"""
_NODES = f"""
SELECT platform, author, {_counts(STANCE)}
FROM (SELECT DISTINCT platform, unnest([source, target]) AS author FROM read_parquet($edges))
LEFT JOIN (FROM read_parquet($observations) WHERE task = '{STANCE.name}' AND counted)
    USING (platform, author)
GROUP BY platform, author ORDER BY platform, author
"""


def reply_edges(observations: Path, replies: Path) -> Iterator[pa.RecordBatch]:
    return query(_EDGES, observations=observations, replies=replies)


def nodes(edges: Path, observations: Path) -> Iterator[pa.RecordBatch]:
    return query(_NODES, edges=edges, observations=observations)
