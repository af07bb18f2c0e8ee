"""Joins labels to their posts and pairs."""

from pathlib import Path

import pandas as pd

from climate_pipeline.runtime.parquet import query_frame

LABEL_RECORDS = """
WITH label_records AS (
    SELECT *, row_number() OVER () AS number FROM read_parquet($records)
    WHERE (stance IS NOT NULL OR agreement IS NOT NULL) AND status != 'audit'
),
by_id AS (
    SELECT number, min(post.uid) AS uid, count(*) AS matches
    FROM label_records label JOIN read_parquet($posts) post USING (corpus, id)
    WHERE coalesce(label.platform = post.platform, true) AND (status = 'label' OR native)
    GROUP BY number
),
joined AS (
    SELECT label.* EXCLUDE (uid), coalesce(matches, 0) AS matches,
        if(matches = 1, by_id.uid, label.uid) AS uid
    FROM label_records label LEFT JOIN by_id USING (number)
)
"""

_LABELS = f"""{LABEL_RECORDS}
SELECT uid, 'stance' AS task, corpus, coalesce(target, $target) AS target, stance AS label,
    votes, provenance, official_split
FROM joined WHERE stance IS NOT NULL AND uid IN (SELECT uid FROM read_parquet($posts))
UNION ALL
SELECT pair.uid, 'agreement', pair.corpus, '', agreement, votes, provenance, official_split
FROM joined JOIN read_parquet($replies) pair
    ON pair.reply_uid = joined.uid AND coalesce(joined.parent_uid = pair.parent_uid, true)
WHERE agreement IS NOT NULL
ORDER BY ALL
"""


def joined_labels(records: list[Path], posts: Path, replies: Path, target: str) -> pd.DataFrame:
    """One label per post and target, or per pair. Labels without a target take `target`."""
    labels = query_frame(_LABELS, records=records, posts=posts, replies=replies, target=target)
    return by_majority(labels.fillna({"votes": 1.0}), ["task", "uid", "target"])


def by_majority(labels: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """One row per key, with the label that has most votes. The first row wins a tie."""
    support = labels.groupby([*keys, "label"])["votes"].transform("sum")
    share = support / labels.groupby(keys)["votes"].transform("size")
    ranked = labels.assign(votes=share).sort_values("votes", ascending=False, kind="stable")
    return ranked.drop_duplicates(keys).sort_index().reset_index(drop=True)
