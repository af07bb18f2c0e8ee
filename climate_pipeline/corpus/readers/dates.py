"""Dates in their usual spellings, as milliseconds since 1970. Without a zone they are UTC."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, date, datetime
from functools import cache

from dateutil import parser

from climate_pipeline.corpus.readers.post import Unreadable
from climate_pipeline.errors import PipelineError

_IN_DIGITS = re.compile(r"(?<![\d:./-])(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d)")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
# Seconds or milliseconds from 2004 to 2033.
_UNIX_TIME = re.compile(r"1[1-9]\d{8}(?:\d{3})?(?:\.\d+)?")
_SPREADSHEET_DAYS_BEFORE_1970 = 25569
_NO_DATE = datetime(1, 1, 1)
_FIRST_YEAR_OF_POSTS = 2005
# IST is missing on purpose: India, Ireland and Israel all use it.
_ZONES = {
    name: round(hours * 3600)
    for hours, names in {
        -10: "HST", -9: "AKST", -8: "PST AKDT", -7: "MST PDT", -6: "CST MDT", -5: "EST CDT",
        -4: "EDT", -3: "ADT BRT ART", 0: "WET", 1: "BST CET WEST WAT MEZ",
        2: "CEST EET SAST CAT MESZ", 3: "EEST MSK EAT", 5: "PKT", 7: "WIB ICT",
        8: "AWST HKT SGT PHT", 9: "JST KST", 9.5: "ACST", 10: "AEST", 10.5: "ACDT", 11: "AEDT",
        12: "NZST", 13: "NZDT",
    }.items()
    for name in names.split()
}  # fmt: skip


class DateReader:
    """Reads one file's dates. Its other dates settle what 01/02/2020 means."""

    def __init__(self, file: str, order: str | None, dates: Callable[[], Iterable[str]]) -> None:
        self.file = file
        self.orders = cache(lambda: [order] if order else _possible_orders(dates()))

    def read(self, value: str | None, line: int) -> int | None:
        if value is None or not _IN_DIGITS.search(value):
            return parse_time(value)
        if len(orders := self.orders()) != 1:
            doubt = f"could be {' or '.join(orders)}" if orders else "mix two orders"
            choices = " or ".join(f'"{order}"' for order in orders or ["day-first", "month-first"])
            raise PipelineError(
                f"{self.file}, row {line}: dates such as '{value}' {doubt}. "
                f"Set date_order = {choices} under [files] in study.toml."
            )
        return parse_time(value, orders[0])


def parse_time(value: str | float | None, order: str = "month-first") -> int | None:
    if value is None:
        return None
    try:
        if not isinstance(value, str):
            return _from_number(value)
        if _NUMBER.fullmatch(value):
            return _from_number(float(value.replace(",", ".")))
        return _milliseconds(_from_words(value, order))
    except ValueError, OverflowError, KeyError:
        raise Unreadable(f"'{str(value)[:60]}' is not a date") from None


def is_date(value: str, strictly: bool = False) -> bool:
    """`strictly` is for a column whose name says nothing: a year or a count is then no date."""
    if len(value) > 70:
        return False
    if strictly and _NUMBER.fullmatch(value):
        return bool(_UNIX_TIME.fullmatch(value))
    if strictly and not (_IN_DIGITS.search(value) or re.search(r"\b20\d\d\b", value)):
        return False
    with suppress(Unreadable):
        return parse_time(value) is not None
    return False


def _possible_orders(values: Iterable[str]) -> list[str]:
    """The orders that fit all of a file's dates; only one, if they all read the same."""
    dates = {
        (int(match[1]), int(match[3]), match[4], len(match[1]) == 2)
        for match in filter(None, map(_IN_DIGITS.search, values))
    }
    years = range(_FIRST_YEAR_OF_POSTS % 100, date.today().year % 100 + 2)
    year_first = all(
        is_padded and first in years and second <= 12 and len(last) == 2 and 1 <= int(last) <= 31
        for first, second, last, is_padded in dates
    )
    if year_first and any(int(last) not in years for _, _, last, _ in dates):
        return ["year-first"]
    fits = {
        "day-first": not any(first <= 12 < second for first, second, *_ in dates),
        "month-first": not any(second <= 12 < first for first, second, *_ in dates)
        and any(first != second for first, second, *_ in dates),
        "year-first": year_first,
    }
    return [order for order in fits if fits[order]]


def _from_number(number: float) -> int:
    if 1e8 <= number < 4e9:
        return round(number * 1000)
    for per_second in (1e3, 1e6, 1e9):
        if 1e8 <= number / per_second < 4e9:
            return round(number * 1000 / per_second)
    if 20_000 < number < 80_000:
        return round((number - _SPREADSHEET_DAYS_BEFORE_1970) * 86_400) * 1000
    digits = str(int(number))
    layout = {4: "%Y", 8: "%Y%m%d", 14: "%Y%m%d%H%M%S"}.get(len(digits), "no date")
    return _milliseconds(datetime.strptime(digits, layout))


def _from_words(value: str, order: str) -> datetime:
    with suppress(ValueError):
        return datetime.fromisoformat(value)
    with suppress(ValueError):
        return datetime.strptime(value, "%a %b %d %H:%M:%S %z %Y")
    # dateutil reads "GMT+2" the POSIX way, as two hours west.
    value = re.sub(r"(?:GMT|UTC)(?=[+-]\d)", "", value).replace("·", " ")
    order = order if _IN_DIGITS.search(value) else ""
    day_first, year_first = order == "day-first", order == "year-first"
    return parser.parse(
        value, default=_NO_DATE, dayfirst=day_first, yearfirst=year_first, tzinfos=_zone
    )


def _zone(name: str | None, offset: int | None) -> int | None:
    return offset if offset is not None or name is None else _ZONES[name]


def _milliseconds(moment: datetime) -> int:
    if not 1970 <= moment.year < 2100:
        raise ValueError(moment)
    return round((moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp() * 1000)
