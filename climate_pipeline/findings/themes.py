"""Gives each on-topic post a theme, and counts the themes over time."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from climate_pipeline.corpus.text import without_hashtags
from climate_pipeline.features.user_names import subject_text, user_names, voices
from climate_pipeline.findings.clusters import distinctive_words, fit_clusters
from climate_pipeline.findings.observations import BOTH_WAYS
from climate_pipeline.findings.periods import DATED, periods
from climate_pipeline.findings.profile_schemas import THEMES
from climate_pipeline.questions import AGREEMENT, STANCE
from climate_pipeline.runtime.parquet import query_frame, shards

TEXTS_PER_THEME = 50
_SAMPLE_TEXTS = 20_000
_NAME_WORDS, _SHOWN_WORDS = 3, 10

# `place` is the post's row in the file of embeddings.
_COUNTED = f"""
SELECT corpus, uid, file_row_number AS place
FROM read_parquet($embeddings, file_row_number = true) JOIN (
    SELECT corpus, uid FROM read_parquet($observations) WHERE task = '{STANCE.name}' AND counted
) USING (uid)
"""
_CORPORA = f"SELECT DISTINCT corpus FROM ({_COUNTED}) ORDER BY corpus"
_PLACES = f"SELECT place FROM ({_COUNTED}) WHERE corpus = $corpus ORDER BY place"
# The texts with the lowest hashes, so that new posts change the sample but little.
_SAMPLE = f"""
WITH texts AS NOT MATERIALIZED (
    SELECT place, text, author FROM ({_COUNTED}) counted JOIN read_parquet($posts) USING (uid)
    WHERE counted.corpus = $corpus
),
drawn AS (
    SELECT min(place) AS place FROM texts GROUP BY md5(text)
    ORDER BY md5(text) LIMIT {_SAMPLE_TEXTS}
)
FROM texts SEMI JOIN drawn USING (place) ORDER BY place
"""
_CELLS = f"""{BOTH_WAYS}{DATED},
replies AS (
    SELECT post_uid AS uid, count(*) AS pairs,
        count(*) FILTER (label = '{AGREEMENT.headline}') AS disagreeing
    FROM read_parquet($observations) WHERE task = '{AGREEMENT.name}' AND counted GROUP BY post_uid
)
SELECT corpus, theme, theme_words AS words, start, "end", count(*) AS posts,
    count(*) FILTER (label = '{STANCE.headline}') AS denying,
    coalesce(sum(pairs), 0)::BIGINT AS pairs, coalesce(sum(disagreeing), 0)::BIGINT AS disagreeing
FROM dated JOIN read_parquet($themes) USING (uid) LEFT JOIN replies USING (uid)
WHERE task = '{STANCE.name}' AND retweets = 'with' GROUP BY ALL ORDER BY ALL
"""


def assign_themes(
    observations: Path,
    posts: Path,
    embeddings: Path,
    *,
    most: int,
    seed: int,
    hashtags: list[str],
    secret: bytes,
) -> Iterator[pd.DataFrame]:
    """Finds each corpus's themes in a sample of its distinct texts, then streams all its posts."""
    files = {"observations": observations, "embeddings": embeddings}
    for corpus in query_frame(_CORPORA, **files)["corpus"]:
        sample = query_frame(_SAMPLE, posts=posts, corpus=corpus, **files)
        sample["text"] = [subject_text(without_hashtags(it, hashtags)) for it in sample["text"]]
        sample = sample.drop_duplicates("text")
        if len(sample) < 2 * TEXTS_PER_THEME:
            continue
        count = min(most, len(sample) // TEXTS_PER_THEME)
        vectors = np.vstack([part for _, part in _vectors(embeddings, sample["place"])])
        clusters_of = fit_clusters(vectors, count, seed)
        sample = sample.assign(cluster=clusters_of(vectors), voice=voices(sample["author"]))
        themes = _described(sample, count, posts, secret)
        places = query_frame(_PLACES, corpus=corpus, **files)["place"]
        for uids, part in _vectors(embeddings, places):
            yield themes.iloc[clusters_of(part)].assign(uid=uids)


def _vectors(embeddings: Path, places: pd.Series) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The keys and vectors in these rows, which are in rising order, a shard at a time."""
    start = 0
    for shard in shards(embeddings, ["uid", "embedding"]):
        first, last = places.searchsorted([start, start + len(shard)])
        if first < last:
            rows = shard.iloc[places.iloc[first:last] - start]
            yield rows["uid"].to_numpy(), np.stack(rows["embedding"])
        start += len(shard)


def _described(sample: pd.DataFrame, count: int, posts: Path, secret: bytes) -> pd.DataFrame:
    """One row per cluster, with a name that no other has."""
    candidates = distinctive_words(sample, 2 * _SHOWN_WORDS)
    users = user_names({word for words in candidates.values() for word in words}, posts, secret)
    themes: dict[str, str] = {}
    for cluster in range(count):
        words = [word for word in candidates.get(cluster, []) if word not in users]
        name = ", ".join(words[:_NAME_WORDS]) or "no distinctive words"
        name = f"{name} ({cluster + 1})" if name in themes else name
        themes[name] = ", ".join(words[:_SHOWN_WORDS])
    return pd.DataFrame(themes.items(), columns=["theme", "theme_words"])


def theme_profiles(observations: Path, themes: Path) -> pd.DataFrame:
    rows = []
    all_cells = query_frame(_CELLS, observations=observations, themes=themes)
    for corpus, cells in all_cells.groupby("corpus"):
        largest_first = _by_theme(cells).sort_values("posts", ascending=False, kind="stable").index
        for period, part in periods(cells, cells.groupby("start")["posts"].sum()):
            sums = _by_theme(part).reindex(largest_first, fill_value=0).reset_index()
            sums["denominator"] = sums["posts"].sum()
            sums["share"] = sums["posts"] / sums["denominator"]
            sums[STANCE.headline] = sums["denying"] / sums["posts"]
            sums["disagreement"] = sums["disagreeing"] / sums["pairs"]
            rows += [{"corpus": corpus} | period | row for row in sums.to_dict("records")]
    return pd.DataFrame(rows, columns=THEMES.names)


def _by_theme(cells: pd.DataFrame) -> pd.DataFrame:
    counts = ["posts", "denying", "pairs", "disagreeing"]
    return cells.groupby(["theme", "words"])[counts].sum()
