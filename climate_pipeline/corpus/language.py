"""The models know English only, so they leave out posts in other languages."""

import re
from collections.abc import Iterable, Sequence
from functools import cache

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pycld2

from climate_pipeline.corpus.text import topic_text

# X's codes for posts of only links, hashtags or mentions, and the codes for "cannot tell".
_NO_LANGUAGE = {"und", "zxx", "qam", "qct", "qht", "qme", "qst", "art", "unknown", "un", "xx"}
# The detector takes English slang for Scots.
_CODES = {"english": "en", "eng": "en", "sco": "en"}
# Most English posts hold two of these words, which spares them the slower detector.
_WORD = (
    "(?:the|and|that|this|with|you|your|have|they|are|not|it|but|what|from|be|there|would|about|"
    "just|people|how|why|if|it's|don't)"
)
_ENGLISH = rf"(?is)(?:^|\s){_WORD}\s(?:.*\s)?{_WORD}\s"
_SURE_PERCENT = 80
_FEWEST_BYTES = 20


@cache
def language_code(language: str) -> str | None:
    code = next(iter(re.findall(r"[^\W\d_]+", language.lower())), "und")
    return None if code in _NO_LANGUAGE else _CODES.get(code, code)


def language_codes(texts: pa.Array, marks: Iterable[str | None]) -> list[str | None]:
    """Each text's mark as a code, or else its detected language. None where that is unsure."""
    is_english = pc.match_substring_regex(texts, _ENGLISH).to_pylist()
    return [
        (mark and language_code(mark))
        or ("en" if is_english[row] else _detected(texts[row].as_py()))
        for row, mark in enumerate(marks)
    ]


def languages_of(texts: pd.Series, marked: pd.Series) -> pd.Series:
    marks = marked.to_numpy(object, na_value=None)
    codes = language_codes(pa.array(texts.fillna("").tolist(), pa.string()), marks)
    return pd.Series(codes, texts.index, dtype="str")


def is_readable(marked: pd.Series, languages: Sequence[str]) -> pd.Series:
    """An empty list of languages lets every post through."""
    return marked.isna() | marked.isin(list(map(language_code, languages))) | (not languages)


def _detected(text: str) -> str | None:
    words = topic_text(text[:1000])
    # The detector refuses control characters.
    words = words if words.isprintable() else "".join(filter(str.isprintable, words))
    if len(words.encode()) < _FEWEST_BYTES:
        return None
    is_sure, _, ((_, code, percent, _), *_) = pycld2.detect(words, isPlainText=True)
    return language_code(code) if is_sure and percent >= _SURE_PERCENT else None
