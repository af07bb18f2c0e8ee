"""Real texts for the benchmarks, from the public corpora."""

import random
from functools import cache

import pandas as pd

from climate_pipeline.corpus.duplicates import duplicate_key
from climate_pipeline.corpus.public import CORPORA
from climate_pipeline.corpus.readers.post import Post

_TOPIC_WORDS = ("climate", "change", "global", "warming")


def _posts(name: str) -> list[Post]:
    corpus = CORPORA[name]
    return [row.post for file in corpus.files for row in corpus.rows(file) if row.post]


@cache
def tweets_as_collected() -> pd.DataFrame:
    rows = [(post.text, post.labels[0][2]) for post in _posts("waterloo")]
    return pd.DataFrame(rows, columns=["text", "stance"])


@cache
def distinct_tweets() -> pd.DataFrame:
    tweets = tweets_as_collected()
    return _shuffled(tweets[~tweets["text"].map(duplicate_key).duplicated()])


@cache
def distinct_pairs() -> pd.DataFrame:
    rows = [
        (post.parent.text, post.text, post.labels[0][2]) for post in _posts("debagreement-fifth")
    ]
    pairs = pd.DataFrame(rows, columns=["parent_text", "reply_text", "agreement"])
    return _shuffled(pairs.drop_duplicates("parent_text"))


@cache
def distinct_comments() -> pd.DataFrame:
    return distinct_pairs()["reply_text"].drop_duplicates().to_frame("text")


def varied(texts: pd.Series, count: int) -> list[str]:
    """More distinct posts than a corpus has: real ones, with a fifth of their words exchanged."""
    draw, posts = random.Random(0), [text.split() for text in texts]
    words = [word for post in posts for word in post]
    made: dict[str, None] = {}
    while len(made) < count:
        post = (
            draw.choice(words) if draw.random() < 0.2 and word.lower() not in _TOPIC_WORDS else word
            for word in draw.choice(posts)
        )
        made[" ".join(post)] = None
    return list(made)


def _shuffled(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.sample(frac=1, random_state=0, ignore_index=True)
