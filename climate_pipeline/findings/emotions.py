"""Emotions without the words that only name the topic or a person, by stance and over time."""

import re
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import pyarrow as pa

from climate_pipeline.findings.observations import BOTH_WAYS
from climate_pipeline.findings.periods import DATED, periods
from climate_pipeline.findings.schemas import EMOTION_PROFILES
from climate_pipeline.runtime.parquet import query, query_frame
from climate_pipeline.schemas import EMOTIONS

_INTENSITIES = ", ".join(
    f"round(sum(intensity) FILTER (emotion = '{emotion}'), 6) AS {emotion}" for emotion in EMOTIONS
)
_FELT = rf"""
WITH words AS (SELECT uid, unnest(affect_words) AS word FROM read_parquet($labels)),
name_words AS (
    SELECT DISTINCT entity,
        unnest(regexp_extract_all(lower(array_to_string(aliases, ' ')), '\pL+')) AS word
    FROM read_parquet($entities)
),
in_names AS (
    SELECT uid, word FROM read_parquet($mentions)
    JOIN (FROM name_words SEMI JOIN read_parquet($lexicon) USING (word)) USING (entity)
)
SELECT uid, {_INTENSITIES}
FROM words ANTI JOIN in_names USING (uid, word) JOIN read_parquet($lexicon) USING (word)
WHERE word NOT IN $ignored::VARCHAR[] GROUP BY uid ORDER BY uid
"""
_SUMS = ", ".join(
    f"count({emotion}) AS {emotion}, coalesce(round(sum({emotion}), 6), 0) AS {emotion}_sum"
    for emotion in EMOTIONS
)
_CELLS = f"""{BOTH_WAYS}{DATED}
SELECT corpus, retweets, stance, start, "end", count(*) AS rows, {_SUMS}
FROM (SELECT *, unnest(['all', label]) AS stance FROM dated WHERE task = 'stance')
LEFT JOIN read_parquet($felt) USING (uid) GROUP BY ALL ORDER BY ALL
"""
_SERIES = ["corpus", "retweets", "stance"]


def felt_emotions(
    labels: Path, lexicon: Path, entities: Path, mentions: Path, ignored: list[str]
) -> Iterator[pa.RecordBatch]:
    """Leaves out the words of `ignored`, and in each post those of the entities that it names."""
    words = re.findall(r"\w+", " ".join(ignored).lower())
    return query(
        _FELT, labels=labels, lexicon=lexicon, entities=entities, mentions=mentions, ignored=words
    )


def emotion_profiles(observations: Path, felt: Path) -> pd.DataFrame:
    rows = []
    for keys, cells in query_frame(_CELLS, observations=observations, felt=felt).groupby(_SERIES):
        for period, part in periods(cells, cells.set_index("start")["rows"]):
            sums = part.select_dtypes("number").sum()
            place = dict(zip(_SERIES, keys, strict=True)) | period | {"denominator": sums["rows"]}
            rows += [
                place
                | {"emotion": emotion, "share": sums[emotion] / sums["rows"]}
                | {"intensity": sums[f"{emotion}_sum"] / sums[emotion] if sums[emotion] else None}
                for emotion in EMOTIONS
            ]
    return pd.DataFrame(rows, columns=EMOTION_PROFILES.names)
