"""Zeeschuimer's captures of X, and 4CAT's export of them. They wrap the fields of API v1.1."""

from collections.abc import Iterator

from climate_pipeline.corpus.readers import twitter_v1
from climate_pipeline.corpus.readers.json_values import Json, at
from climate_pipeline.corpus.readers.post import Post


def recognises(value: Json) -> bool:
    return isinstance(at(_unwrapped(value.get("data", value)), "legacy"), dict)


def posts(value: Json) -> Iterator[Post]:
    tweet = _unwrapped(value.get("data", value))
    legacy = tweet["legacy"]
    original = _unwrapped(at(legacy, "retweeted_status_result", "result") or {})
    whole = original if "legacy" in original else tweet
    text = at(whole, "note_tweet", "note_tweet_results", "result", "text")
    fields = legacy | {"id_str": tweet.get("rest_id") or legacy["id_str"]}
    post = twitter_v1.tweet(fields, text or whole["legacy"]["full_text"], bool(original))
    user = at(tweet, "core", "user_results", "result")
    post.handle = at(user, "legacy", "screen_name") or at(user, "core", "screen_name")
    yield post


def _unwrapped(tweet: Json) -> Json:
    return at(tweet, "tweet") or tweet
