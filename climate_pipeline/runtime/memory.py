"""When memory is tidied: Python's garbage less often than by default, and glibc's heap more."""

import ctypes
import gc
import platform
import time

_SECONDS_BETWEEN_RELEASES = 10
_last_release = time.monotonic()


def collect_garbage_rarely() -> None:
    """Importing torch makes so many objects that collecting garbage among them takes seconds."""
    gc.set_threshold(100_000)


def release_freed_memory() -> None:
    """Batches of ever-changing sizes fragment the heap, which would grow by unused gigabytes."""
    global _last_release
    if time.monotonic() - _last_release > _SECONDS_BETWEEN_RELEASES:
        if platform.libc_ver()[0] == "glibc":
            ctypes.CDLL(None).malloc_trim(0)
        _last_release = time.monotonic()
