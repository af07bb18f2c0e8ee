"""Shares over time."""

from collections.abc import Mapping
from itertools import cycle
from typing import TYPE_CHECKING, Any

import pandas as pd

from climate_pipeline.report.plots import COLOURS, MARKERS, canvas, legend, percent

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def timeline(series: Mapping[str, pd.DataFrame], title: str) -> Figure:
    """A line per name, from rows with a start, an end, a share and perhaps an interval."""
    from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

    figure, axes = canvas(title, 2.9, "y")
    for (name, rows), colour, marker in zip(series.items(), cycle(COLOURS), cycle(MARKERS)):
        middles = _middles(rows)
        if "low" in rows:
            axes.fill_between(middles, rows["low"], rows["high"], color=colour, alpha=0.15, lw=0)
        style: dict[str, Any] = {"color": colour, "marker": marker, "markersize": 3.5, "lw": 1.2}
        axes.plot(middles, rows["share"], label=name, clip_on=False, **style)
    axes.set_ylim(bottom=0)
    percent(axes.yaxis)
    ticks = AutoDateLocator(minticks=3, maxticks=7)
    axes.xaxis.set_major_locator(ticks)
    axes.xaxis.set_major_formatter(ConciseDateFormatter(ticks, show_offset=False))
    dated = pd.concat(series.values())
    axes.set_xlabel(
        f"{span(dated['start'].min(), dated['end'].max() - pd.Timedelta(seconds=1))} (UTC)", size=9
    )
    legend(figure)
    return figure


def _middles(periods: pd.DataFrame) -> pd.Series:
    """A few stray dates can stretch the outer periods by years, which would squeeze all others."""
    start, end = periods["start"], periods["end"]
    if len(periods) > 2:
        inner = start.max() - end.min()
        start, end = start.clip(lower=end.min() - inner), end.clip(upper=start.max() + inner)
    return start + (end - start) / 2


def span(first: pd.Timestamp, last: pd.Timestamp) -> str:
    return " to ".join(dict.fromkeys(f"{day.day} {day:%b %Y}" for day in (first, last)))
