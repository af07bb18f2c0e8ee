"""The differences between entities, themes and emotions that are tested. All are model counts."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import pandas as pd

from climate_pipeline.findings.breakdown import OBSERVED, Breakdown
from climate_pipeline.findings.comparisons import gaps, trend_tests
from climate_pipeline.findings.counts import counted_shares, counted_slopes, hits_of
from climate_pipeline.findings.periods import FEWEST_ROWS
from climate_pipeline.findings.schemas import (
    AGAINST_ALL,
    BETWEEN_GROUPS,
    EMOTION,
    ENTITY,
    MODEL_COUNT,
    THEME,
)
from climate_pipeline.questions import AGREEMENT, SENTIMENT, STANCE
from climate_pipeline.runtime.parquet import query_frame, row_count
from climate_pipeline.schemas import EMOTIONS

MOST_TESTED = 100
_Test = Callable[[Breakdown, Path], pd.DataFrame]

# `members` has the uids of each group. All rows together are one more group, without a name.
_MEMBERS = f"""{OBSERVED},
members AS ({{members}}),
units AS (
    SELECT author_cluster, thread_cluster, {{hits}} AS hits, "group"
    FROM observed JOIN members USING (uid) WHERE counted
    UNION ALL
    SELECT author_cluster, thread_cluster, {{hits}}, '' FROM {{everything}} WHERE counted
)
"""
_NAMING = """
SELECT DISTINCT observed.uid, entity AS "group"
FROM (SELECT uid, unnest([post_uid, parent_uid]) AS side FROM observed) observed
JOIN read_parquet($table) named ON side = named.uid
"""
_FEELING = 'SELECT uid, entity AS "group", sentiment FROM read_parquet($table)'
_IN_THEME = """
SELECT observed.uid, theme AS "group"
FROM observed JOIN read_parquet($table) themed ON post_uid = themed.uid
"""


def by_entity(part: Breakdown, post_entities: Path) -> pd.DataFrame:
    """The headline label where an entity is named, on either side of a pair, against all others."""
    labels = [part.question.headline]
    return _against_rest(part, ENTITY, _NAMING, post_entities, labels, everything="observed")


def by_theme(part: Breakdown, post_themes: Path) -> pd.DataFrame:
    """The headline label in each theme, against that in the other themes."""
    return _against_rest(part, THEME, _IN_THEME, post_themes, [part.question.headline])


def sentiment_by_entity(posts: Breakdown, post_entities: Path) -> pd.DataFrame:
    """The attitudes to each entity, against those to the other entities."""
    tests = _against_rest(posts, ENTITY, _FEELING, post_entities, SENTIMENT.labels, "sentiment")
    return tests.assign(task=SENTIMENT.name)


def themes_over_time(posts: Breakdown, post_themes: Path) -> pd.DataFrame:
    sql = f'{OBSERVED} SELECT DISTINCT "group" FROM ({_IN_THEME}) ORDER BY ALL'
    themes = query_frame(sql, table=post_themes, **posts.parameters)["group"].tolist()
    if not themes or len(posts.periods) == 1:
        return pd.DataFrame()
    units = f"""{OBSERVED}, units AS (
        SELECT author_cluster, thread_cluster, x, {hits_of("theme", themes)} AS hits
        FROM observed JOIN read_parquet($table) USING (uid) WHERE counted AND period > 0
    )"""
    slopes = counted_slopes(units, themes, table=post_themes, **posts.parameters)
    return trend_tests(slopes, THEME, posts.corpus)


def emotions_by_stance(posts: Breakdown, post_emotions: Path) -> pd.DataFrame:
    """Words of each emotion per word, in the posts of one camp against those of the other."""
    units = f"""{OBSERVED}, units AS (
        SELECT author_cluster, thread_cluster, label AS "group", words,
            [{", ".join(f"{emotion}_words" for emotion in EMOTIONS)}] AS hits
        FROM observed JOIN read_parquet($table) USING (uid) WHERE counted AND words > 0
    )"""
    values = posts.parameters | {"table": post_emotions}
    rates = counted_shares(units, ["group"], EMOTIONS, "words", **values)
    camps = [
        rates[(rates["group"] == label) & (rates["rows"] >= FEWEST_ROWS)]
        for label in (posts.question.headline, posts.question.labels[0])
    ]
    if not all(map(len, camps)):
        return pd.DataFrame()
    about = {"task": EMOTION, "kind": BETWEEN_GROUPS, "by": posts.question.name}
    return gaps(*camps).assign(corpus=posts.corpus, method=MODEL_COUNT, **about)


def _against_rest(
    part: Breakdown,
    by: str,
    members: str,
    table: Path,
    labels: Sequence[str],
    column: str = "label",
    everything: str = "observed JOIN members USING (uid)",
) -> pd.DataFrame:
    """The rest of `everything` is taken to be as clustered as the whole of it."""
    units = _MEMBERS.format(members=members, hits=hits_of(column, labels), everything=everything)
    shares = counted_shares(units, ["group"], labels, table=table, **part.parameters)
    is_whole = shares["group"] == ""
    others = shares.loc[is_whole, "rows"].max() - shares["rows"]
    groups = shares[(shares["rows"] >= FEWEST_ROWS) & (others >= FEWEST_ROWS)]
    groups = groups.sort_values("rows", ascending=False, kind="stable")
    groups = groups.groupby("label").head(MOST_TESTED)
    whole = shares[is_whole].set_index("label").loc[groups["label"]].set_axis(groups.index)
    rows = whole["rows"] - groups["rows"]
    rest = whole.assign(
        **dict.fromkeys(["share", "lowest", "highest"], (whole["hits"] - groups["hits"]) / rows),
        group="rest",
        rows=rows,
        effective_rows=rows / whole["design_effect"],
    )
    about = {"task": part.question.name, "corpus": part.corpus, "kind": AGAINST_ALL, "by": by}
    return gaps(groups, rest).assign(method=MODEL_COUNT, **about)


def profile_tests(
    parts: Sequence[Breakdown],
    post_entities: Path | None,
    post_themes: Path | None,
    post_emotions: Path | None,
) -> Iterator[pd.DataFrame]:
    for part in parts:
        of_posts = part.question.name == STANCE.name
        if not (of_posts or part.question.name == AGREEMENT.name):
            continue
        tests: list[tuple[_Test, Path | None]] = [
            (by_entity, post_entities),
            (by_theme, post_themes),
        ]
        if of_posts:
            tests += [
                (sentiment_by_entity, post_entities),
                (themes_over_time, post_themes),
                (emotions_by_stance, post_emotions),
            ]
        yield from (test(part, table) for test, table in tests if table and row_count(table))
