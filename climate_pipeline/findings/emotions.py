"""Emotions per word, without filler and the words that only name the topic or an entity."""

import re
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import pyarrow as pa

from climate_pipeline.findings.observations import BOTH_WAYS
from climate_pipeline.findings.periods import DATED, periods
from climate_pipeline.findings.profile_schemas import EMOTION_PROFILES
from climate_pipeline.questions import STANCE
from climate_pipeline.runtime.parquet import query, query_frame
from climate_pipeline.schemas import EMOTIONS

# The lexicon rates these by a sense that posts seldom mean, as in "like", "pretty big" or "kind
# of". "don", "won" and "haven" are what a curly apostrophe leaves of "don’t" and its like. The last
# few name what the debate is about.
FILLER = [
    "like", "pretty", "kind", "don", "won", "haven", "less", "down", "time", "long", "case",
    "matter", "real", "fact", "level", "general", "terms", "guess", "deal", "top", "full", "rest",
    "show", "turn", "mind", "run", "lower", "larger", "highest", "words", "thought", "ourselves",
    "eventually", "finally", "happen", "start", "coming", "continue", "system", "public",
    "majority", "party", "vote", "energy", "electric", "green", "wind", "white", "blue",
]  # fmt: skip
_TOP_WORDS = 8

_PER_EMOTION = ", ".join(
    f"round(sum(intensity) FILTER (emotion = '{name}'), 6) AS {name}, "
    f"sum(times) FILTER (emotion = '{name}') AS {name}_words"
    for name in EMOTIONS
)
_COUNTS = ", ".join(f"coalesce({name}_words, 0)::BIGINT AS {name}_words" for name in EMOTIONS)
_FELT = rf"""
WITH name_words AS (
    SELECT DISTINCT entity, unnest(regexp_extract_all(lower(alias), '\pL+')) AS word
    FROM (SELECT entity, unnest(aliases) AS alias FROM read_parquet($entities))
    WHERE NOT starts_with(alias, '!')
),
in_names AS (
    SELECT uid, word FROM read_parquet($mentions)
    JOIN (FROM name_words SEMI JOIN read_parquet($lexicon) USING (word)) USING (entity)
),
kept AS (
    FROM (
        SELECT uid, unnest(affect_words) AS word, unnest(affect_counts) AS times
        FROM read_parquet($labels)
    )
    ANTI JOIN in_names USING (uid, word) WHERE word NOT IN $ignored::VARCHAR[]
),
sums AS (
    SELECT uid, {_PER_EMOTION} FROM kept JOIN read_parquet($lexicon) USING (word) GROUP BY uid
),
lists AS (
    SELECT uid, list_sort(list(word)) AS felt_words
    FROM (SELECT uid, word, unnest(range(times)) FROM kept) GROUP BY uid
)
SELECT uid, words, {_COUNTS}, {", ".join(EMOTIONS)}, coalesce(felt_words, []) AS felt_words
FROM (SELECT uid, words FROM read_parquet($labels))
LEFT JOIN sums USING (uid) LEFT JOIN lists USING (uid) ORDER BY uid
"""

_BY_STANCE = f"""
(SELECT *, unnest(['all', label]) AS stance FROM {{}} WHERE task = '{STANCE.name}' AND counted)
"""
_SUMS = ", ".join(
    f"count({name}) AS {name}, coalesce(round(sum({name}), 6), 0) AS {name}_sum, "
    f"coalesce(sum({name}_words), 0)::BIGINT AS {name}_words"
    for name in EMOTIONS
)
_CELLS = f"""{BOTH_WAYS}{DATED}
SELECT corpus, retweets, stance, start, "end", count(*) AS rows,
    coalesce(sum(felt.words), 0)::BIGINT AS words, {_SUMS}
FROM {_BY_STANCE.format("dated")} LEFT JOIN read_parquet($felt) felt USING (uid)
GROUP BY corpus, retweets, stance, start, "end" ORDER BY ALL
"""
_COMMONEST = f"""{BOTH_WAYS},
counts AS (
    SELECT corpus, retweets, stance, word, count(*) AS times FROM {_BY_STANCE.format("observed")}
    JOIN (SELECT uid, unnest(felt_words) AS word FROM read_parquet($felt)) USING (uid) GROUP BY ALL
)
SELECT corpus, retweets, stance, emotion, 'all' AS period,
    array_to_string(list(word ORDER BY times DESC, word)[:{_TOP_WORDS}], ', ') AS top_words
FROM counts JOIN read_parquet($lexicon) USING (word) GROUP BY ALL
"""
_SERIES = ["corpus", "retweets", "stance"]


def felt_emotions(
    labels: Path, lexicon: Path, entities: Path, mentions: Path, ignored: list[str]
) -> Iterator[pa.RecordBatch]:
    """Leaves out filler, the words of `ignored`, and in each post those of its entities' names."""
    words = [*FILLER, *re.findall(r"\w+", " ".join(ignored).lower())]
    return query(
        _FELT, labels=labels, lexicon=lexicon, entities=entities, mentions=mentions, ignored=words
    )


def emotion_profiles(observations: Path, felt: Path, lexicon: Path) -> pd.DataFrame:
    rows = []
    for keys, cells in query_frame(_CELLS, observations=observations, felt=felt).groupby(_SERIES):
        for period, part in periods(cells, cells.set_index("start")["rows"]):
            sums = part.select_dtypes("number").sum()
            place = dict(zip(_SERIES, keys, strict=True)) | period
            rows += [place | _measures(sums, emotion) for emotion in EMOTIONS]
    table = pd.DataFrame(rows, columns=EMOTION_PROFILES.names).drop(columns="top_words")
    commonest = query_frame(_COMMONEST, observations=observations, felt=felt, lexicon=lexicon)
    return table.merge(commonest, how="left")


def _measures(sums: pd.Series, emotion: str) -> dict[str, object]:
    posts, words = sums[emotion], sums[f"{emotion}_words"]
    return {
        "emotion": emotion,
        "rate": words / sums["words"] if sums["words"] else None,
        "emotion_words": words,
        "words": sums["words"],
        "share": posts / sums["rows"],
        "intensity": sums[f"{emotion}_sum"] / posts if posts else None,
        "denominator": sums["rows"],
    }
