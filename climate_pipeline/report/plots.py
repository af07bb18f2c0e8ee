"""Plots that read in print, to colour-blind people and on a phone.

Colours are Okabe and Ito's, and never the only difference: markers, hatches or numbers go along.
"""

import textwrap
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from climate_pipeline.corpus.privacy import without_user_names

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# The first three suit labels that run from yes to no.
COLOURS = ("#0072B2", "#8C8C8C", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = "os^Dv*P"
_FILLS = ("#8FC1E0", "#DDDDDD", "#F0A868", "#7FCEB9", "#E5BCD3", "#F0E442", "#B0B0B0")
_HATCHES = (None, None, "////", None, "\\\\\\\\", "...")
_INK, _GRID = "#222222", "#E6E6E6"
_WIDTH, _ROW = 4.6, 0.25


def canvas(title: str, height: float, grid: Any = "x") -> tuple[Figure, Axes]:
    from matplotlib.figure import Figure

    lines = [part for line in title.splitlines() for part in textwrap.wrap(_plain(line), 58)]
    figure = Figure(figsize=(_WIDTH, height + 0.17 * len(lines)), layout="constrained")
    figure.suptitle("\n".join(lines), x=0.01, ha="left", size=9.5, color=_INK)
    axes = figure.subplots()
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.tick_params(labelsize=9, left=False)
    axes.set_axisbelow(True)
    if grid:
        axes.grid(axis=grid, color=_GRID)
    return figure, axes


def legend(figure: Figure) -> None:
    marks, names = figure.axes[0].get_legend_handles_labels()
    columns = int(np.clip(62 // (max(map(len, names)) + 7), 1, 3))
    figure.set_figheight(figure.get_figheight() + 0.19 * ((len(names) - 1) // columns))
    style: dict[str, Any] = {"frameon": False, "fontsize": 9, "columnspacing": 1.2}
    figure.legend(marks, [*map(_plain, names)], loc="outside lower center", ncols=columns, **style)


def percent(axis: Any) -> None:
    axis.set_major_formatter(lambda value, _: f"{round(100 * value, 1):g}%")


def bars(values: pd.Series, title: str, intervals: pd.DataFrame | None = None) -> Figure:
    """`intervals` has the columns low and high, and may have the paper's value."""
    figure, axes = _rows(title, values.index)
    places = np.arange(len(values))
    axes.barh(places, values, 0.7, color="#8FC1E0")
    if intervals is not None:
        axes.hlines(places, intervals["low"], intervals["high"], color=_INK)
        if "paper" in intervals and intervals["paper"].notna().any():
            axes.plot(intervals["paper"], places, "D", color=COLOURS[2], label="in the paper")
            legend(figure)
    return figure


def share_bars(values: pd.Series, title: str, intervals: pd.DataFrame | None = None) -> Figure:
    figure = bars(values, title, intervals)
    (axes,) = figure.axes
    percent(axes.xaxis)
    axes.set_xticks(axes.get_xticks()[:: 1 + len(axes.get_xticks()) // 7])
    for place, share in enumerate(values):
        # In a column of their own, where no interval or marker runs over them.
        spot: dict[str, Any] = {
            "xycoords": ("axes fraction", "data"),
            "textcoords": "offset points",
        }
        axes.annotate(f"{share:.1%}", (1, place), (38, 0), ha="right", va="center", size=9, **spot)
    return figure


def stacked(shares: pd.DataFrame, title: str) -> Figure:
    """One bar per row, of columns that add up to 1."""
    figure, axes = _rows(title, shares.index)
    left = np.zeros(len(shares))
    for number, (name, values) in enumerate(shares.items()):
        style: dict[str, Any] = {
            "color": _FILLS[number % len(_FILLS)],
            "hatch": _HATCHES[number % len(_HATCHES)],
            "edgecolor": "white",
        }
        drawn = axes.barh(range(len(shares)), values, 0.8, left, label=name, **style)
        numbers = [f"{100 * value:.0f}" if value >= 0.07 else "" for value in values]
        axes.bar_label(drawn, numbers, label_type="center", size=8.5, weight="bold", color=_INK)
        left = left + values.to_numpy()
    axes.set_xlim(0, 1)
    percent(axes.xaxis)
    legend(figure)
    return figure


def dots(values: pd.DataFrame, title: str, are_shares: bool = False) -> Figure:
    """Two or three values per row."""
    figure, axes = _rows(title, values.index)
    places = range(len(values))
    axes.hlines(places, values.min(axis=1), values.max(axis=1), color="#BBBBBB", zorder=1)
    for name, style in zip(values, (0, 2) if values.shape[1] == 2 else range(3), strict=False):
        axes.plot(values[name], places, MARKERS[style], color=COLOURS[style], label=name)
    if are_shares:
        axes.set_xlim(left=0)
        percent(axes.xaxis)
    legend(figure)
    return figure


def histogram(values: pd.Series, title: str) -> Figure:
    figure, axes = canvas(title, 2.4, "y")
    axes.hist(values, np.linspace(0, 1, 51).tolist(), color=COLOURS[0])
    return figure


def boxes(groups: Mapping[str, pd.Series], title: str) -> Figure:
    figure, axes = _rows(title, groups)
    axes.boxplot(
        list(groups.values()),
        positions=range(len(groups)),
        orientation="horizontal",
        widths=0.6,
        manage_ticks=False,
        showfliers=False,
        medianprops={"color": COLOURS[2], "linewidth": 2},
    )
    return figure


def _rows(title: str, names: Iterable[Any]) -> tuple[Figure, Axes]:
    texts = [", ".join(name) if isinstance(name, tuple) else str(name) for name in names]
    texts = [textwrap.fill(_plain(text), 28, max_lines=2, placeholder="…") for text in texts]
    height = _ROW * (1.35 if any("\n" in text for text in texts) else 1)
    figure, axes = canvas(title, 0.8 + height * len(texts))
    axes.set_yticks(range(len(texts)), texts)
    axes.set_ylim(len(texts) - 0.4, -0.6)
    return figure, axes


def _plain(text: str) -> str:
    """Between dollar signs, matplotlib would read a formula. XML holds no control characters."""
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    return without_user_names(printable).replace("$", r"\$")
