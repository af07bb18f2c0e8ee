"""What is said about each entity, and which are fought over."""

from pathlib import Path

import pandas as pd

from climate_pipeline.corpus.privacy import without_user_names
from climate_pipeline.findings.observations import BOTH_WAYS
from climate_pipeline.runtime.parquet import query_frame
from climate_pipeline.schemas import EMOTIONS, LABELS

FEWEST_ROWS = 10
# An entity's rate is pulled towards that of all entities with the weight of this many rows.
_PRIOR_ROWS = 30

_STANCES = ", ".join(
    f"avg((label = '{label}')::INT) FILTER (counted) AS {label}" for label in LABELS["stance"]
)
_EMOTIONS = ", ".join(f"count({emotion}) / count(*) AS {emotion}" for emotion in EMOTIONS)
_PROFILES = f"""{BOTH_WAYS},
mentions AS (
    -- The default model is always sure, so only its direction is counted.
    SELECT uid, entity, count(*) AS mentions, avg(round(sentiment)) AS direction
    FROM read_parquet($mentions) GROUP BY ALL
),
in_posts AS (
    SELECT corpus, retweets, entity, sum(mentions)::BIGINT AS mentions, count(*) AS posts,
        count(*) FILTER (counted) AS on_topic_posts, {_STANCES}, avg(direction) AS sentiment,
        {_EMOTIONS}
    FROM observed JOIN mentions USING (uid) LEFT JOIN read_parquet($felt) USING (uid)
    WHERE task = 'stance' GROUP BY ALL
),
sides AS (
    SELECT corpus, retweets, uid, label, unnest([parent_uid, post_uid]) AS post,
        unnest([true, false]) AS is_parent
    FROM observed WHERE task = 'agreement'
),
pairs AS (
    SELECT corpus, retweets, sides.uid, label, entity,
        any_value(direction) FILTER (is_parent) AS parent,
        any_value(direction) FILTER (NOT is_parent) AS reply
    FROM sides JOIN mentions ON mentions.uid = post GROUP BY ALL
),
in_pairs AS (
    SELECT corpus, retweets, entity, count(*) AS pairs,
        avg((label = 'disagree')::INT) AS disagreement,
        avg(parent) AS parent_sentiment, avg(reply) AS reply_sentiment
    FROM pairs GROUP BY ALL
)
SELECT * REPLACE (coalesce(pairs, 0) AS pairs)
FROM in_posts LEFT JOIN in_pairs USING (corpus, retweets, entity)
ORDER BY corpus, retweets, mentions DESC, entity
"""


def entity_profiles(observations: Path, mentions: Path, felt: Path) -> pd.DataFrame:
    table = query_frame(_PROFILES, observations=observations, mentions=mentions, felt=felt).round(6)
    return table.assign(
        entity=table["entity"].map(without_user_names),
        contested_rank=_rank(table, "disagreement", "pairs"),
        denial_rank=_rank(table, "deny", "on_topic_posts"),
    )


def _rank(table: pd.DataFrame, rate: str, size: str) -> pd.Series:
    keys, sizes = [table["corpus"], table["retweets"]], table[size]
    hits = table[rate] * sizes
    usual = hits.groupby(keys).transform("sum") / sizes.groupby(keys).transform("sum")
    shrunk = (hits + _PRIOR_ROWS * usual) / (sizes + _PRIOR_ROWS)
    # Among hundreds of small entities, chance alone would put one on top.
    at_least = shrunk - 2 * (shrunk * (1 - shrunk) / (sizes + _PRIOR_ROWS)) ** 0.5
    ranks = at_least.where(sizes >= FEWEST_ROWS).groupby(keys).rank("first", ascending=False)
    return ranks.astype("Int64")
