"""Joins labels to their posts and pairs."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from climate_pipeline.questions import BUILT_IN, Question
from climate_pipeline.runtime.parquet import query_frame

LABEL_RECORDS = """
WITH label_records AS (
    SELECT *, row_number() OVER () AS number FROM read_parquet($records)
    WHERE len(labels) > 0 AND status != 'audit'
),
-- The sheets that a study writes name a post by its key, as it may have no id.
names AS (
    SELECT uid, corpus, platform, id FROM read_parquet($posts)
    UNION ALL SELECT uid, corpus, NULL, 'row-' || uid FROM read_parquet($posts)
),
by_id AS (
    SELECT number, min(post.uid) AS uid, count(*) AS matches
    FROM label_records label JOIN names post USING (corpus, id)
    WHERE coalesce(label.platform = post.platform, true) AND (status = 'label' OR native)
    GROUP BY number
),
joined AS (
    SELECT label.* EXCLUDE (uid), coalesce(matches, 0) AS matches,
        if(matches = 1, by_id.uid, label.uid) AS uid
    FROM label_records label LEFT JOIN by_id USING (number)
)
"""

_LABELS = f"""{LABEL_RECORDS},
questions AS (SELECT unnest($questions, recursive := true)),
given AS (
    SELECT joined.uid, parent_uid, corpus, votes, provenance, official_split,
        one.task, one.label, coalesce(of_replies, false) AS of_replies,
        coalesce(
            one.target,
            if(questions.target != '', coalesce(joined.target, questions.target), '')
        ) AS target
    FROM (SELECT *, unnest(labels) AS one FROM joined) joined
    LEFT JOIN questions ON questions.name = one.task
)
SELECT uid, task, corpus, target, label, votes, provenance, official_split
FROM given WHERE NOT of_replies AND uid IN (SELECT uid FROM read_parquet($posts))
UNION ALL
SELECT pair.uid, task, pair.corpus, target, label, votes, provenance, official_split
FROM given JOIN read_parquet($replies) pair
    ON pair.reply_uid = given.uid AND coalesce(given.parent_uid = pair.parent_uid, true)
WHERE of_replies
ORDER BY ALL
"""


def as_rows(questions: Mapping[str, Question]) -> list[dict[str, str | bool]]:
    """What a query needs to know of each question. A public corpus may label any built-in one."""
    return [
        {"name": name, "target": question.target, "of_replies": question.about == "replies"}
        for name, question in {**BUILT_IN, **questions}.items()
    ]


def joined_labels(
    records: list[Path], posts: Path, replies: Path, questions: Mapping[str, Question]
) -> pd.DataFrame:
    """One label per question, target and post or pair."""
    labels = query_frame(
        _LABELS, records=records, posts=posts, replies=replies, questions=as_rows(questions)
    )
    return by_majority(labels.fillna({"votes": 1.0}), ["task", "uid", "target"])


def by_majority(labels: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """One row per key, with the label that has most votes. The first row wins a tie."""
    support = labels.groupby([*keys, "label"])["votes"].transform("sum")
    share = support / labels.groupby(keys)["votes"].transform("size")
    ranked = labels.assign(votes=share).sort_values("votes", ascending=False, kind="stable")
    return ranked.drop_duplicates(keys).sort_index().reset_index(drop=True)
