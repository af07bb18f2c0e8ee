"""A table as a header and rows of cells, whatever file it came from."""

import json
import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from climate_pipeline.corpus.readers.layouts import LAYOUTS
from climate_pipeline.corpus.readers.names import USUAL_NAMES, plain
from climate_pipeline.questions import BUILT_IN

HEADER_SEARCH_ROWS = 50

_KNOWN_NAMES = {*BUILT_IN, *(name for names in USUAL_NAMES.values() for name in names)}
_TEXT_NAMES = {
    *(name for field in ("text", "reply_text", "selftext") for name in USUAL_NAMES[field]),
    *(plain(name) for layout in LAYOUTS for name in layout.fields.get("text", "").split()),
}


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
    nested: int = 0
    """How many of the last columns lead into the JSON of others, as `user.id` does."""

    def own_names(self) -> list[str]:
        """The file's own headings, made distinct as pandas does it."""
        seen: Counter[str] = Counter()
        names = []
        for name in self.header[: len(self.header) - self.nested]:
            names.append(f"{name}.{seen[name]}" if seen[name] else name)
            seen[name] += 1
        return names

    def fitted(self, cells: Cells) -> tuple[list[str], str | None]:
        """A value for each heading, and what is wrong with the row, if anything."""
        width, problem = len(self.header), cells.problem
        values = cells.values + [""] * (width - len(cells.values))
        if "".join(values[width:]).strip():
            values[width - 1] = ",".join(values[width - 1 :])
            problem = problem or f"{len(cells.values)} cells under {width} headings"
        if cells.values == self.header and width > 1:
            problem = "repeats the header"
        return values, problem


def header_rank(line: int, cells: Sequence[str], stated: Mapping[str, str]) -> tuple[int, ...]:
    """The header is the row with the highest rank. Titles and notes may stand above it."""
    names = {plain(cell) for cell in cells if len(cell) < 100} - {""}
    stated_names = set(map(plain, stated.values()))
    has_text = bool(names & (_TEXT_NAMES | stated_names))
    known = len(names & (_KNOWN_NAMES | stated_names))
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
        return str(int(value)) if abs(value) < 2**53 else f"{value:.16E}"
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)
