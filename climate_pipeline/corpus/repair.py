"""Undoes what exports do to a text: escapes, mis-decoded characters and placeholders."""

import html
import re

import ftfy

_NO_TEXT = re.compile(
    r"\[ ?(?:deleted|removed|unavailable) ?\]"
    r"|\[ ?(?:deleted|removed) by [^\]\n]{1,100}(?:\]\([^)]*\)\.)? ?\]"
    r"|#(?:name\?|value!|ref!|error!)",  # What a spreadsheet makes of a text that starts with =.
    re.IGNORECASE,
)
# The tool Redact overwrites its users' posts with random words and this link.
_OVERWRITTEN = ("[Redact](https://redact.dev)", "[Redact](https://redact.dev/home)")
# Only closed escapes: html.unescape alone would turn the "&copy=1" of a link into "©=1".
_ESCAPE = re.compile(r"&(?:amp;)*(#?\w+;)")
# UTF-8 read as cp1252 always holds one of these; other text skips ftfy, which is slow.
_MISDECODED = re.compile("[ÂÃÅâðï][^\x00-\x7f]")
_TAG = re.compile(r"</?(?:a|b|i|s|del)(?: [^<>]*)?>")


def without_markup(displayed: str) -> str:
    """YouTube's `textDisplay` is HTML, unless plain text was asked for."""
    return _TAG.sub("", re.sub(r"<br ?/?>", "\n", displayed))


def repair(text: str) -> str:
    """The text as its author wrote it, or "" where the post is empty or deleted."""
    if "&" in text:
        text = _ESCAPE.sub(lambda escape: html.unescape("&" + escape[1]), text)
    if not text.isascii() and _MISDECODED.search(text):
        text = ftfy.fix_encoding(text)
    text = text.replace("\r\n", "\n").strip()
    is_placeholder = text.startswith(("[", "#")) and _NO_TEXT.fullmatch(text)
    return "" if is_placeholder or text.rstrip("*").endswith(_OVERWRITTEN) else text
