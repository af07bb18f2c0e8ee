"""What the page is made of: sections, figures, and tables as text ready to print."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

import pandas as pd

from climate_pipeline.report.charts import SavedChart

MOST_ROWS = 30
COUNT, SHARE = "{:,.0f}", "{:.1%}"


@dataclass
class Table:
    caption: str
    cells: pd.DataFrame


@dataclass
class Figure:
    finding: str
    charts: list[SavedChart]
    note: str = ""
    """What it rests on, and what it leaves out."""

    @classmethod
    def of(cls, chart: SavedChart) -> Self:
        return cls(chart.sentence, [chart])


@dataclass
class Section:
    title: str
    lead: str = ""
    shares: list[dict] = field(default_factory=list)
    """Rows of `trends` to show in large type."""
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    figures: list[Figure] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    examples: dict[str, list[str]] = field(default_factory=dict)


def table(caption: str, rows: pd.DataFrame, columns: Mapping[str, str]) -> Table:
    """`columns` gives each a heading, and after a colon its format. Empty ones are left out."""
    cells = {}
    for name, spec in columns.items():
        heading, _, form = spec.partition(":")
        if rows[name].notna().any():
            cells[heading] = [(form or "{}").format(v) if pd.notna(v) else "" for v in rows[name]]
    return Table(caption, pd.DataFrame(cells))


def named(*names: str) -> dict[str, str]:
    return {name: name.replace("_", " ").capitalize() for name in names}


def with_interval(
    rows: pd.DataFrame, value: str = "value", low: str = "low", high: str = "high", sign: str = ""
) -> list[str | None]:
    return [
        None if pd.isna(middle) else f"{middle:{sign}.1f} ({start:{sign}.1f} to {end:{sign}.1f})"
        for middle, start, end in (100 * rows[[value, low, high]]).to_numpy()
    ]
