"""Tells when two posts are copies of one text."""

import re

from climate_pipeline.corpus.text import RETWEET_PREFIX, URL, USER_NAME, without_quotes

_NOT_A_LETTER = re.compile(r"[\W\d_]+")
_KEY_LETTERS = 60


def duplicate_key(text: str) -> str:
    """Equal for a post, its retweets and its copies with other links or mentions.

    Replies that quote the same words are no copies of each other.
    """
    return opening(without_quotes(text) or text)


def opening(text: str) -> str:
    """The first letters of a text. Stored models know their training texts by it."""
    words = USER_NAME.sub("", URL.sub("", RETWEET_PREFIX.sub("", text)))
    return _NOT_A_LETTER.sub("", words.lower())[:_KEY_LETTERS] or text
