"""The models know English only, so they leave out posts that are marked as another language."""

import re
from collections.abc import Sequence
from functools import cache

import pandas as pd
import pycld2

from climate_pipeline.corpus.text import topic_text

# X's codes for posts of only links, hashtags or mentions, and for those it cannot tell.
_NO_LANGUAGE = {"und", "zxx", "qam", "qct", "qht", "qme", "qst", "art", "unknown"}
_CODES = {"english": "en", "eng": "en"}


@cache
def language_code(language: str) -> str | None:
    code = next(iter(re.findall(r"[^\W\d_]+", language.lower())), "und")
    return None if code in _NO_LANGUAGE else _CODES.get(code, code)


def detected_language(text: str) -> str | None:
    """None unless the detector is sure, as a short post says little."""
    words = "".join(filter(str.isprintable, topic_text(text[:2000])))
    is_sure, _, ((_, code, percent, _), *_) = pycld2.detect(words, isPlainText=True)
    return language_code(code) if is_sure and percent >= 80 and code != "un" else None


def languages_of(texts: pd.Series, marked: pd.Series) -> pd.Series:
    """Each text's language as a code: its mark, or else the one detected. Missing if unsure."""
    codes = [
        (isinstance(mark, str) and language_code(mark)) or detected_language(text)
        for text, mark in zip(texts.fillna(""), marked, strict=True)
    ]
    return pd.Series(codes, texts.index, dtype="str")


def is_readable(marked: pd.Series, languages: Sequence[str]) -> pd.Series:
    """An empty list of languages lets every post through."""
    return marked.isna() | marked.isin(list(map(language_code, languages))) | (not languages)
