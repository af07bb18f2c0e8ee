"""Shards of pairs that bring along what stands above them in their threads.

Through its two layers, the GAT's view of a pair reaches two comments past the parent.
"""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import pandas as pd

from climate_pipeline.runtime.parquet import SHARD_ROWS, query

_WITH_ANCESTORS = """
WITH links AS (
    SELECT file_row_number AS row, row // $size AS shard,
        hash(parent_uid) AS parent, hash(reply_uid) AS reply
    FROM read_parquet($table)
),
comments AS (SELECT DISTINCT shard, unnest([parent, reply]) AS reply FROM links),
with_parents AS (
    FROM comments UNION SELECT comments.shard, parent FROM comments JOIN links USING (reply)
),
wanted AS (
    SELECT with_parents.shard, row, with_parents.shard != links.shard AS is_ancestor
    FROM with_parents JOIN links USING (reply)
)
SELECT wanted.shard, is_ancestor, {columns}
FROM wanted JOIN read_parquet($table) pairs ON wanted.row = pairs.file_row_number
ORDER BY wanted.shard, wanted.row
"""


def shards_with_ancestors(
    table: Path, columns: list[str], size: int = SHARD_ROWS
) -> Iterator[pd.DataFrame]:
    sql = _WITH_ANCESTORS.format(columns=", ".join(f"pairs.{name}" for name in columns))
    batches = query(sql, table=table, size=size)
    pieces = (piece for batch in batches for piece in batch.to_pandas().groupby("shard"))
    for _, same_shard in groupby(pieces, key=lambda piece: piece[0]):
        yield pd.concat([rows for _, rows in same_shard], ignore_index=True)


def own_rows(shard: pd.DataFrame) -> pd.DataFrame:
    """Without the rows that came along only as ancestors."""
    return shard[~shard["is_ancestor"]] if "is_ancestor" in shard else shard
