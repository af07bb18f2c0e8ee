"""CSV files in which a spreadsheet runs nothing."""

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
    with path.open("w", encoding="utf-8-sig", newline="") as csv:
        for number, shard in enumerate(shards):
            texts = shard.select_dtypes(["string", "object"])
            safe = texts.map(as_spreadsheet_text, na_action="ignore")
            shard.assign(**safe).to_csv(csv, index=False, header=not number)
