"""Patterns that were reshaped for speed find what their plain forms find."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st

from climate_pipeline.corpus.platforms import PLATFORMS
from climate_pipeline.corpus.privacy import without_user_names
from climate_pipeline.corpus.text import URL

PIECES = """http HTTPS :// :/ … www. Www. <URL> <url> @ ＠ / : . - _ u/ r/u_ RT nina é x.com/ old.
reddit.com/user/ youtube.com/c/ bsky.app/profile/ .bsky.social did:plc:""".split()  # noqa: SIM905
texts = st.lists(st.sampled_from([*PIECES, " ", "RT "]), max_size=8).map("".join)


@given(texts)
@settings(max_examples=500)
def test_links_are_those_on_which_stored_duplicate_keys_depend(text):
    plain = r"(?i)https?://\S*|\bwww\.\S+|<URL>|\bhttps?:?/?…"
    assert URL.findall(text) == re.findall(plain, text)


@given(texts)
@settings(max_examples=500)
def test_every_platforms_user_names_are_masked(text):
    plain = "|".join(platform.user_names for platform in PLATFORMS.values())
    assert without_user_names(text) == re.sub(plain, "@user", text, flags=re.IGNORECASE)
