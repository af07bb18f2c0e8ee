"""Undoes what exports do to a text: escapes, mis-decoded characters and placeholders."""

import html
import re

import ftfy

_DELETED = {"[deleted]", "[removed]", "[deleted by user]", "[ removed by reddit ]"}
_SPREADSHEET_ERRORS = {"#name?", "#value!", "#ref!", "#error!"}
_NO_TEXT = {""} | _DELETED | _SPREADSHEET_ERRORS
# Only closed escapes: html.unescape alone would turn the "&copy=1" of a link into "©=1".
_ESCAPE = re.compile(r"&(?:amp;)*(#?\w+;)")
# UTF-8 read as cp1252 always holds one of these; other text skips ftfy, which is slow.
_MISDECODED = re.compile("[ÂÃÅâðï][^\x00-\x7f]")


def repair(text: str) -> str:
    """The text as its author wrote it, or "" where the post is empty or deleted."""
    if "&" in text:
        text = _ESCAPE.sub(lambda escape: html.unescape("&" + escape[1]), text)
    if not text.isascii() and _MISDECODED.search(text):
        text = ftfy.fix_encoding(text)
    text = text.replace("\r\n", "\n").strip()
    return "" if len(text) < 25 and text.lower() in _NO_TEXT else text
