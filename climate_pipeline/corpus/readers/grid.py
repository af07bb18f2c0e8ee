"""A table as a header and rows of cells, whatever file it came from."""

import json
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from climate_pipeline.corpus.readers.columns import known_names

HEADER_SEARCH_ROWS = 50


@dataclass(slots=True)
class Cells:
    line: int
    values: list[str]
    problem: str | None = None


@dataclass
class Grid:
    name: str
    header: list[str]
    rows: Callable[[], Iterable[Cells]]
    """Can be called again, for a second pass."""


def header_rank(line: int, cells: Sequence[str], stated: Mapping[str, str]) -> tuple[int, ...]:
    """The header is the row with the highest rank. Titles and notes may stand above it."""
    has_text, known = known_names(cells, stated)
    # A post may hold a column's name by chance, so among equals the first row wins.
    return has_text, known, -line if known else 0, len(cells), sum(map(bool, cells))


def is_blank(cells: Sequence[str]) -> bool:
    return not "".join(cells).strip()


def find_header(rows: Sequence[Sequence[str]], stated: Mapping[str, str]) -> int:
    return max(range(len(rows)), key=lambda row: header_rank(row, rows[row], stated))


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    # Past 2**53 a float has lost digits, which its exponent form keeps in plain sight.
    if isinstance(value, float) and value.is_integer():
        return str(int(value)) if abs(value) < 2**53 else f"{value:.15E}"
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return value.decode(errors="surrogateescape") if isinstance(value, bytes) else str(value)
