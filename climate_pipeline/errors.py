"""The error that users are meant to read."""

import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class PipelineError(Exception):
    """Something that the user can put right. Commands print its message without a traceback."""


# A full or locked disk is the user's to put right too.
USER_ERRORS = (PipelineError, OSError, sqlite3.OperationalError)


def is_full_disk(error: BaseException) -> bool:
    """Python, Arrow, DuckDB and SQLite each raise their own error for it."""
    words = "No space left on device|Disk quota exceeded|not enough space on the disk|disk is full"
    return not isinstance(error, PipelineError) and bool(re.search(words, str(error)))


def plain_message(error: BaseException) -> str:
    if is_full_disk(error):
        return "The disk is full. Free some space and run again: finished work is kept."
    return str(error)


def suggestion(word: str, choices: Iterable[str]) -> str:
    choices = list(choices)
    nearest = get_close_matches(word, choices, n=1)
    return f"Did you mean '{nearest[0]}'?" if nearest else f"Choose from: {', '.join(choices)}."


@contextmanager
def needing_extra(name: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise PipelineError(
            f"{error.name} is not installed. In the clone, run: "
            f"pip install --constraint constraints.txt '.[{name}]'"
        ) from error
