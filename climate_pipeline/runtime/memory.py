"""Hands freed memory back to the system.

Batches of ever-changing sizes fragment glibc's heap. Left alone, a long training on a CPU grows
by gigabytes that it does not use.
"""

import ctypes
import platform
import time

_SECONDS_BETWEEN_RELEASES = 10
_last_release = time.monotonic()


def release_freed_memory() -> None:
    global _last_release
    if time.monotonic() - _last_release > _SECONDS_BETWEEN_RELEASES:
        if platform.libc_ver()[0] == "glibc":
            ctypes.CDLL(None).malloc_trim(0)
        _last_release = time.monotonic()
