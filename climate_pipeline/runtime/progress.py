"""Progress goes to one logger, which the terminal and the Dagster log both follow."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

log = logging.getLogger("climate_pipeline")
log.setLevel(logging.INFO)
log.addHandler(logging.NullHandler())
log.propagate = False

_SECONDS_BETWEEN_REPORTS = 5


class Progress:
    def __init__(self, activity: str, total: int | None = None) -> None:
        self.activity, self.total, self.done = activity, total, 0
        self.started = self.reported = time.monotonic()

    def advance(self, amount: int) -> None:
        self.done += amount
        now = time.monotonic()
        if now - self.reported < _SECONDS_BETWEEN_REPORTS or self.done in (0, self.total):
            return
        self.reported = now
        if self.total:
            left = timedelta(seconds=round((now - self.started) * (self.total / self.done - 1)))
            log.info(f"{self.activity}: {self.done:,} of {self.total:,}, {left} left")
        else:
            log.info(f"{self.activity}: {self.done:,}")


@contextmanager
def following(receive: Callable[[str], object]) -> Iterator[None]:
    """Passes each message of the block to `receive`."""

    class Forward(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            receive(record.getMessage())

    handler = Forward()
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)
