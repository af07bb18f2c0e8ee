"""Remembers each text's result, so that a rebuild computes only what is new."""

import hashlib
import sqlite3
from collections.abc import Callable, Hashable, Sequence
from contextlib import closing
from pathlib import Path
from typing import TypeVar

import orjson

from climate_pipeline.runtime.progress import Progress

Item = TypeVar("Item", bound=Hashable)

# Large enough to sort into well-filled batches, small enough that a kill loses little.
_SAVE_EVERY = 1024


def remembered(
    file: Path | None,
    items: Sequence[Item],
    compute: Callable[[list[Item]], Sequence[bytes]],
    activity: str,
) -> list[bytes]:
    """`compute`'s result for each item, computed once per distinct item and kept in `file`."""
    keys = {item: hashlib.blake2b(orjson.dumps(item), digest_size=16).digest() for item in items}
    with closing(sqlite3.connect(file or ":memory:")) as store:
        store.execute("CREATE TABLE IF NOT EXISTS results (key BLOB PRIMARY KEY, value BLOB)")
        results: dict[Item, bytes] = {}
        for item, key in keys.items():
            if found := store.execute("SELECT value FROM results WHERE key = ?", [key]).fetchone():
                results[item] = found[0]
        new = [item for item in keys if item not in results]
        progress = Progress(activity, len(new))
        for start in range(0, len(new), _SAVE_EVERY):
            part = new[start : start + _SAVE_EVERY]
            results.update(zip(part, compute(part), strict=True))
            with store:
                rows = [(keys[item], results[item]) for item in part]
                store.executemany("INSERT OR REPLACE INTO results VALUES (?, ?)", rows)
            progress.advance(len(part))
    return [results[item] for item in items]
