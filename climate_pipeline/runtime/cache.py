"""Remembers each text's result, so that a rebuild computes only what is new."""

import hashlib
import sqlite3
from collections.abc import Callable, Hashable, Sequence
from contextlib import closing
from itertools import chain
from pathlib import Path

import orjson

from climate_pipeline.runtime.progress import Progress, log

# Large enough to sort into well-filled batches, small enough that a kill loses little.
_SAVE_EVERY = 1024
_READ_AT_ONCE = 512
_PAGE_BYTES = 4096


class Store:
    """Results by key, in SQLite files. Without a file it keeps nothing."""

    def __init__(self) -> None:
        self.added = 0

    def count(self) -> int:
        """How many results it was given."""
        return self.added

    def get(self, file: Path | None, keys: list[bytes]) -> dict[bytes, bytes]:
        def look_up(database: sqlite3.Connection) -> dict[bytes, bytes]:
            parts = (
                keys[start : start + _READ_AT_ONCE] for start in range(0, len(keys), _READ_AT_ONCE)
            )
            select = "SELECT * FROM results WHERE key IN ({})"
            found = (
                database.execute(select.format(",".join("?" * len(part))), part) for part in parts
            )
            return dict(chain.from_iterable(found))

        return _use(file, look_up) if file else {}

    def put(self, file: Path | None, results: dict[bytes, bytes]) -> None:
        if file:
            insert = "INSERT OR REPLACE INTO results VALUES (?, ?)"
            _use(file, lambda database: database.executemany(insert, results.items()))
        self.added += len(results)


def remembered[Item: Hashable](
    store: Store,
    file: Path | None,
    items: Sequence[Item],
    compute: Callable[[list[Item]], Sequence[bytes]],
    activity: str,
) -> list[bytes]:
    """`compute`'s result for each item, computed once per distinct item and kept in `file`."""
    if not items:
        return []
    keys = {item: hashlib.blake2b(orjson.dumps(item), digest_size=16).digest() for item in items}
    results = store.get(file, list(keys.values()))
    new = [item for item, key in keys.items() if key not in results]
    progress = Progress(activity, len(new))
    for start in range(0, len(new), _SAVE_EVERY):
        part = new[start : start + _SAVE_EVERY]
        with progress.part(len(part)):
            computed = {keys[item]: value for item, value in zip(part, compute(part), strict=True)}
        store.put(file, computed)
        results |= computed
    return [results[keys[item]] for item in items]


def _use[Result](file: Path, work: Callable[[sqlite3.Connection], Result]) -> Result:
    """A damaged file is started afresh, since all that it held can be computed again."""
    file.parent.mkdir(parents=True, exist_ok=True)
    # SQLite would read the missing end of its last page as zeros.
    if not (file.exists() and file.stat().st_size % _PAGE_BYTES):
        try:
            return _in_transaction(file, work)
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise
    log.info(f"Rebuilding the damaged cache {file.name}")
    file.unlink(missing_ok=True)
    return _in_transaction(file, work)


def _in_transaction[Result](file: Path, work: Callable[[sqlite3.Connection], Result]) -> Result:
    with closing(sqlite3.connect(file)) as database, database:
        database.execute("CREATE TABLE IF NOT EXISTS results (key BLOB PRIMARY KEY, value BLOB)")
        # One transaction, or each look-up would take the file's lock anew.
        database.execute("BEGIN")
        return work(database)
