"""CSV files in which a spreadsheet runs nothing."""

import csv
import os
import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

_FORMULA = re.compile(r"^(?![+-]?[\d.,]+(?:[eE][+-]?\d+)?$)(?=\s*[=+\-@])")


def as_spreadsheet_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula. Numbers are left as they are."""
    return _FORMULA.sub("'", cell, count=1)


def write_csv(path: Path, shards: Iterable[pd.DataFrame]) -> None:
    # Without the byte order mark, Excel garbles all but ASCII.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        # Twice as fast as pandas' writer.
        writer = csv.writer(file, lineterminator=os.linesep)
        for number, shard in enumerate(shards):
            if not number:
                writer.writerow(shard.columns)
            writer.writerows(zip(*(_cells(column) for _, column in shard.items()), strict=True))


def _cells(column: pd.Series) -> list[object]:
    if pd.api.types.is_datetime64_any_dtype(column.dtype):
        # Whole days are then written without a time.
        column = column.astype(str)
    cells = column.astype(object).where(column.notna(), None).tolist()
    if not pd.api.types.is_string_dtype(column.dtype):
        return cells
    safe = {cell: as_spreadsheet_text(cell) for cell in set(cells) if isinstance(cell, str)}
    return list(map(safe.get, cells, cells, strict=True))
