"""JSON Lines and whole JSON documents, as a stream of numbered objects."""

import json
from collections.abc import Iterator
from typing import Any

import orjson

from climate_pipeline.corpus.readers.grid import Cells, Grid, as_text
from climate_pipeline.corpus.readers.post import Unreadable
from climate_pipeline.corpus.readers.sources import Source
from climate_pipeline.errors import PipelineError

Json = dict[str, Any]

_LIST_KEYS = (
    "data",
    "statuses",
    "tweets",
    "comments",
    "posts",
    "results",
    "items",
    "records",
    "rows",
)


def looks_like_json(source: Source) -> bool:
    return _first_line(source).startswith(("{", "["))


def json_objects(source: Source) -> Iterator[tuple[int, Json | Unreadable]]:
    """Objects with their line, or in a document their position."""
    if _is_document(source):
        yield from enumerate(map(_as_object, _unwrapped(_document(source))), 1)
        return
    for number, line in enumerate(source.lines(), 1):
        try:
            value = _parse(line)
        except json.JSONDecodeError as error:
            if line.strip():
                yield number, Unreadable(f"not valid JSON: {error.msg}")
            continue
        for item in _unwrapped(value):
            yield number, _as_object(item)


def json_grid(source: Source) -> Grid:
    keys = (key for _, value in json_objects(source) if isinstance(value, dict) for key in value)
    header = list(dict.fromkeys(keys))

    def rows() -> Iterator[Cells]:
        for line, value in json_objects(source):
            if isinstance(value, Unreadable):
                yield Cells(line, [], str(value))
            else:
                yield Cells(line, [as_text(value.get(key)) for key in header])

    return Grid(source.name, header, rows)


def _parse(text: str) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        # Python's own json writes NaN, and the platforms cut emoji in half. orjson takes neither.
        try:
            value = json.loads(text, parse_constant=lambda constant: None)
            return orjson.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
        except (ValueError, RecursionError):
            raise error from None


def _first_line(source: Source) -> str:
    """Or its start, since a whole document may be on it."""
    with source.text() as text:
        return text.read(100_000).lstrip().partition("\n")[0].rstrip()


def _is_document(source: Source) -> bool:
    """Whether the file is a list, or its first line opens an object that goes on below."""
    first = _first_line(source)
    return first.startswith("[") or (len(first) < 100 and first.endswith(("{", "[")))


def _document(source: Source) -> Any:
    try:
        return _parse(source.whole().decode(source.encoding).lstrip("\ufeff"))
    except json.JSONDecodeError as error:
        raise PipelineError(
            f"{source.name}, line {error.lineno}: not valid JSON ({error.msg})."
        ) from error


def _unwrapped(value: Any) -> list[Any]:
    """The rows inside a list or a wrapper. X's pages stay whole, for the sake of `includes`."""
    if isinstance(value, list):
        return value
    if not isinstance(value, dict) or "includes" in value or isinstance(value.get("id"), str | int):
        return [value]
    if _is_by_column(value):
        keys = dict.fromkeys(key for column in value.values() for key in column)
        return [{name: column.get(key) for name, column in value.items()} for key in keys]
    for key in _LIST_KEYS if "text" not in value else ():
        if isinstance(rows := value.get(key), list) and all(isinstance(row, dict) for row in rows):
            return rows
    return [value]


def _is_by_column(value: Json) -> bool:
    """The layout that pandas writes by default."""
    return all(isinstance(cells, dict) and all(map(str.isdigit, cells)) for cells in value.values())


def _as_object(value: Any) -> Json | Unreadable:
    return value if isinstance(value, dict) else Unreadable("not a JSON object")
