"""Reddit's comments and submissions: Pushshift and Arctic Shift dumps, and its own listings."""

from collections.abc import Iterator
from typing import Any

from numpy import base_repr

from climate_pipeline.corpus.readers.dates import parse_time
from climate_pipeline.corpus.readers.json_values import Json
from climate_pipeline.corpus.readers.post import Post
from climate_pipeline.corpus.repair import repair

COMMENT, SUBMISSION = "t1_", "t3_"
OFFICIAL = ("moderator", "admin")
"""The values of `distinguished` that mark a notice."""
FIELDS = {
    "text": "body", "title": "title", "selftext": "selftext", "id": "id", "parent_id": "parent_id",
    "thread": "link_id", "community": "subreddit", "author": "author", "time": "created_utc",
}  # fmt: skip

_PREFIXES = (COMMENT, SUBMISSION)
_OTHER_TEXT_KEYS = ("text", "content", "self_text", "comment")


def is_post(value: Json) -> bool:
    """A script's own layout, with a `title` and a `body` or `text`, is read as a table."""
    if "body" in value:
        return "link_id" in value or (
            "created_utc" in value and "subreddit" in value and "title" not in value
        )
    is_submission = "title" in value and "created_utc" in value
    return is_submission and ("selftext" in value or value.keys().isdisjoint(_OTHER_TEXT_KEYS))


def posts(value: Json) -> Iterator[Post]:
    id = bare_id(str(value["id"]))
    if "body" in value:
        thread = _base36(value.get("link_id") or value.get("thread_id"))
        thread = thread and bare_id(thread)
        text, ref, title = value["body"] or "", COMMENT + id, value.get("link_title")
        # Some API exports leave a top-level comment's parent empty.
        parent_ref = reference(_base36(value.get("parent_id")) or thread, thread)
    else:
        title = value["title"]
        text = submission_text(title or "", value.get("selftext") or "")
        thread, ref, parent_ref = id, SUBMISSION + id, None
    yield Post(
        text,
        "reddit",
        id,
        ref,
        native=True,
        parent_ref=parent_ref,
        thread=thread,
        thread_title=title,
        community=value.get("subreddit"),
        author=value.get("author"),
        is_notice=value.get("distinguished") in OFFICIAL,
        time=parse_time(value.get("created_utc")),
        source=value,
    )


def is_listing(value: Json) -> bool:
    kinds = ("Listing", "t1", "t3", "more")
    return value.get("kind") in kinds and isinstance(value.get("data"), dict)


def listed_posts(value: Json) -> Iterator[Post]:
    """`more` stands for comments that were not fetched, and is no post."""
    data = value["data"]
    if value["kind"] in ("t1", "t3"):
        yield from posts(data)
    below = data["children"] if value["kind"] == "Listing" else [data.get("replies")]
    for child in filter(None, below):
        yield from listed_posts(child)


def submission_text(title: str, selftext: str) -> str:
    return "\n\n".join(part for part in (title, selftext) if repair(part))


def bare_id(id: str) -> str:
    return id[3:] if id.startswith(_PREFIXES) else id


def reference(id: str | None, thread: str | None) -> str | None:
    """The id with its kind, since a comment and a submission can share the rest."""
    if not id or id.startswith(_PREFIXES):
        return id
    return (SUBMISSION if id == thread else COMMENT) + id


def parent_in_table(parent: str | None, id: str | None, thread: str | None) -> str | None:
    """Some API exports write a parent's id in decimal, and leave it empty at the top level."""
    if parent is None:
        is_comment = thread and thread.startswith(SUBMISSION) and bare_id(thread) != id
        return thread if is_comment else None
    # In base 36, no id has had nine digits yet.
    is_decimal = 9 <= len(parent) <= 13 and parent.isdecimal() and len(id or parent) < 9
    return _base36(int(parent)) if is_decimal else parent


def _base36(id: Any) -> str | None:
    return base_repr(id, 36).lower() if isinstance(id, int) else id
