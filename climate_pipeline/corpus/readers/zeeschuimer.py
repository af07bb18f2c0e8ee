"""Zeeschuimer's captures of X, which wrap the fields of API v1.1."""

from collections.abc import Iterator

from climate_pipeline.corpus.readers import twitter_v1
from climate_pipeline.corpus.readers.json_values import Json
from climate_pipeline.corpus.readers.post import Post


def recognises(value: Json) -> bool:
    return isinstance(value.get("data"), dict) and "legacy" in _unwrapped(value["data"])


def posts(value: Json) -> Iterator[Post]:
    tweet = _unwrapped(value["data"])
    original = _unwrapped(tweet["legacy"].get("retweeted_status_result", {}).get("result", {}))
    whole = original if "legacy" in original else tweet
    note = whole.get("note_tweet", {}).get("note_tweet_results", {}).get("result", {})
    text = note.get("text") or whole["legacy"]["full_text"]
    fields = tweet["legacy"] | {"id_str": tweet["rest_id"]}
    yield twitter_v1.tweet(fields, text, is_retweet=bool(original))


def _unwrapped(tweet: Json) -> Json:
    return tweet.get("tweet", tweet)
