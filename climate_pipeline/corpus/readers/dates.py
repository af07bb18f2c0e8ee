"""Dates in their usual spellings, as milliseconds since 1970. Without a zone they are UTC."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime

from dateutil import parser

from climate_pipeline.corpus.readers.post import Unreadable

_DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d\d?)([./-]) ?(\d\d?)\2 ?(?:\d{4}|\d\d)(?!\d)")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_SPREADSHEET_DAYS_BEFORE_1970 = 25569
_NO_DATE = datetime(1, 1, 1)
_ZONES = {
    name: hours * 3600
    for name, hours in {
        "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
        "BST": 1, "CET": 1, "CEST": 2,
    }.items()
}  # fmt: skip


def parse_time(value: str | float | None, day_first: bool = False) -> int | None:
    if value is None:
        return None
    try:
        if not isinstance(value, str):
            return _from_number(value)
        if _NUMBER.fullmatch(value):
            return _from_number(float(value.replace(",", ".")))
        return _milliseconds(_from_words(value, day_first))
    except (ValueError, OverflowError, KeyError):
        raise Unreadable(f"'{str(value)[:60]}' is not a date") from None


def needs_order(value: str) -> bool:
    """Whether the date starts with a day and a month in digits, in one order or the other."""
    return bool(_DAY_AND_MONTH.search(value))


def possible_orders(values: Iterable[str]) -> set[bool]:
    """The values of `day_first` that fit all of a file's dates; one, if they read the same."""
    orders, differ = {True, False}, False
    for match in filter(None, map(_DAY_AND_MONTH.search, values)):
        first, second = int(match[1]), int(match[3])
        differ |= first != second
        if (first > 12) != (second > 12):
            orders.discard(second > 12)
    return orders if differ else {True}


def _from_number(number: float) -> int:
    for per_second in (1, 1e3, 1e6, 1e9):
        if 1e8 <= number / per_second < 4e9:
            return round(number * 1000 / per_second)
    if 20_000 < number < 80_000:
        return round((number - _SPREADSHEET_DAYS_BEFORE_1970) * 86_400) * 1000
    digits = str(int(number))
    layout = {4: "%Y", 8: "%Y%m%d", 14: "%Y%m%d%H%M%S"}.get(len(digits), "no date")
    return _milliseconds(datetime.strptime(digits, layout))


def _from_words(value: str, day_first: bool) -> datetime:
    with suppress(ValueError):
        return datetime.fromisoformat(value)
    with suppress(ValueError):
        return datetime.strptime(value, "%a %b %d %H:%M:%S %z %Y")
    # dateutil reads "GMT+2" the POSIX way, as two hours west.
    value = re.sub(r"(?:GMT|UTC)(?=[+-]\d)", "", value)
    day_first = day_first and needs_order(value)
    return parser.parse(value, default=_NO_DATE, dayfirst=day_first, tzinfos=_zone)


def _zone(name: str | None, offset: int | None) -> int | None:
    return offset if offset is not None or name is None else _ZONES[name]


def _milliseconds(moment: datetime) -> int:
    if not 1970 <= moment.year < 2100:
        raise ValueError(moment)
    return round((moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp() * 1000)
