"""Ids in their usual spellings, and what a link says about a post."""

import hashlib
import re
from typing import NamedTuple

from climate_pipeline.corpus.platforms import PLATFORMS

_FLOAT_ID = re.compile(r"\d(?:[.,]\d+)?e\+\d+", re.IGNORECASE)
# A spreadsheet keeps 15 digits and turns the rest into zeros.
_ZEROED_ID = re.compile(r"\d{15}0+")
# People put a letter or two before a long id, to keep spreadsheets from rounding it.
_LONG_ID = re.compile(r"(\D{0,3})(\d{15,})")
_POST_LINKS = {name: re.compile(platform.post_link) for name, platform in PLATFORMS.items()}


class Link(NamedTuple):
    platform: str | None = None
    id: str | None = None
    thread: str | None = None
    community: str | None = None
    author: str | None = None


def parse_link(value: str) -> Link | None:
    for platform, pattern in _POST_LINKS.items():
        if match := pattern.match(value):
            return Link(platform, **match.groupdict())
    return None


def plain_id(value: str) -> str | None:
    """The id in a cell. A link is never kept as an id, since it may hold a user's name."""
    if "/" not in value:
        return value.lstrip("'").removeprefix('="').removesuffix('"').removesuffix(".0") or None
    if link := parse_link(value):
        return link.id or link.thread
    is_link = "://" in value or value.startswith(("www.", "/"))
    return hashlib.blake2b(value.encode(), digest_size=8).hexdigest() if is_link else value


def spelled_like(parent: str, id: str) -> str:
    """The parent's id with the prefix that the row's own id has."""
    own, other = _LONG_ID.fullmatch(id), _LONG_ID.fullmatch(parent)
    return own[1] + other[2] if own and other else parent


def is_float(id: str) -> bool:
    return bool(_FLOAT_ID.fullmatch(id))


def may_be_rounded(id: str) -> bool:
    return bool(_ZEROED_ID.fullmatch(id) or _FLOAT_ID.fullmatch(id))
