"""Progress goes to one logger, which the terminal and the Dagster log both follow."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import timedelta

log = logging.getLogger("climate_pipeline")
log.setLevel(logging.INFO)
log.addHandler(logging.NullHandler())
log.propagate = False

_SECONDS_BETWEEN_REPORTS = 5
_report_share: ContextVar[Callable[[float], None] | None] = ContextVar("share", default=None)


class Progress:
    """Inside a `part` of another, it moves that one on, so the time left is the whole task's."""

    def __init__(self, activity: str, total: float) -> None:
        self.activity, self.total, self.done = activity, total, 0.0
        self.started = self.reported = time.monotonic()
        self.report_share = _report_share.get()

    def advance(self, amount: float) -> None:
        self.done += amount
        self._report(self.done)

    def track[Batch: Sized](self, batches: Iterable[Batch]) -> Iterator[Batch]:
        for batch in batches:
            yield batch
            self.advance(len(batch))

    @contextmanager
    def part(self, amount: float) -> Iterator[None]:
        outside = _report_share.set(lambda share: self._report(self.done + share * amount))
        try:
            yield
        finally:
            _report_share.reset(outside)
        self.advance(amount)

    def _report(self, done: float) -> None:
        if not 0 < done < self.total:
            return
        if self.report_share:
            self.report_share(done / self.total)
        elif (now := time.monotonic()) - self.reported >= _SECONDS_BETWEEN_REPORTS:
            self.reported = now
            left = timedelta(seconds=round((now - self.started) * (self.total / done - 1)))
            log.info(f"{self.activity}: {done:,.0f} of {self.total:,.0f}, {left} left")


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
