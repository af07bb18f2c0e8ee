"""When memory is tidied: Python's garbage rarely, and glibc's heap every few seconds."""

import ctypes
import gc
import platform
import time

_SECONDS_BETWEEN_RELEASES = 10
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_LARGEST_REUSED_BLOCK, _MOST_KEPT = 32 * 2**20, 256 * 2**20

_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_last_release = time.monotonic()


def collect_garbage_rarely() -> None:
    """Importing torch makes so many objects that collecting garbage among them takes seconds."""
    gc.set_threshold(100_000)


def reuse_freed_memory() -> None:
    """glibc would return each batch's memory to the system, and be slow to get it for the next."""
    if _glibc:
        _glibc.mallopt(_M_MMAP_THRESHOLD, _LARGEST_REUSED_BLOCK)
        _glibc.mallopt(_M_TRIM_THRESHOLD, _MOST_KEPT)


def release_freed_memory() -> None:
    """Batches of ever-changing sizes fragment the heap, which would grow by unused gigabytes."""
    global _last_release
    if _glibc and time.monotonic() - _last_release > _SECONDS_BETWEEN_RELEASES:
        _glibc.malloc_trim(0)
        _last_release = time.monotonic()
