"""Shares over time."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import pandas as pd

from climate_pipeline.report.plots import COLOURS, MARKERS, canvas, legend, percent

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def timeline(series: Mapping[str, pd.DataFrame], title: str) -> "Figure":
    """Up to three lines, from rows with a start, an end, a share and perhaps an interval."""
    from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

    figure, axes = canvas(title, 2.7, "y")
    for number, (name, rows) in enumerate(series.items()):
        middles, colour = rows["start"] + (rows["end"] - rows["start"]) / 2, COLOURS[number]
        if "low" in rows and rows["low"].notna().any():
            # Side by side, or one interval would hide another.
            middles += (number - 1) * (middles.max() - middles.min()) / 90
            axes.vlines(middles, rows["low"], rows["high"], color=colour, alpha=0.4, linewidth=2.5)
        style: dict[str, Any] = {"color": colour, "marker": MARKERS[number], "markersize": 4}
        axes.plot(middles, rows["share"], label=name, clip_on=False, **style)
    axes.set_ylim(bottom=0)
    percent(axes.yaxis)
    ticks = AutoDateLocator(minticks=3, maxticks=7)
    axes.xaxis.set_major_locator(ticks)
    axes.xaxis.set_major_formatter(ConciseDateFormatter(ticks))
    legend(figure)
    return figure
