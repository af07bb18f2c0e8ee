"""The models know English only, so they leave out posts that are marked as another language."""

import re
from collections.abc import Sequence
from functools import cache

import pandas as pd

# X's codes for posts of only links, hashtags or mentions, and for those it cannot tell.
_NO_LANGUAGE = {"und", "zxx", "qam", "qct", "qht", "qme", "qst", "art", "unknown"}
_CODES = {"english": "en", "eng": "en"}


@cache
def language_code(language: str) -> str | None:
    code = next(iter(re.findall(r"[^\W\d_]+", language.lower())), "und")
    return None if code in _NO_LANGUAGE else _CODES.get(code, code)


def is_readable(marked: pd.Series, languages: Sequence[str]) -> pd.Series:
    """An empty list of languages lets every post through."""
    return marked.isna() | marked.isin(list(map(language_code, languages))) | (not languages)
