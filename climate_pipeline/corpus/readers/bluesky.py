"""Bluesky: the API's views of posts, feeds and threads, and Jetstream's events.

A post's address holds its author's DID, so only its last part, the record key, is kept as its id.
"""

from collections.abc import Iterator

from climate_pipeline.corpus.readers.dates import parse_time
from climate_pipeline.corpus.readers.json_values import Json, at
from climate_pipeline.corpus.readers.post import Post

FIELDS = {
    "text": "record.text", "id": "uri", "parent_id": "record.reply.parent",
    "thread": "record.reply.root", "author": "author", "time": "record.createdAt",
    "language": "record.langs",
}  # fmt: skip

_POST = "app.bsky.feed.post"


def is_view(value: Json) -> bool:
    return _is_post(value) or _is_post(value.get("post")) or _is_post(at(value, "thread", "post"))


def viewed_posts(value: Json) -> Iterator[Post]:
    if _is_post(value):
        yield _viewed(value)
    elif "thread" in value:
        yield from viewed_posts(value["thread"])
    elif "post" in value:
        post = _viewed(value["post"])
        if _is_post(parent := at(value, "reply", "parent")):
            post.parent = _viewed(parent)
            post.parent.is_context = True
        yield post
        for other in filter(None, [value.get("parent"), *(value.get("replies") or [])]):
            yield from viewed_posts(other)
    elif not value.keys() & {"notFound", "not_found", "blocked"}:
        raise KeyError("record")


def is_event(value: Json) -> bool:
    return "did" in value and "time_us" in value and "text" not in value


def event_posts(value: Json) -> Iterator[Post]:
    """Likes, follows, deletions and changes to accounts are no posts."""
    did, commit = value["did"], value.get("commit") or {}
    if commit.get("collection") == _POST and "record" in commit:
        yield _post(commit["rkey"], did, commit["record"], value)


def _is_post(value: Json | None) -> bool:
    # A view has its fields under `record`, and a repository's listing under `value`.
    record = at(value, "record") or at(value, "value")
    return isinstance(record, dict) and f"/{_POST}/" in str(at(value, "uri"))


def _viewed(view: Json) -> Post:
    did = view["uri"].removeprefix("at://").partition("/")[0]
    post = _post(_key(view["uri"]), did, view.get("record") or view["value"], view)
    post.handle = at(view, "author", "handle")
    return post


def _post(key: str | None, did: str, record: Json, source: Json) -> Post:
    languages = record.get("langs") or []
    return Post(
        record["text"],
        "bluesky",
        id=key,
        # Two accounts can use one key, so a post is known by its key and its text.
        ref=key,
        parent_ref=_key(at(record, "reply", "parent", "uri")),
        thread=_key(at(record, "reply", "root", "uri")) or key,
        author=did,
        # The Python client writes `created_at`.
        time=parse_time(record.get("createdAt") or record.get("created_at")),
        # A post that is marked with several languages is left to detection.
        language=languages[0] if len(languages) == 1 else None,
        source=source,
    )


def _key(uri: str | None) -> str | None:
    return uri and uri.rpartition("/")[2]
