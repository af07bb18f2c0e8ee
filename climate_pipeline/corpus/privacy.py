"""Keeps user names out of what is stored, shown or sent."""

import hashlib
import re

from climate_pipeline.corpus.platforms import PLATFORMS

_NAMES = "|".join(platform.user_names for platform in PLATFORMS.values())
# Wider than USER_NAME, on which stored duplicate keys depend. Every name starts with a sign, or
# with a word that one follows. Looking for that first makes the search ten times as fast.
_SHOWN_NAME = re.compile(rf"(?=[\w-]{{0,63}}+[@＠/:.])(?:{_NAMES})", re.IGNORECASE)


def without_user_names(text: str) -> str:
    return _SHOWN_NAME.sub("@user", text)


def plain_name(name: str) -> str:
    """`/u/Name`, `@name` and `name` are one account."""
    return name.lower().lstrip("@/").removeprefix("u/")


def pseudonym(name: str, secret: bytes) -> str:
    return hashlib.blake2b(plain_name(name).encode(), key=secret, digest_size=8).hexdigest()
