"""Charts that read in print and to colour-blind people."""

import io
import warnings

import pandas as pd

_BLUE, _INK = "#0072B2", "#222222"


def bar_chart(values: pd.Series, title: str, intervals: pd.DataFrame | None = None) -> bytes:
    """A PNG of horizontal bars. `intervals` has the columns low and high."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6.5, 0.9 + 0.28 * len(values)), layout="constrained")
    axes = figure.subplots()
    names = [", ".join(name) if isinstance(name, tuple) else str(name) for name in values.index]
    places = range(len(values))
    axes.barh(places, values, color=_BLUE)
    if intervals is not None:
        axes.hlines(places, intervals["low"], intervals["high"], color=_INK)
    axes.set_yticks(places, [name[:50] for name in names], parse_math=False)
    axes.set_ylim(len(values) - 0.4, -0.6)
    axes.set_title(title, loc="left", parse_math=False)
    axes.spines[["top", "right"]].set_visible(False)
    png = io.BytesIO()
    # An entity's name may hold letters that the font lacks.
    with warnings.catch_warnings(action="ignore"):
        figure.savefig(png, format="png", dpi=90)
    return png.getvalue()
