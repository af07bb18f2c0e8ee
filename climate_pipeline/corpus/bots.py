"""Tells bots and moderators' notices from people."""

import re
from collections.abc import Iterable
from functools import lru_cache

from climate_pipeline.corpus.privacy import plain_name
from climate_pipeline.corpus.readers.post import Post

_KNOWN_BOTS = {
    "automoderator", "amputatorbot", "autotldr", "remindmebot", "savevideo", "sneakpeekbot",
    "totesmessenger", "wikisummarizerbot", "wikitextbot",
}  # fmt: skip
# A bot's signature starts a line or is set in italics, brackets or small print. That tells it
# from a quotation of one, and from a person's "So I'm a bot now?".
_SIGNATURE = re.compile(
    r"^(?!\s*(?:>|&gt;))(?:.*?[*^(_]\s*|\W*(?:(?:hi|hello|beep|boop|bleep|bloop)\W+)*)"
    r"I(?:['’]m|[ ^]+am)[ ^]+(?:just[ ^]+)?a[ ^]+bot(?:[.,!*)|]| \^| [-|]| and this action|$)",
    re.IGNORECASE | re.MULTILINE,
)


class Bots:
    def __init__(self, listed: Iterable[str]) -> None:
        names = _KNOWN_BOTS | set(map(plain_name, listed))

        @lru_cache(2**16)
        def is_bot(name: str | None) -> bool:
            return name is not None and (plain_name(name) in names or name.endswith("-ModTeam"))

        self.is_bot = is_bot

    def wrote(self, post: Post) -> bool:
        text = post.text or ""
        return (
            post.is_notice
            or self.is_bot(post.author)
            or self.is_bot(post.handle)
            or (("a bot" in text or "^bot" in text) and bool(_SIGNATURE.search(text)))
        )
