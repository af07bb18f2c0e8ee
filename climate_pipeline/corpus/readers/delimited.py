"""CSV and TSV, with any usual separator."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

from climate_pipeline.corpus.readers.grid import (
    HEADER_SEARCH_ROWS,
    Cells,
    Grid,
    header_rank,
    is_blank,
)
from climate_pipeline.corpus.readers.sources import MAX_LINE, Source

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"
_QUOTING_SAMPLE_LINES = 20_000

csv.field_size_limit(MAX_LINE)


def read_delimited(source: Source, stated: Mapping[str, str]) -> Grid:
    head = list(islice(source.lines(), HEADER_SEARCH_ROWS))
    candidates = [
        (number, separator, next(csv.reader([line], delimiter=separator, skipinitialspace=True)))
        for number, line in enumerate(head or [""], 1)
        for separator in _SEPARATORS
    ]
    line, separator, header = max(
        candidates, key=lambda found: header_rank(found[0], found[2], stated)
    )
    # In a table of one column, a comma is part of the text.
    dialect: dict[str, Any] = {"delimiter": separator if len(header) > 1 else _NO_SEPARATOR}
    dialect["skipinitialspace"] = f"{separator} " in "".join(head[line - 1 : line])
    if separator == "\t" and _quotes_are_text(source, line, len(header)):
        dialect["quoting"] = csv.QUOTE_NONE

    def rows() -> Iterator[Cells]:
        for row in _rows(source.lines(), line, dialect):
            # In one column, "" is a post without text, and only a bare line is an empty row.
            if row.values if len(header) == 1 else row.problem or not is_blank(row.values):
                yield row

    return Grid(source.name, header, rows)


def _quotes_are_text(source: Source, header_line: int, width: int) -> bool:
    """Many TSV files quote nothing, so a post that starts with a quote must not open a cell."""
    sample = list(islice(source.lines(), header_line, _QUOTING_SAMPLE_LINES))
    return all(line.count("\t") == width - 1 for line in sample if line.strip()) and any(
        row.problem for row in _rows(sample, 0, {"delimiter": "\t"})
    )


def _rows(lines: Iterable[str], header_line: int, dialect: dict[str, Any]) -> Iterator[Cells]:
    unread = islice(enumerate(lines, 1), header_line, None)
    given_back: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []

    def take() -> str | None:
        if numbered := given_back.popleft() if given_back else next(unread, None):
            taken.append(numbered)
        return numbered[1] if numbered else None

    while True:
        try:
            for values in csv.reader(iter(take, None), strict=True, **dialect):
                yield Cells(taken[0][0], values)
                taken.clear()
            return
        except csv.Error:
            # A stray quote swallows the lines after it. They get a second reading.
            number, line = taken[0]
            given_back.extendleft(reversed(taken[1:]))
            taken.clear()
            values = line.rstrip("\n").split(dialect["delimiter"])
            yield Cells(number, values, "a quote is not closed where its cell ends")
