"""X's API v1.1."""

from collections.abc import Iterator

from climate_pipeline.corpus.readers.dates import parse_time
from climate_pipeline.corpus.readers.json_values import Json
from climate_pipeline.corpus.readers.post import Post

_TWEET_KEYS = {"retweeted_status", "extended_tweet", "in_reply_to_status_id_str", "truncated"}


def recognises(value: Json) -> bool:
    return (
        "id_str" in value
        and ("text" in value or "full_text" in value or "extended_tweet" in value)
        and (isinstance(value.get("user"), dict) or not _TWEET_KEYS.isdisjoint(value))
    )


def posts(value: Json) -> Iterator[Post]:
    original = value.get("retweeted_status")
    whole = original or value
    whole = whole.get("extended_tweet") or whole
    yield tweet(value, whole.get("full_text") or whole["text"], is_retweet=bool(original))


def tweet(fields: Json, text: str, is_retweet: bool) -> Post:
    return Post(
        text,
        "x",
        id=fields["id_str"],
        ref=fields["id_str"],
        native=True,
        parent_ref=fields.get("in_reply_to_status_id_str"),
        thread=fields.get("conversation_id_str"),
        author=fields.get("user_id_str") or (fields.get("user") or {}).get("id_str"),
        time=parse_time(fields.get("created_at")),
        language=fields.get("lang"),
        is_retweet=is_retweet,
    )
