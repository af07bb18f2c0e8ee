"""The report's sections on themes, entities and emotions."""

from collections.abc import Iterator

import pandas as pd

from climate_pipeline.findings.periods import FEWEST_ROWS
from climate_pipeline.findings.schemas import (
    AGAINST_ALL,
    BETWEEN_GROUPS,
    EMOTION,
    ENTITY,
    OVER_TIME,
    THEME,
)
from climate_pipeline.questions import AGREEMENT, SENTIMENT, STANCE
from climate_pipeline.report.layout import COUNT, SHARE, Figure, Section, named, table
from climate_pipeline.report.profile_charts import MOST_ENTITIES
from climate_pipeline.report.results import Results
from climate_pipeline.report.wording import finding

_COUNTS = "All figures are model counts, which no audit corrects."


def profile_sections(results: Results) -> Iterator[Section]:
    if "themes" in results.tables and len(themes := results.rows("themes", period="all")):
        yield _themes(themes, results)
    if len(entities := results.rows("entity_profiles", retweets="with")):
        yield _entities(entities, results)
    if len(emotions := results.rows("emotion_profiles", retweets="with", period="all")):
        yield _emotions(emotions, results)


def _themes(themes: pd.DataFrame, results: Results) -> Section:
    tests = {
        "denial": {"task": STANCE.name, "kind": AGAINST_ALL, "by": THEME},
        "contested": {"task": AGREEMENT.name, "kind": AGAINST_ALL, "by": THEME},
        "over time": {"task": THEME, "kind": OVER_TIME},
    }
    columns = {
        "words": "Its distinctive words",
        "posts": f"Posts:{COUNT}",
        "share": f"Share:{SHARE}",
    }
    return Section(
        "What people talk about",
        f"A theme is a cluster of similar posts. The base is {themes['denominator'].iloc[0]:,} "
        f"on-topic posts that have words of their own. {_COUNTS} Themes with fewer than "
        f"{FEWEST_ROWS} posts or replies are not compared.",
        figures=_figures(results, "themes", tests),
        tables=[table("The themes", themes.sort_values("posts", ascending=False), columns)],
    )


def _entities(entities: pd.DataFrame, results: Results) -> Section:
    tests = {
        name: {"task": question.name, "kind": AGAINST_ALL, "by": ENTITY}
        for name, question in (
            ("sentiment", SENTIMENT),
            ("denial", STANCE),
            ("contested", AGREEMENT),
        )
    }
    return Section(
        "How they feel about whom",
        f"On-topic posts name {len(entities):,} entities. Those in fewer than {FEWEST_ROWS} posts "
        f"or pairs are not tested, and a chart shows at most {MOST_ENTITIES}. {_COUNTS} To "
        "merge, add or drop entities, edit entities.csv in the study's folder.",
        figures=_figures(results, "entity_profiles", tests),
    )


def _emotions(emotions: pd.DataFrame, results: Results) -> Section:
    whole = emotions[emotions["stance"] == "all"].sort_values("rate", ascending=False)
    columns = named("emotion") | {"rate": "Per 1,000 words:{:.1f}", "top_words": "Commonest words"}
    tests = {"by stance": {"task": EMOTION, "kind": BETWEEN_GROUPS}}
    over_time = results.charts("emotion_profiles", "over time")
    return Section(
        "Words of emotion",
        f"A lexicon marks words, whatever their context. The base is {whole['words'].iloc[0]:,} "
        f"words in {whole['denominator'].iloc[0]:,} on-topic posts, and rates are per word, so "
        "that long posts do not seem more emotional.",
        figures=[
            *_figures(results, "emotion_profiles", tests),
            *(Figure(chart.sentence, [chart], "No trend was tested.") for chart in over_time),
        ],
        tables=[
            table("The words behind each emotion", whole.assign(rate=1000 * whole["rate"]), columns)
        ],
    )


def _figures(results: Results, asset: str, tests: dict[str, dict[str, str]]) -> list[Figure]:
    """Each chart under what its tests found."""
    figures = []
    for name, family in tests.items():
        rows, charts = results.rows("comparisons", **family), results.charts(asset, name)
        if charts or len(rows):
            lead = SENTIMENT.headline if family["task"] == SENTIMENT.name else ""
            figures.append(Figure(finding(rows, results.scope, lead), charts))
    return figures
