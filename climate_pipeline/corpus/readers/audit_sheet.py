"""Audit sheets. Their cells are passed on for corpus/audit.py to interpret."""

import re
from collections.abc import Iterator

from climate_pipeline.corpus.readers.grid import Grid
from climate_pipeline.corpus.readers.labels import LabelReader
from climate_pipeline.corpus.readers.names import plain
from climate_pipeline.corpus.readers.post import FileReading, Post, Request, Row

_KEY_COLUMN = plain("audit_key")
_KEY = re.compile("k[0-9a-f]{16}")


def is_audit_sheet(grid: Grid, request: Request) -> bool:
    return "audit_key" not in request.settings.columns and _KEY_COLUMN in map(plain, grid.header)


def audit_rows(grid: Grid, request: Request) -> Iterator[Row]:
    request.report(FileReading(grid.name, "audit sheet"))
    names, key_at = grid.own_names(), list(map(plain, grid.header)).index(_KEY_COLUMN)
    labels = LabelReader(grid.name, request.settings.labels, request.questions)
    for cells in grid.rows():
        values, problem = grid.fitted(cells)
        key = values[key_at].strip().lstrip("'").lower()
        if not problem and not _KEY.fullmatch(key):
            problem = "its audit_key is missing or was changed"
        extra = dict(zip(names, map(labels.meaning, values), strict=False))
        post = None if problem else Post(None, id=key, is_audit=True, extra=extra)
        yield Row(grid.name, cells.line, post, problem)
