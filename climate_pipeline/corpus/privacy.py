"""Keeps user names out of what is stored, shown or sent."""

import hashlib
import re

from climate_pipeline.corpus.platforms import PLATFORMS

# Wider than USER_NAME, on which stored duplicate keys depend.
_SHOWN_NAME = re.compile(
    "|".join(platform.user_names for platform in PLATFORMS.values()), re.IGNORECASE
)


def without_user_names(text: str) -> str:
    return _SHOWN_NAME.sub("@user", text)


def plain_name(name: str) -> str:
    """`/u/Name`, `@name` and `name` are one account."""
    return name.lower().lstrip("@/").removeprefix("u/")


def pseudonym(name: str, secret: bytes) -> str:
    return hashlib.blake2b(plain_name(name).encode(), key=secret, digest_size=8).hexdigest()
