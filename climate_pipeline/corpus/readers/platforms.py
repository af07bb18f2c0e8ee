"""Reads JSON in the platforms' own shapes, which may be mixed in one file."""

from collections.abc import Iterator
from itertools import islice
from types import ModuleType

from climate_pipeline.corpus.readers import reddit, twitter_v1, twitter_v2, zeeschuimer
from climate_pipeline.corpus.readers.grid import as_text
from climate_pipeline.corpus.readers.json_values import Json, json_objects
from climate_pipeline.corpus.readers.labels import ANY_QUESTION, LabelReader
from climate_pipeline.corpus.readers.post import Post, Row, Unreadable
from climate_pipeline.corpus.readers.sources import Source

_FORMATS = (reddit, zeeschuimer, twitter_v1, twitter_v2)
_SAMPLE_OBJECTS = 100


def is_platform_json(source: Source) -> bool:
    sample = islice(json_objects(source), _SAMPLE_OBJECTS)
    return any(isinstance(value, dict) and _format_of(value) for _, value in sample)


def read_platform_json(source: Source, labels: LabelReader | None) -> Iterator[Row]:
    for line, value in json_objects(source):
        try:
            if isinstance(value, Unreadable):
                raise value
            posts = _posts(value)
        except Unreadable as problem:
            yield Row(source.name, line, problem=str(problem))
            continue
        for post in posts:
            if labels and (ANY_QUESTION in value or not value.keys().isdisjoint(labels.questions)):
                post.labels = labels.read(_label_cells(value, labels), line)
            yield Row(source.name, line, post)


def _format_of(value: Json) -> ModuleType | None:
    for format in _FORMATS:
        if format.recognises(value):
            return format
    return None


def _posts(value: Json) -> list[Post]:
    try:
        if not (format := _format_of(value)):
            raise Unreadable("not a post")
        posts: list[Post] = list(format.posts(value))
    except KeyError as error:
        raise Unreadable(f"not a post: it has no {error}") from None
    except (TypeError, AttributeError):
        raise Unreadable("a field has the wrong type") from None
    for post in posts:
        _check_types(post)
    return posts


def _check_types(post: Post) -> None:
    try:
        # The quickest way to find a field that is not text.
        "".join((
            post.text or "", post.id or "", post.parent_ref or "", post.thread or "",
            post.community or "", post.author or "", post.language or "",
        ))  # fmt: skip
    except TypeError:
        raise Unreadable("a field has the wrong type") from None
    if post.parent:
        _check_types(post.parent)


def _label_cells(value: Json, labels: LabelReader) -> dict[str, str]:
    """The labels that a user has added to a platform's own fields."""
    named = {name: as_text(value[name]) for name in labels.questions if name in value}
    if either := as_text(value.get(ANY_QUESTION)):
        return {labels.question_of([either], is_pair=False): either} | named
    return named
