"""Charts of how the models that labelled the study did on its test rows."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from climate_pipeline.evaluation.breakdown import provenance
from climate_pipeline.questions import Question
from climate_pipeline.report import plots
from climate_pipeline.report.charts import Chart
from climate_pipeline.schemas import OWN_CORPUS

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def marked(rows: pd.DataFrame) -> str:
    """A last line for a title, so that a score on made-up labels never travels without it."""
    return f"\n{provenance(rows[rows['corpus'] == OWN_CORPUS])}".rstrip()


def quality_charts(table: pd.DataFrame, questions: Mapping[str, Question]) -> Iterator[Chart]:
    for (corpus, task, model), rows in table.groupby(["corpus", "task", "model"]):
        about = f"The {model} model, {task} on {corpus}{marked(rows)}"
        yield Chart(f"{task} confusion", *_confusion(rows, questions[task].labels, about), corpus)
        yield Chart(f"{task} calibration", *_calibration(rows, about), corpus)


def _confusion(rows: pd.DataFrame, labels: tuple[str, ...], about: str) -> tuple[str, Figure]:
    counts = rows.pivot_table("rows", "label", "predicted", "sum", fill_value=0)
    counts = counts.reindex(index=labels, columns=labels, fill_value=0)
    counts = counts[counts.sum(axis=1) > 0]
    shares = counts.div(counts.sum(axis=1), axis=0)
    found = ", ".join(f"{shares.loc[label, label]:.0%} of '{label}'" for label in shares.index)
    names = [f"truly {label} ({size:,})" for label, size in counts.sum(axis=1).items()]
    figure = plots.stacked(shares.set_axis(names), f"{about}\nIts labels for the test rows")
    return f"The model finds {found}.", figure


def _calibration(rows: pd.DataFrame, about: str) -> tuple[str, Figure]:
    sums = pd.DataFrame({
        "rows": rows["rows"],
        "sure": rows["rows"] * rows["confidence"],
        "right": rows["rows"] * (rows["label"] == rows["predicted"]),
    }).groupby(rows["bin"]).sum()  # fmt: skip
    figure, axes = plots.canvas(
        f"{about}\nAccuracy by confidence; larger dots, more rows", 2.4, "y"
    )
    axes.plot([0.2, 1], [0.2, 1], "--", color=plots.COLOURS[1], linewidth=1)
    sizes = 8 + 90 * np.sqrt(sums["rows"] / sums["rows"].max())
    axes.scatter(sums["sure"] / sums["rows"], sums["right"] / sums["rows"], sizes, plots.COLOURS[0])
    plots.percent(axes.xaxis)
    plots.percent(axes.yaxis)
    sure, right = (sums[name].sum() / sums["rows"].sum() for name in ("sure", "right"))
    sentence = f"On average it is {sure:.0%} sure, and it is right on {right:.0%} of the test rows."
    return sentence, figure
