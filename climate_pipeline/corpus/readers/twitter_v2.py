"""X's API v2: pages, streamed lines and twarc's flattened tweets."""

from collections.abc import Iterator, Mapping

from climate_pipeline.corpus.readers.dates import parse_time
from climate_pipeline.corpus.readers.json_values import Json
from climate_pipeline.corpus.readers.post import Post, Unreadable

_TWEET_KEYS = {
    "referenced_tweets",
    "public_metrics",
    "edit_history_tweet_ids",
    "note_tweet",
    "__twarc",
}


def recognises(value: Json) -> bool:
    if "data" in value:
        return isinstance(value["data"], list) or "text" in value["data"]
    if "text" in value:
        return not _TWEET_KEYS.isdisjoint(value)
    return "errors" in value or "meta" in value


def posts(value: Json) -> Iterator[Post]:
    if "text" in value:
        yield _post(value, {})
        return
    if "errors" in value and "data" not in value:
        raise Unreadable("the API sent an error instead of posts")
    data = value.get("data", [])
    included = {tweet["id"]: tweet for tweet in value.get("includes", {}).get("tweets", [])}
    for tweet in data if isinstance(data, list) else [data]:
        yield _post(tweet, included)


def _post(tweet: Json, included: Mapping[str, Json], is_context: bool = False) -> Post:
    # A flattened tweet holds what it refers to; a page lists that under `includes`.
    referenced = {
        link["type"]: included.get(link["id"], link)
        for link in tweet.get("referenced_tweets") or []
    }
    original, parent = referenced.get("retweeted", {}), referenced.get("replied_to", {})
    whole = original if "text" in original else tweet
    return Post(
        (whole.get("note_tweet") or whole)["text"],
        "x",
        id=str(tweet["id"]),
        ref=str(tweet["id"]),
        native=True,
        parent_ref=parent.get("id"),
        parent=_post(parent, {}, is_context=True) if "text" in parent and not is_context else None,
        is_context=is_context,
        thread=tweet.get("conversation_id"),
        author=tweet.get("author_id"),
        time=parse_time(tweet.get("created_at")),
        language=tweet.get("lang"),
        is_retweet=bool(original),
    )
