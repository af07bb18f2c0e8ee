"""Charts of the trends. No chart sets a corrected share beside a model count."""

from collections.abc import Iterator

import pandas as pd

from climate_pipeline.findings.periods import FEWEST_ROWS
from climate_pipeline.findings.schemas import CORRECTED
from climate_pipeline.findings.scope import OTHERS, Scope
from climate_pipeline.questions import Question
from climate_pipeline.report import plots
from climate_pipeline.report.charts import Chart
from climate_pipeline.report.timeline import timeline
from climate_pipeline.report.wording import group_name, sentence, units

AUDITED = ", where audited"
"""Ends the name of a chart of just those groups or periods that have enough audit labels."""


def trend_charts(trends: pd.DataFrame, scope: Scope) -> Iterator[Chart]:
    for (task, corpus), rows in trends.query("retweets == 'with'").groupby(
        ["task", "corpus"], sort=False
    ):
        for name, what, figure in _charts(rows, scope.questions[task], scope):
            yield Chart(name, sentence(what), figure, corpus)


def shown_groups(rows: pd.DataFrame) -> pd.DataFrame:
    """Of one question's rows, those of the groups that are large enough to compare."""
    is_named = (rows["by"] != "all") & (rows["group"] != OTHERS)
    return rows[is_named & (rows["period"] == "all") & (rows["denominator"] >= FEWEST_ROWS)]


def _charts(rows: pd.DataFrame, question: Question, scope: Scope) -> Iterator[tuple]:
    task, counted = question.name, units(question, scope)
    everyone = rows[rows["by"] == "all"]
    for suffix, how, shares in _by_method(everyone[everyone["period"] != "all"], "period"):
        series = {label: shares[shares["label"] == label] for label in question.labels}
        what = f"{task} of {counted}, over time"
        yield f"{task} over time{suffix}", what, timeline(series, _title(what, how))
    for by, groups in shown_groups(rows).groupby("by"):
        for suffix, how, shares in _by_method(groups, "group"):
            names = [
                f"{group_name(by, row.group)} ({row.denominator:,})" for row in shares.itertuples()
            ]
            shares = shares.set_axis(names)
            if question.headline:
                what = f"share of ‘{question.headline}’ among {counted}, by {by}"
                shares = shares[shares["label"] == question.headline]
                shares = shares.sort_values("share", ascending=False)
                figure = plots.share_bars(shares["share"], _title(what, how), shares)
            else:
                what = f"{task} of {counted}, by {by}"
                wide = shares.pivot(columns="label", values="share")[list(question.labels)]
                figure = plots.stacked(wide, _title(what, how.partition(",")[0]))
            yield f"{task} by {by}{suffix}", what, figure
    if len(whole := everyone[everyone["period"] == "all"].set_index("label")):
        what = f"{task} of {whole['denominator'].iloc[0]:,} {counted}"
        title = _title(what, _how(whole["method"].iloc[0] == CORRECTED))
        yield task, what, plots.share_bars(whole["share"], title, whole)


def _by_method(rows: pd.DataFrame, part: str) -> Iterator[tuple[str, str, pd.DataFrame]]:
    """All parts by one method. If that is the model's count, then also the corrected parts."""
    corrected = rows[rows["method"] == CORRECTED]
    is_mixed = len(corrected) < len(rows)
    if is_mixed and rows[part].nunique() > 1:
        counts = {
            "share": rows["model_count"],
            "low": rows["model_low"],
            "high": rows["model_high"],
        }
        yield "", _how(is_corrected=False), rows.assign(**counts)
    if corrected[part].nunique() > 1:
        yield AUDITED * is_mixed, _how(is_corrected=True), corrected


def _how(is_corrected: bool) -> str:
    if is_corrected:
        return "Corrected by the audit, with 95% intervals"
    return "Model counts, with 95% intervals that leave out its errors"


def _title(what: str, how: str) -> str:
    return f"{sentence(what)[:-1]}\n{how}"
