"""Repairs a post's text, and reduces it to what models and duplicate checks read."""

import html
import re
from collections.abc import Iterable

import ftfy

# Looking at the first character alone skips most places, which more than halves the time.
URL = re.compile(r"(?=[hw<])(?:https?://\S*|\bwww\.\S+|<URL>|\bhttps?:?/?…)", re.IGNORECASE)
USER_NAME = re.compile(r"(?=[@/u])(?<![\w/])(?:@\w+|/?u/[\w-]+)")
RETWEET_PREFIX = re.compile(r"^\s*(?:RT\b\s*(?:@\w+:?|\w+:)\s*)+", re.IGNORECASE)

# Wider than USER_NAME, on which stored duplicate keys depend.
_SHOWN_NAME = re.compile(
    r"(?:https?://)?(?:[\w-]{1,63}\.)?\b(?:(?:twitter|x)\.com|reddit\.com/(?:user|u))/[\w-]+"
    r"|(?<![^\W_])(?:/?u/|/?r/u_)[\w\\-]+|[@＠][\w\\]+|(?<=^RT )\w+(?=:)",
    re.IGNORECASE,
)
_DELETED = {"[deleted]", "[removed]", "[deleted by user]", "[ removed by reddit ]"}
_SPREADSHEET_ERRORS = {"#name?", "#value!", "#ref!", "#error!"}
_NO_TEXT = {""} | _DELETED | _SPREADSHEET_ERRORS
# Only closed escapes: html.unescape alone would turn the "&copy=1" of a link into "©=1".
_ESCAPE = re.compile(r"&(?:amp;)*(#?\w+;)")
# UTF-8 read as cp1252 always holds one of these; other text skips ftfy, which is slow.
_MISDECODED = re.compile("[ÂÃÅâðï][^\x00-\x7f]")
_QUOTED_LINE = re.compile(r"^[ \t]*>.*$", re.MULTILINE)
_NOT_A_LETTER = re.compile(r"[\W\d_]+")
_KEY_LETTERS = 60


def repair(text: str) -> str:
    """The text as its author wrote it, or "" where the post is empty or deleted."""
    if "&" in text:
        text = _ESCAPE.sub(lambda escape: html.unescape("&" + escape[1]), text)
    if not text.isascii() and _MISDECODED.search(text):
        text = ftfy.fix_encoding(text)
    text = text.replace("\r\n", "\n").strip()
    return "" if len(text) < 25 and text.lower() in _NO_TEXT else text


def duplicate_key(text: str) -> str:
    """Equal for a post, its retweets and its copies with other links or mentions."""
    words = USER_NAME.sub("", URL.sub("", RETWEET_PREFIX.sub("", text)))
    return _NOT_A_LETTER.sub("", words.lower())[:_KEY_LETTERS] or text


def is_statement(target: str) -> bool:
    """A column named `target` may hold class numbers instead."""
    return any(map(str.isalpha, target))


def without_hashtags(text: str, hashtags: Iterable[str]) -> str:
    for hashtag in hashtags:
        text = re.sub(rf"#{re.escape(hashtag.lstrip('#'))}\b", "", text, flags=re.IGNORECASE)
    return text


def without_quotes(text: str) -> str:
    """Drops Reddit's quoted lines, which carry someone else's stance, if anything else remains."""
    return _QUOTED_LINE.sub("", text).strip() or text


def model_input(text: str) -> str:
    """What every model reads: links say nothing and cost many tokens."""
    return " ".join(URL.sub("", text).split())


def without_user_names(text: str) -> str:
    return _SHOWN_NAME.sub("@user", text)


def topic_text(text: str) -> str:
    """What entities are looked for in. A user name is never an entity."""
    return model_input(USER_NAME.sub("", RETWEET_PREFIX.sub("", URL.sub("", text))))
