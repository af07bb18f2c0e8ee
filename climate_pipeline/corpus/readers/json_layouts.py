"""Reads JSON in the platforms' own layouts, which may be mixed in one file."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from climate_pipeline.corpus.readers import (
    bluesky,
    reddit,
    twitter_v1,
    twitter_v2,
    youtube,
    zeeschuimer,
)
from climate_pipeline.corpus.readers.grid import as_text
from climate_pipeline.corpus.readers.json_values import Json, at, json_objects
from climate_pipeline.corpus.readers.labels import ANY_QUESTION, LabelReader
from climate_pipeline.corpus.readers.post import FileReading, Post, Request, Row, Unreadable
from climate_pipeline.corpus.readers.sources import Source

_SAMPLE_OBJECTS = 100
# Naming one of these as a column to keep would store authors' names beside their pseudonyms.
_AUTHORS = {"author", "user", "author_id", "did"}


@dataclass(frozen=True)
class JsonLayout:
    name: str
    platform: str
    recognises: Callable[[Json], bool]
    posts: Callable[[Json], Iterable[Post]]
    """An object may hold many posts, or none if it is a notice."""
    fields: dict[str, str]
    """Where the main fields are, to tell the user."""
    is_companion: bool = False


JSON_LAYOUTS = (
    JsonLayout("Reddit dump", "reddit", reddit.is_post, reddit.posts, reddit.FIELDS),
    JsonLayout("Reddit's JSON", "reddit", reddit.is_listing, reddit.listed_posts, reddit.FIELDS),
    JsonLayout("Zeeschuimer", "x", zeeschuimer.recognises, zeeschuimer.posts, twitter_v1.FIELDS),
    JsonLayout("X API v1.1", "x", twitter_v1.recognises, twitter_v1.posts, twitter_v1.FIELDS),
    JsonLayout("X archive", "x", twitter_v1.is_archived, twitter_v1.archived, twitter_v1.FIELDS),
    JsonLayout("X API v2", "x", twitter_v2.recognises, twitter_v2.posts, twitter_v2.FIELDS),
    JsonLayout(
        "academictwitteR's companion file, read only for context", "x",
        twitter_v2.is_companion, twitter_v2.context, {}, is_companion=True,
    ),
    JsonLayout("Bluesky API", "bluesky", bluesky.is_view, bluesky.viewed_posts, bluesky.FIELDS),
    JsonLayout("Jetstream", "bluesky", bluesky.is_event, bluesky.event_posts, bluesky.FIELDS),
    JsonLayout("YouTube Data API", "youtube", youtube.recognises, youtube.posts, youtube.FIELDS),
)  # fmt: skip


def json_layout(source: Source) -> JsonLayout | None:
    """The layout of the file's first objects, if it reads at least half of them."""
    first = islice(json_objects(source), _SAMPLE_OBJECTS)
    sample = [value for _, value in first if isinstance(value, dict)]
    if not (layout := next(filter(None, map(_layout_of, sample)), None)):
        return None
    readable = 0
    for value in sample:
        with suppress(Unreadable):
            _posts(value, layout)
            readable += 1
    return layout if 2 * readable >= len(sample) else None


def json_rows(source: Source, layout: JsonLayout, request: Request) -> Iterator[Row]:
    labels = LabelReader(source.name, request.settings.labels, request.questions)
    named = filter(labels.may_hold_labels, (*labels.questions, ANY_QUESTION))
    keys = [key for key in named if key not in request.settings.columns]
    kept = [name for name in request.kept_columns if name not in _AUTHORS]
    reading = FileReading(
        source.name,
        layout.name,
        layout.platform,
        layout.fields,
        labelled=labels.found,
        is_companion=layout.is_companion,
    )
    request.report(reading)
    for line, value in json_objects(source):
        try:
            if isinstance(value, Unreadable):
                raise value
            posts = _posts(value, layout)
        except Unreadable as problem:
            yield Row(source.name, line, problem=str(problem))
            continue
        for post in posts:
            # Users add their own keys to a post's object, or to the one that wraps it.
            cells = value if post.source is value else value | (post.source or {})
            if not (reading.columns or post.is_context):
                reading.columns = [key for key in post.source or () if key not in kept]
            if not cells.keys().isdisjoint(keys):
                given = {key: [as_text(cells[key])] for key in keys if key in cells}
                fields = labels.fields(given, given.__getitem__, is_pair=False)
                post.labels = labels.read({name: given[fields[name]][0] for name in fields}, line)
                reading.label_columns |= fields
            if kept:
                post.extra = _kept_cells(cells, kept)
            # Holding on to whole objects would keep the garbage collector busy.
            post.source = None
            yield Row(source.name, line, post)


def _kept_cells(cells: Json, names: list[str]) -> dict[str, str] | None:
    values = {name: as_text(cells.get(name, at(cells, *name.split(".")))) for name in names}
    return {name: value for name, value in values.items() if value} or None


def _layout_of(value: Json) -> JsonLayout | None:
    return next((layout for layout in JSON_LAYOUTS if layout.recognises(value)), None)


def _posts(value: Json, usual: JsonLayout) -> list[Post]:
    """An object that lacks the signs of any layout is tried in the file's usual one."""
    layout = usual if usual.recognises(value) else _layout_of(value) or usual
    try:
        posts = list(layout.posts(value))
        for post in posts:
            _check_types(post)
    except KeyError as error:
        raise Unreadable(f"not a post: it has no {error}") from None
    except TypeError, AttributeError:
        raise Unreadable("a field has the wrong type") from None
    except RecursionError:
        raise Unreadable("its JSON is nested too deeply") from None
    return posts


def _check_types(post: Post) -> None:
    # Joining them is the quickest way to raise a TypeError if one is not text.
    "".join((
        post.text or "", post.id or "", post.parent_ref or "", post.thread or "",
        post.thread_title or "", post.community or "", post.author or "", post.handle or "",
        post.language or "", post.original_ref or "",
    ))  # fmt: skip
    if post.parent:
        _check_types(post.parent)
