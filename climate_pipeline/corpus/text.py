"""Reduces a post to what models read."""

import re
from collections.abc import Iterable
from functools import lru_cache

from climate_pipeline.runtime.parquet import SHARD_ROWS

# http://..., www..., <URL> or a link cut short. A first letter that stands apart makes it fast.
URL = re.compile(r"[hHwW<](?i:(?<=h)ttps?://\S*|(?<=\bw)ww\.\S+|(?<=<)URL>|(?<=\bh)ttps?:?/?…)")
USER_NAME = re.compile(r"(?=[@/u])(?<![\w/])(?:@\w+|/?u/[\w-]+)")
RETWEET_PREFIX = re.compile(r"^\s*(?:RT\b\s*(?:@\w+:?|\w+:)\s*)+", re.IGNORECASE)
_QUOTED_LINE = re.compile(r"^[ \t]*>.*$", re.MULTILINE)


def is_statement(target: str) -> bool:
    """A column named `target` may hold class numbers instead."""
    return any(map(str.isalpha, target))


def without_hashtags(text: str, hashtags: Iterable[str]) -> str:
    for hashtag in hashtags:
        text = re.sub(rf"#{re.escape(hashtag.lstrip('#'))}\b", "", text, flags=re.IGNORECASE)
    return text


def without_quotes(text: str) -> str:
    """Drops Reddit's quoted lines, which are someone else's words."""
    return (_QUOTED_LINE.sub("", text) if ">" in text else text).strip()


# Several steps of a stage ask for those of the same shard.
@lru_cache(SHARD_ROWS)
def own_words(text: str) -> str:
    """What the author wrote: no quoted lines and no links. Empty if the post only quotes."""
    return model_input(without_quotes(text))


def model_input(text: str) -> str:
    """What every model reads: links say nothing and cost many tokens."""
    return " ".join(URL.sub("", text).split())


def topic_text(text: str) -> str:
    """What entities are looked for in. A user name is never an entity."""
    return model_input(USER_NAME.sub("", RETWEET_PREFIX.sub("", URL.sub("", text))))
