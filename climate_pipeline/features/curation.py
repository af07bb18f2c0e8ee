"""Reads entities.csv, the user's say over the entity list."""

from pathlib import Path

import pandas as pd

from climate_pipeline.corpus.readers.delimited import read_delimited
from climate_pipeline.corpus.readers.sources import sources
from climate_pipeline.errors import PipelineError, suggestion

_COLUMNS = ["entity", "action", "into"]
_ACTIONS = ("keep", "drop", "add", "merge")


def read_curation(path: Path) -> pd.DataFrame:
    grid = read_delimited(next(sources(path, path.name)), {name: name for name in _COLUMNS})
    header = [name.strip().lower() for name in grid.header]
    if any(header) and not {"entity", "action"} <= set(header):
        raise PipelineError(f"{path.name} needs the columns {', '.join(_COLUMNS)}.")
    rows = []
    for cells in grid.rows():
        row = dict(zip(header, (" ".join(value.split()) for value in cells.values), strict=False))
        entity, action, into = (row.get(name, "") for name in _COLUMNS)
        if not (entity or action or into):
            continue
        if problem := cells.problem or _problem(entity, action.lower(), into):
            raise PipelineError(f"{path.name}, line {cells.line}: {problem}")
        rows.append((entity, action.lower(), into))
    return pd.DataFrame(rows, columns=_COLUMNS)


def _problem(entity: str, action: str, into: str) -> str | None:
    if action not in _ACTIONS:
        return f"'{action}' is no action. {suggestion(action, _ACTIONS)}"
    if not entity:
        return "the entity is missing."
    if (action == "merge") != bool(into):
        return "a merge, and only a merge, names another entity under 'into'."
    return None
