"""Real texts for the benchmarks, from the public corpora and without their labels."""

import pandas as pd

from climate_pipeline.corpus.public import CORPORA
from climate_pipeline.corpus.readers.post import Post
from climate_pipeline.corpus.text import duplicate_key


def _posts(name: str) -> list[Post]:
    corpus = CORPORA[name]
    return [row.post for file in corpus.files for row in corpus.rows(file) if row.post]


def distinct_tweets() -> pd.DataFrame:
    texts = {duplicate_key(post.text): post.text for post in _posts("waterloo")}
    return pd.DataFrame({"text": list(texts.values())})


def distinct_pairs() -> pd.DataFrame:
    pairs = [(post.parent.text, post.text) for post in _posts("debagreement-fifth")]
    return pd.DataFrame(pairs, columns=["parent_text", "reply_text"]).drop_duplicates("parent_text")
