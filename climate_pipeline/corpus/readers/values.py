"""Tells from a sample of a column's values what it can hold."""

import re
from collections.abc import Callable, Sequence

from climate_pipeline.corpus.readers.dates import is_date
from climate_pipeline.corpus.readers.ids import may_be_rounded, parse_link
from climate_pipeline.corpus.readers.labels import MISSING

NO_VALUE = MISSING | {"none"}

_JSON = re.compile(r"""(?:\[\s*)?\{\s*["'][^"']*["']\s*:.*[}\]]|\[\s*\]|\{\s*\}""", re.DOTALL)
_CHECKED_VALUES = 30


def filled(values: Sequence[str]) -> list[str]:
    return [value for value in map(str.strip, values) if value.lower() not in NO_VALUE]


def mostly(test: Callable[[str], object], values: Sequence[str], share: float = 0.8) -> bool:
    """Whether that share of the filled cells passes. An empty column does not."""
    cells = filled(values)
    cells = cells[:: len(cells) // _CHECKED_VALUES + 1]
    return bool(cells) and sum(bool(test(cell)) for cell in cells) >= share * len(cells)


def is_json(value: str) -> bool:
    """Python's way of printing a dictionary counts too."""
    return value.startswith(("{", "[")) and bool(_JSON.fullmatch(value.rstrip()))


def are_texts(values: Sequence[str]) -> bool:
    """Names and dates have fewer words."""
    return mostly(lambda value: len(value.split()) > 3 and not is_date(value), values, share=0.5)


def identifies(keys: Sequence[str], texts: Sequence[str]) -> bool:
    """False if the keys repeat with different texts. A few edited posts do not count."""
    rows = {
        (key, text)
        for key, text in zip(keys, texts, strict=True)
        if filled([key]) and not may_be_rounded(key.strip())
    }
    return len({key for key, _ in rows}) > 0.8 * len(rows) or not rows


def are_post_links(values: Sequence[str]) -> bool:
    """Links that posts merely share are in few rows, or lead to other sites."""
    return len(filled(values)) >= 0.8 * len(values) and mostly(parse_link, values)


def are_ids_like(values: Sequence[str], ids: Sequence[str]) -> bool:
    """A column such as `reply_to` may hold user names instead, which must not be stored."""
    return not set(filled(values)).isdisjoint(filled(ids)) or mostly(
        lambda value: parse_link(value) or re.fullmatch(r"\D{0,3}[\d.,e+E]{7,}|t[13]_\w+", value),
        values,
    )
