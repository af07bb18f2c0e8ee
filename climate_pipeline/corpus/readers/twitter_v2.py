"""X's API v2: pages, streamed lines, twarc's flattened tweets and academictwitteR's files.

X has renamed "tweet" to "post" in its fields, so each is read in both spellings.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from climate_pipeline.corpus.readers.dates import parse_time
from climate_pipeline.corpus.readers.json_values import Json, at
from climate_pipeline.corpus.readers.post import Post, Unreadable
from climate_pipeline.corpus.readers.twitter_v1 import earlier_versions

FIELDS = {
    "text": "text", "id": "id", "parent_id": "referenced_tweets", "thread": "conversation_id",
    "author": "author_id", "time": "created_at", "language": "lang",
}  # fmt: skip

_TWEET_KEYS = {
    "referenced_tweets", "referenced_posts", "edit_history_tweet_ids", "edit_history_post_ids",
    "note_tweet", "note_post", "public_metrics", "__twarc",
}  # fmt: skip
_EMPTY_PAGE_KEYS = {"errors", "meta", "__twarc"}
_INCLUDED_KEYS = {"users", "tweets", "posts", "places", "media", "polls"}


def recognises(value: Json) -> bool:
    if "data" in value:
        return isinstance(value["data"], list) or at(value, "data", "text") is not None
    if "text" in value:
        return not _TWEET_KEYS.isdisjoint(value)
    return value.keys() <= _EMPTY_PAGE_KEYS


def posts(value: Json) -> Iterator[Post]:
    if "data" in value:
        includes, data = value.get("includes") or {}, value["data"]
        included = {tweet["id"]: tweet for tweet in _either(includes, "tweets") or []}
        handles = {user["id"]: user.get("username") for user in includes.get("users") or []}
        for tweet in data if isinstance(data, list) else [data]:
            post = _post(tweet, included)
            post.handle = post.handle or handles.get(post.author)
            yield post
    elif not value.keys() <= _EMPTY_PAGE_KEYS:
        yield _post(value, {})
    elif "errors" in value:
        raise Unreadable("the API sent an error instead of posts")


def is_companion(value: Json) -> bool:
    """academictwitteR writes a page's `includes` and `errors` to files of their own."""
    is_error = "resource_type" in value and "detail" in value
    return is_error or ("users" in value and value.keys() <= _INCLUDED_KEYS)


def context(value: Json) -> Iterator[Post]:
    return (_post(tweet, {}, is_context=True) for tweet in _either(value, "tweets") or [])


def _post(tweet: Json, included: Mapping[str, Json], is_context: bool = False) -> Post:
    # A flattened tweet holds what it refers to; a page lists that under `includes`.
    referenced = {
        link["type"]: included.get(link["id"], link)
        for link in _either(tweet, "referenced_tweets") or []
    }
    original, parent = referenced.get("retweeted", {}), referenced.get("replied_to", {})
    whole = original if "text" in original else tweet
    text, id = (_either(whole, "note_tweet") or whole)["text"], str(tweet["id"])
    return Post(
        text,
        "x",
        id=id,
        ref=id,
        native=True,
        parent_ref=parent.get("id"),
        parent=_post(parent, {}, is_context=True) if "text" in parent and not is_context else None,
        is_context=is_context,
        earlier_refs=earlier_versions(id, _either(tweet, "edit_history_tweet_ids")),
        thread=tweet.get("conversation_id"),
        author=tweet.get("author_id"),
        handle=at(tweet, "author", "username"),
        time=parse_time(tweet.get("created_at")),
        language=tweet.get("lang"),
        is_retweet=bool(original),
        original_ref=original.get("id") if whole is tweet else None,
        source=tweet,
    )


def _either(value: Json, key: str) -> Any:
    return value.get(key) or value.get(key.replace("tweet", "post"))
