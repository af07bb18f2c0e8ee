"""Charts as assets keep them: a PNG, an SVG, and the sentence that says what they show."""

import io
import re
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import orjson

from climate_pipeline.runtime.files import write_json

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_INDEX = "charts.json"


@dataclass
class Chart:
    name: str
    sentence: str
    figure: Figure
    corpus: str = ""


@dataclass
class SavedChart:
    file: Path
    """The PNG. The SVG lies beside it."""
    sentence: str
    corpus: str
    name: str = ""


def render(figure: Figure, kind: str, dpi: int = 100) -> bytes:
    """The same figure always gives the same bytes, so that nothing below it is rebuilt."""
    from matplotlib import rc_context

    content, style = io.BytesIO(), {"svg.fonttype": "none", "svg.hashsalt": "fixed"}
    # An entity's name may hold letters that the font lacks.
    with warnings.catch_warnings(action="ignore"), rc_context(style):  # type: ignore[arg-type]
        # With a layout engine, each file would be drawn twice.
        if engine := figure.get_layout_engine():
            engine.execute(figure)
            figure.set_layout_engine(None)
        figure.savefig(content, format=kind, dpi=dpi, metadata={"Date": None})
    return content.getvalue()


def save_charts(charts: Iterable[Chart], folder: Path) -> None:
    folder.mkdir()
    index: dict[str, list[str]] = {}
    for chart in charts:
        name = "-".join(re.findall("[a-z0-9]+", f"{chart.corpus} {chart.name}".lower()))[:80]
        name += f"-{len(index)}" * (name in index)
        for kind in ("png", "svg"):
            (folder / f"{name}.{kind}").write_bytes(render(chart.figure, kind, dpi=150))
        index[name] = [chart.sentence, chart.corpus, chart.name]
    write_json(folder / _INDEX, index)


def saved_charts(folder: Path) -> list[SavedChart]:
    index = orjson.loads((folder / _INDEX).read_bytes()) if folder.exists() else {}
    return [SavedChart(folder / f"{name}.png", *about) for name, about in index.items()]
