"""Pushshift and Arctic Shift comments and submissions."""

from collections.abc import Iterator
from typing import Any

from numpy import base_repr

from climate_pipeline.corpus.readers.dates import parse_time
from climate_pipeline.corpus.readers.json_values import Json
from climate_pipeline.corpus.readers.post import Post
from climate_pipeline.corpus.repair import repair

COMMENT, SUBMISSION = "t1_", "t3_"


def recognises(value: Json) -> bool:
    if "body" in value:
        return "link_id" in value or ("created_utc" in value and "subreddit" in value)
    return "title" in value and "created_utc" in value


def posts(value: Json) -> Iterator[Post]:
    id = bare_id(str(value["id"]))
    if "body" in value:
        thread = _base36(value.get("link_id"))
        thread = thread and bare_id(thread)
        text, ref = value["body"] or "", COMMENT + id
        # Some API exports leave a top-level comment's parent empty.
        parent_ref = reference(_base36(value.get("parent_id")) or thread, thread)
    else:
        text = submission_text(value["title"] or "", value.get("selftext") or "")
        thread, ref, parent_ref = id, SUBMISSION + id, None
    yield Post(
        text,
        "reddit",
        id,
        ref,
        native=True,
        parent_ref=parent_ref,
        thread=thread,
        thread_title=value.get("link_title" if "body" in value else "title"),
        community=value.get("subreddit"),
        author=value.get("author"),
        time=parse_time(value.get("created_utc")),
    )


def submission_text(title: str, selftext: str) -> str:
    return "\n\n".join(part for part in (title, selftext) if repair(part))


def bare_id(id: str) -> str:
    return id[3:] if id.startswith((COMMENT, SUBMISSION)) else id


def reference(id: str | None, thread: str | None) -> str | None:
    """The id with its kind, since a comment and a submission can share the rest."""
    if not id or id.startswith((COMMENT, SUBMISSION)):
        return id
    return (SUBMISSION if id == thread else COMMENT) + id


def _base36(id: Any) -> str | None:
    return base_repr(id, 36).lower() if isinstance(id, int) else id
