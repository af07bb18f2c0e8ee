"""JSON Lines and whole JSON documents, as a stream of numbered objects."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

import orjson

from climate_pipeline.corpus.readers.grid import Cells, Grid, as_text
from climate_pipeline.corpus.readers.names import USUAL_NAMES, named, plain
from climate_pipeline.corpus.readers.post import Unreadable
from climate_pipeline.corpus.readers.sources import Source
from climate_pipeline.errors import PipelineError

Json = dict[str, Any]

_LIST_KEYS = (
    "data", "statuses", "tweets", "comments", "posts", "results", "items", "records", "rows",
    "feed",
)  # fmt: skip
_REPLY_KEYS = ("comments", "replies", "Comments", "Replies")
# An object with one of these is more than a wrapper. X's pages stay whole, with their context.
_WHOLE_OBJECT_KEYS = {"includes", "users", "post", *USUAL_NAMES["title"], "text", "body"}
_NESTED_SAMPLE, _NESTED_DEPTH, _NESTED_COLUMNS = 1000, 3, 200
# X's archive stores its JSON as a script.
_ASSIGNMENT = re.compile(r"\Awindow\.[\w.]+\s*=\s*")
_STRING_OR_NAN = re.compile(r'"(?:[^"\\]++|\\.)*+"?|(NaN|-?Infinity)')
_ESCAPE_OR_HALF_EMOJI = re.compile(r"\\(?:\\|ud[89ab]..\\ud[c-f]..|(ud[89a-f]..))", re.IGNORECASE)


def looks_like_json(source: Source) -> bool:
    return _first_line(source).startswith(("{", "["))


def json_objects(source: Source) -> Iterator[tuple[int, Json | Unreadable]]:
    """Objects with their line, or in a document their position."""
    if _is_document(source):
        yield from enumerate(_objects(_document(source)), 1)
        return
    for number, line in enumerate(source.lines(), 1):
        try:
            value = _parse(line)
        except orjson.JSONDecodeError as error:
            if line.strip():
                yield number, Unreadable(f"not valid JSON: {error.msg}")
            continue
        has_id = type(value) is dict and type(value.get("id")) is str
        if has_id and value.keys().isdisjoint(_REPLY_KEYS):
            yield number, value  # Nearly every line of a dump.
        else:
            for item in _objects(value):
                yield number, item


def json_grid(source: Source) -> Grid:
    """Each key is a column, and so is each path into a nested object, such as `user.id`."""

    def objects() -> Iterator[Json]:
        return (value for _, value in json_objects(source) if isinstance(value, dict))

    keys = list(dict.fromkeys(key for value in objects() for key in value))
    found = {path: None for value in islice(objects(), _NESTED_SAMPLE) for path in _paths(value)}
    paths = sorted((path for path in found if len(path) > 1), key=len)[:_NESTED_COLUMNS]

    def cells(line: int, value: Json | Unreadable) -> Cells:
        if isinstance(value, Unreadable):
            return Cells(line, [], str(value))
        values = [*map(value.get, keys), *(at(value, *path) for path in paths)]
        return Cells(line, list(map(as_text, values)))

    def rows() -> Iterator[Cells]:
        return (cells(line, value) for line, value in json_objects(source))

    return Grid(source.name, [*keys, *map(".".join, paths)], rows, nested=len(paths))


def at(value: Any, *path: str) -> Any:
    """What lies at the end of a path of keys, or None."""
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _paths(value: Json, above: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    for key, inner in value.items():
        if isinstance(inner, dict) and len(above) < _NESTED_DEPTH:
            yield from _paths(inner, (*above, key))
        elif inner is not None:
            yield (*above, key)


def _parse(text: str) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        return orjson.loads(_mended(text))


def _mended(text: str) -> str:
    """Exports break JSON in two ways: Python writes NaN, and platforms cut emoji in half."""
    text = _ESCAPE_OR_HALF_EMOJI.sub(lambda found: "?" if found[1] else found[0], text)
    return _STRING_OR_NAN.sub(lambda found: "null" if found[1] else found[0], text)


def _first_line(source: Source) -> str:
    """Or its start, since a whole document may be on it."""
    with source.text() as text:
        return _ASSIGNMENT.sub("", text.read(100_000).lstrip()).partition("\n")[0].rstrip()


def _is_document(source: Source) -> bool:
    """Whether the file is one value, and not one on each line."""
    first = _first_line(source)
    lists_on_lines = source.suffix in (".jsonl", ".ndjson") and first.endswith("]")
    is_list = first.startswith("[") and not lists_on_lines
    return is_list or (len(first) < 100 and first.endswith(("{", "[")))


def _document(source: Source) -> Any:
    try:
        return _parse(_ASSIGNMENT.sub("", source.whole_text()))
    except orjson.JSONDecodeError as error:
        raise PipelineError(
            f"{source.name}, line {error.lineno}: not valid JSON ({error.msg})."
        ) from error


def _objects(value: Any) -> Iterator[Json | Unreadable]:
    """The rows in a value: those of lists and wrappers, and replies nested in their parents."""
    waiting = [value]
    while waiting:
        value = waiting.pop()
        if isinstance(value, list):
            waiting += reversed(value)
        elif not isinstance(value, dict):
            yield Unreadable("not a JSON object")
        elif (rows := _wrapped_rows(value)) is not None:
            waiting += reversed(rows)
        else:
            waiting += reversed(_taken_replies(value))
            yield value


def _wrapped_rows(value: Json) -> list[Json] | None:
    if isinstance(value.get("id"), str | int):
        return None
    if all(isinstance(cells, dict) and all(map(str.isdigit, cells)) for cells in value.values()):
        # pandas writes a table column by column, unless it is told otherwise.
        keys = dict.fromkeys(key for column in value.values() for key in column)
        return [{name: column.get(key) for name, column in value.items()} for key in keys]
    rows = next(filter(_are_objects, map(value.get, _LIST_KEYS)), None)
    return rows if rows is None or _WHOLE_OBJECT_KEYS.isdisjoint(map(plain, value)) else None


def _taken_replies(parent: Json) -> list[Json]:
    """Takes the nested replies out of a post, and has them name it as their parent."""
    keys = [key for key in _REPLY_KEYS if _are_objects(parent.get(key))]
    if not (replies := [reply for key in keys for reply in parent.pop(key)]):
        return []
    names = list(parent)
    ids = (parent[names[at]] for at in named(list(map(plain, names)), USUAL_NAMES["id"]))
    if (id := next(filter(None, ids), None)) is None:
        return replies
    links = {"parent_id": as_text(id), "thread_id": parent.setdefault("thread_id", as_text(id))}
    return [reply | {key: links[key] for key in links if not reply.get(key)} for reply in replies]


def _are_objects(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)
