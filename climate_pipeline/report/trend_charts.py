"""Charts of the trends, each with the sentence that it supports."""

from collections.abc import Iterator

import pandas as pd

from climate_pipeline.findings.periods import FEWEST_ROWS
from climate_pipeline.findings.schemas import CORRECTED, MODEL_COUNT
from climate_pipeline.report import plots
from climate_pipeline.report.charts import Chart
from climate_pipeline.report.timeline import timeline
from climate_pipeline.schemas import LABELS, Task

UNITS = {"stance": "on-topic posts", "agreement": "replies"}
_NOUNS = {"stance": "denial", "agreement": "disagreement"}
_MOST_BARS = 12
_COUNTED = " (model count)"
_METHODS = {
    frozenset([CORRECTED]): "Corrected by audit labels, with 95% intervals",
    frozenset([MODEL_COUNT]): "Model counts",
    frozenset(
        [CORRECTED, MODEL_COUNT]
    ): "Corrected where a 95% interval is shown, else model counts",
}


def trend_charts(trends: pd.DataFrame) -> Iterator[Chart]:
    for task in LABELS:
        for corpus, both in trends[trends["task"] == task].groupby("corpus"):
            yield _whole(both.query("by == 'all' and period == 'all'"), task, corpus)
            rows = both[both["retweets"] == "with"]
            if len(dated := rows.query("by == 'all' and period != 'all'")):
                yield _over_time(dated, task, corpus)
            groups = rows[(rows["period"] == "all") & (rows["label"] == LABELS[task][-1])]
            for by, parts in groups[groups["denominator"] >= FEWEST_ROWS].groupby("by"):
                if len(parts) > 1:
                    yield _groups(parts.nlargest(_MOST_BARS, "denominator"), by, task, corpus)


def stated(row: pd.Series) -> str:
    """A share with its interval, or with the words that say why it has none."""
    if row["method"] == CORRECTED:
        return f"{row['share']:.1%} ({row['low']:.1%} to {row['high']:.1%})"
    return f"{row['share']:.1%}{_COUNTED}"


def _whole(rows: pd.DataFrame, task: Task, corpus: str) -> Chart:
    label = LABELS[task][-1]
    both = rows[rows["label"] == label].set_index("retweets")
    units = f"{both.loc['with', 'denominator']:,} {UNITS[task]}"
    sentence = f"{stated(both.loc['with'])} of {units} {label}."
    if both["denominator"].nunique() > 1:
        alone = both.loc["without"]
        sentence += f" Without retweets, it is {stated(alone)} of {alone['denominator']:,}."
        rows = pd.concat(rows[rows["label"] == each] for each in LABELS[task])
    else:
        rows = rows[rows["retweets"] == "with"]
    names = rows["label"] + rows["retweets"].map({"with": "", "without": ", no retweets"})
    figure = plots.share_bars(rows["share"].set_axis(names), _title(units, rows), rows)
    return Chart(task, _sentence(sentence), figure, corpus)


def _over_time(rows: pd.DataFrame, task: Task, corpus: str) -> Chart:
    series = {label: rows[rows["label"] == label] for label in LABELS[task]}
    first, last = (series[LABELS[task][-1]].iloc[place] for place in (0, -1))
    sentence = (
        f"{_NOUNS[task]} is {stated(first)} in {first['period']} "
        f"and {stated(last)} in {last['period']}."
    )
    if first["method"] == last["method"] == CORRECTED:
        is_apart = last["low"] > first["high"] or last["high"] < first["low"]
        change = "It rose." if last["share"] > first["share"] else "It fell."
        sentence += f" {change if is_apart else 'The intervals overlap.'}"
    sizes = rows["denominator"]
    title = _title(f"{sizes.min():,} to {sizes.max():,} {UNITS[task]} per period", rows)
    return Chart(f"{task} over time", _sentence(sentence), timeline(series, title), corpus)


def _groups(rows: pd.DataFrame, by: str, task: Task, corpus: str) -> Chart:
    rows = rows.sort_values("share", ascending=False)
    names = rows["group"].replace({"x": "X", "reddit": "Reddit"} if by == "platform" else {})
    names = "r/" + names if by == "community" else names
    sentence = (
        f"{_NOUNS[task]} runs from {stated(rows.iloc[-1])} for {names.iloc[-1]} "
        f"to {stated(rows.iloc[0])} for {names.iloc[0]}."
    )
    title = _title(f"{UNITS[task]} that {LABELS[task][-1]}, by {by} (n)", rows)
    shares = rows["share"].set_axis(names + rows["denominator"].map(" ({:,})".format))
    figure = plots.share_bars(shares, title, rows)
    return Chart(f"{task} by {by}", _sentence(sentence), figure, corpus)


def _sentence(text: str) -> str:
    """Where no share has an interval, it is said once that they are counts."""
    if "% (" not in (bare := text.replace(_COUNTED, "")):
        return f"By the model's count, {bare}"
    return text[0].upper() + text[1:]


def _title(what: str, rows: pd.DataFrame) -> str:
    return f"Shares of {what}\n{_METHODS[frozenset(rows['method'])]}"
