"""What is said about each entity, and which are fought over."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import pyarrow as pa

from climate_pipeline.corpus.privacy import without_user_names
from climate_pipeline.findings.observations import BOTH_WAYS
from climate_pipeline.questions import AGREEMENT, SENTIMENT, STANCE
from climate_pipeline.runtime.parquet import query, query_frame
from climate_pipeline.schemas import EMOTIONS

_FEWEST_TO_RANK = 10
# An entity's rate is pulled towards that of all entities with the weight of this many rows.
_PRIOR_ROWS = 30

_POSITIVE, _NEUTRAL, _NEGATIVE = SENTIMENT.labels
_DIRECTION = f"(sentiment = '{_POSITIVE}')::INT - (sentiment = '{_NEGATIVE}')::INT"
_IN_POSTS = f"""
SELECT uid, entity, count(*) AS mentions, CASE sign(sum({_DIRECTION}))
    WHEN 1 THEN '{_POSITIVE}' WHEN 0 THEN '{_NEUTRAL}' WHEN -1 THEN '{_NEGATIVE}' END AS sentiment
FROM (SELECT uid, entity, label AS sentiment FROM read_parquet($mentions))
WHERE entity NOT IN $users::VARCHAR[] GROUP BY uid, entity ORDER BY uid, entity
"""

_SHARES = ", ".join([
    *(f"avg((label = '{label}')::INT) AS {label}" for label in STANCE.labels),
    *(f"avg((mentions.sentiment = '{label}')::INT) AS {label}" for label in SENTIMENT.labels),
    *(f"count({emotion}) / count(*) AS {emotion}" for emotion in EMOTIONS),
])  # fmt: skip
_PROFILES = f"""{BOTH_WAYS},
mentions AS (
    SELECT uid, entity, mentions, sentiment, {_DIRECTION} AS direction FROM read_parquet($entities)
),
in_posts AS (
    SELECT corpus, retweets, entity, sum(mentions.mentions)::BIGINT AS mentions, count(*) AS posts,
        count(*) AS on_topic_posts, count(DISTINCT author) AS authors, {_SHARES},
        avg(direction) AS sentiment
    FROM observed JOIN mentions USING (uid) LEFT JOIN read_parquet($felt) USING (uid)
    WHERE task = '{STANCE.name}' AND counted GROUP BY corpus, retweets, entity
),
sides AS (
    SELECT corpus, retweets, uid, label, unnest([parent_uid, post_uid]) AS post,
        unnest([true, false]) AS is_parent
    FROM observed WHERE task = '{AGREEMENT.name}' AND counted
),
pairs AS (
    SELECT corpus, retweets, sides.uid, label, entity,
        any_value(direction) FILTER (is_parent) AS parent,
        any_value(direction) FILTER (NOT is_parent) AS reply
    FROM sides JOIN mentions ON mentions.uid = post GROUP BY ALL
),
in_pairs AS (
    SELECT corpus, retweets, entity, count(*) AS pairs,
        avg((label = '{AGREEMENT.headline}')::INT) AS disagreement,
        avg(parent) AS parent_sentiment, avg(reply) AS reply_sentiment
    FROM pairs GROUP BY ALL
)
SELECT * REPLACE (coalesce(pairs, 0) AS pairs)
FROM in_posts LEFT JOIN in_pairs USING (corpus, retweets, entity)
ORDER BY corpus, retweets, mentions DESC, entity
"""


def post_entities(mentions: Path) -> Iterator[pa.RecordBatch]:
    names = query_frame("SELECT DISTINCT entity FROM read_parquet($mentions)", mentions=mentions)
    users = [name for name in names["entity"] if without_user_names(name) != name]
    return query(_IN_POSTS, mentions=mentions, users=users)


def entity_profiles(observations: Path, entities: Path, felt: Path) -> pd.DataFrame:
    table = query_frame(_PROFILES, observations=observations, entities=entities, felt=felt).round(6)
    return table.assign(
        contested_rank=_rank(table, "disagreement", "pairs"),
        denial_rank=_rank(table, STANCE.headline, "posts"),
    )


def _rank(table: pd.DataFrame, rate: str, size: str) -> pd.Series:
    keys, sizes = [table["corpus"], table["retweets"]], table[size]
    hits = table[rate] * sizes
    usual = hits.groupby(keys).transform("sum") / sizes.groupby(keys).transform("sum")
    shrunk = (hits + _PRIOR_ROWS * usual) / (sizes + _PRIOR_ROWS)
    # Among hundreds of small entities, chance alone would put one on top.
    at_least = shrunk - 2 * (shrunk * (1 - shrunk) / (sizes + _PRIOR_ROWS)) ** 0.5
    ranked = at_least.where((sizes >= _FEWEST_TO_RANK) & (hits > 0))
    return ranked.groupby(keys).rank("first", ascending=False).astype("Int64")
