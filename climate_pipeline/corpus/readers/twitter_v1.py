"""X's API v1.1, and the archive that users can download of their own posts."""

from collections.abc import Iterator

from climate_pipeline.corpus.readers.dates import parse_time
from climate_pipeline.corpus.readers.json_values import Json, at
from climate_pipeline.corpus.readers.post import Post

FIELDS = {
    "text": "full_text", "id": "id_str", "parent_id": "in_reply_to_status_id_str",
    "author": "user", "time": "created_at", "language": "lang",
}  # fmt: skip

_TWEET_KEYS = {"retweeted_status", "extended_tweet", "in_reply_to_status_id_str", "truncated"}
_NOTICES = {
    "delete", "limit", "scrub_geo", "status_withheld", "user_withheld", "disconnect", "warning",
}  # fmt: skip


def recognises(value: Json) -> bool:
    return _is_notice(value) or (
        "id_str" in value
        and ("text" in value or "full_text" in value or "extended_tweet" in value)
        and (isinstance(value.get("user"), dict) or not _TWEET_KEYS.isdisjoint(value))
    )


def posts(value: Json) -> Iterator[Post]:
    if _is_notice(value):
        return
    original = value.get("retweeted_status")
    whole = original or value
    whole = whole.get("extended_tweet") or whole
    yield tweet(value, whole.get("full_text") or whole["text"], is_retweet=bool(original))


def is_archived(value: Json) -> bool:
    return bool(at(value, "tweet", "id_str"))


def archived(value: Json) -> Iterator[Post]:
    return posts(value["tweet"])


def tweet(fields: Json, text: str, is_retweet: bool) -> Post:
    return Post(
        text,
        "x",
        id=fields["id_str"],
        ref=fields["id_str"],
        native=True,
        parent_ref=fields.get("in_reply_to_status_id_str"),
        earlier_refs=earlier_versions(
            fields["id_str"],
            at(fields, "edit_history", "edit_tweet_ids")
            or at(fields, "edit_info", "initial", "editTweetIds")
            or at(fields, "edit_info", "edit", "editControlInitial", "editTweetIds"),
        ),
        thread=fields.get("conversation_id_str"),
        author=fields.get("user_id_str") or at(fields, "user", "id_str"),
        handle=at(fields, "user", "screen_name"),
        time=parse_time(fields.get("created_at")),
        language=fields.get("lang"),
        is_retweet=is_retweet,
        source=fields,
    )


def earlier_versions(id: str, history: list[str] | None) -> list[str] | None:
    """A post's history lists the ids of its versions, oldest first."""
    ids = list(map(str, history or ()))
    return ids[: ids.index(id)] or None if id in ids else None


def _is_notice(value: Json) -> bool:
    return len(value) == 1 and value.keys() <= _NOTICES
