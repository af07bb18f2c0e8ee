"""Keeps user names out of entities and themes, also where a post writes one without @ or u/."""

import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from climate_pipeline.corpus.privacy import pseudonym, without_user_names
from climate_pipeline.corpus.text import own_words, topic_text
from climate_pipeline.runtime.parquet import query_frame

_FEWEST_AUTHORS = 10
# As in jane_doe and jane1984, but not CO2 or COP28.
_HANDLE_SHAPE = re.compile(r"_|[^\W\d]{4}\d\d")
_AUTHORS = """
SELECT DISTINCT author FROM (SELECT unnest([author, handle]) AS author FROM read_parquet($posts))
WHERE author IN $authors::VARCHAR[]
"""
_MOSTLY_HANDLES = r"""
WITH written AS (
    SELECT unnest(regexp_extract_all(lower(text), '(?:@|＠|\bu/)?[\pL\pN_]+')) AS token
    FROM read_parquet($posts)
)
SELECT word FROM (SELECT token, regexp_replace(token, '^(@|＠|u/)', '') AS word FROM written)
SEMI JOIN (SELECT unnest($words::VARCHAR[]) AS word) USING (word)
GROUP BY word HAVING avg((token != word)::INT) >= 0.5
"""


def subject_text(text: str) -> str:
    """The author's own words, without the user names that are marked as such."""
    return topic_text(without_user_names(own_words(text)))


def voices(authors: pd.Series) -> list[str]:
    """Who speaks in each text. It is a voice of its own if its author is unknown.

    So is every text in a study of a few accounts, which is about what each of them says.
    """
    tells_apart = authors.nunique() >= _FEWEST_AUTHORS
    return [
        author if tells_apart and pd.notna(author) else str(number)
        for number, author in enumerate(authors)
    ]


def user_names(words: Iterable[str], posts: Path, secret: bytes) -> set[str]:
    """Those that look like a user name, are an author's, or are written as one half the time."""
    words = set(words)
    pseudonyms = {word: pseudonym(word, secret) for word in words}
    authors = set(query_frame(_AUTHORS, posts=posts, authors=[*pseudonyms.values()])["author"])
    lower = [word.lower() for word in words]
    handles = set(query_frame(_MOSTLY_HANDLES, posts=posts, words=lower)["word"])
    return {
        word
        for word in words
        if _HANDLE_SHAPE.search(word) or pseudonyms[word] in authors or word.lower() in handles
    }
