"""Shares over time."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import pandas as pd

from climate_pipeline.findings.plots import COLOURS, MARKERS, canvas, legend, percent

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def timeline(series: Mapping[str, pd.DataFrame], title: str) -> "Figure":
    """Up to three lines, from rows with a start, an end, a share and perhaps an interval."""
    from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

    figure, axes = canvas(title, 2.7, "y")
    for (name, rows), colour, marker in zip(series.items(), COLOURS, MARKERS, strict=False):
        middles = rows["start"] + (rows["end"] - rows["start"]) / 2
        axes.plot(
            middles,
            rows["share"],
            color=colour,
            marker=marker,
            markersize=4,
            label=name,
            clip_on=False,
        )
        if "low" in rows:
            axes.vlines(middles, rows["low"], rows["high"], color=colour, alpha=0.45, linewidth=3)
    axes.set_ylim(bottom=0)
    percent(axes.yaxis)
    ticks = AutoDateLocator(minticks=3, maxticks=7)
    axes.xaxis.set_major_locator(ticks)
    axes.xaxis.set_major_formatter(ConciseDateFormatter(ticks))
    legend(figure)
    return figure
