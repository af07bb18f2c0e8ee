"""The report's sections on themes, entities and emotions."""

from collections.abc import Iterator

import pandas as pd

from climate_pipeline.findings.periods import FEWEST_ROWS
from climate_pipeline.findings.profile_comparisons import MOST_TESTED
from climate_pipeline.findings.schemas import (
    AGAINST_ALL,
    BETWEEN_GROUPS,
    EMOTION,
    ENTITY,
    OVER_TIME,
    THEME,
)
from climate_pipeline.questions import AGREEMENT, SENTIMENT, STANCE
from climate_pipeline.report.layout import (
    COUNT,
    SHARE,
    Figure,
    Section,
    Table,
    named,
    table,
    with_interval,
)
from climate_pipeline.report.profile_charts import MOST_ENTITIES
from climate_pipeline.report.question_section import mix_shifts, undated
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
    denial = _intervals(results.rows("comparisons", **tests["denial"]))
    themes = themes.join(denial.add_prefix("tested "), on="theme")
    columns = {
        "words": "Its distinctive words",
        "posts": f"Posts:{COUNT}",
        "share": f"Share:{SHARE}",
    }
    columns |= {f"tested {label}": f"% {label} (95% interval)" for label in denial}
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
        f"On-topic posts name {len(entities):,} entities. Those in {FEWEST_ROWS} posts or pairs "
        f"are tested, up to the {MOST_TESTED} commonest, and a chart shows at most "
        f"{MOST_ENTITIES}. As for agreement, pairs count even if they are off topic. {_COUNTS} To "
        "merge, add or drop entities, edit entities.csv in the study's folder.",
        figures=_figures(results, "entity_profiles", tests),
        tables=list(_attitudes(entities, results.rows("comparisons", **tests["sentiment"]))),
    )


def _attitudes(entities: pd.DataFrame, tests: pd.DataFrame) -> Iterator[Table]:
    if len(shares := _intervals(tests)):
        rows = entities[["entity", "posts"]].join(shares, on="entity", how="inner")
        yield table(
            "The authors' attitudes to the commonest entities, in percent, with 95% intervals that "
            "leave out the model's errors",
            rows.nlargest(MOST_ENTITIES, "posts"),
            named("entity") | {"posts": f"Posts:{COUNT}"} | named(*SENTIMENT.labels),
        )


def _intervals(tests: pd.DataFrame) -> pd.DataFrame:
    """A row per group and a column per label, with the share and its interval in words."""
    stated = tests.assign(stated=with_interval(tests, "share", "share_low", "share_high"))
    return stated.pivot(index="group", columns="label", values="stated")


def _emotions(emotions: pd.DataFrame, results: Results) -> Section:
    whole = emotions[emotions["stance"] == "all"].sort_values("rate", ascending=False)
    columns = named("emotion") | {"rate": "Per 1,000 words:{:.1f}", "top_words": "Commonest words"}
    tests = {"by stance": {"task": EMOTION, "kind": BETWEEN_GROUPS}}
    over_time = results.charts("emotion_profiles", "over time")
    untested = "No trend was tested." + undated(STANCE.name, results)
    return Section(
        "Words of emotion",
        f"A lexicon marks words, whatever their context. The base is {whole['words'].iloc[0]:,} "
        f"words in {whole['denominator'].iloc[0]:,} on-topic posts, and rates are per word, so "
        "that long posts do not seem more emotional.",
        figures=[
            *_figures(results, "emotion_profiles", tests),
            *(Figure(chart.sentence, [chart], untested) for chart in over_time),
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
            figure = Figure(finding(rows, results.scope, lead), charts)
            if family["kind"] == OVER_TIME:
                figure.finding = " ".join([figure.finding, *mix_shifts(STANCE.name, results)])
                figure.note = undated(STANCE.name, results).strip()
            figures.append(figure)
    return figures
