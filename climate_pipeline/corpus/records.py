"""Turns rows as read into stored records: repaired, pseudonymous, keyed, and all accounted for."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime, time, timedelta
from itertools import islice
from typing import Any

import orjson
import pyarrow as pa

from climate_pipeline.corpus.language import language_code
from climate_pipeline.corpus.privacy import pseudonym
from climate_pipeline.corpus.readers.post import Post, Row
from climate_pipeline.corpus.readers.reddit import bare_id
from climate_pipeline.corpus.readers.table import may_be_rounded
from climate_pipeline.corpus.repair import repair
from climate_pipeline.corpus.schemas import RECORDS
from climate_pipeline.corpus.text import RETWEET_PREFIX
from climate_pipeline.settings import Filters

# Few enough that the garbage collector never has many records to walk through.
_BATCH_ROWS = 512
_NOT_ONE_PERSON = {"[deleted]", "[removed]"}

_RECORD = pa.struct(RECORDS)

_LABEL_FIELDS = ("platform", "labels", "target", "votes", "provenance")

# In the order of RECORDS. Arrow takes tuples three times as fast as dictionaries.
Record = tuple[Any, ...]


class PostFilter:
    def __init__(self, filters: Filters) -> None:
        self.subreddits = {name.lower().rpartition("/")[2] for name in filters.subreddits}
        words = "|".join(map(re.escape, filters.keywords))
        self.keywords = re.compile(rf"(?<!\w)(?:{words})", re.IGNORECASE) if words else None
        self.start = _midnight(filters.since or date(1970, 1, 1))
        self.end = _midnight((filters.until or date(2100, 1, 1)) + timedelta(days=1))

    def keeps(self, post: Post) -> bool:
        """A post is not left out for a subreddit or a date that its file does not give."""
        if self.subreddits and post.community and post.community.lower() not in self.subreddits:
            return False
        if post.time is not None and not self.start <= post.time < self.end:
            return False
        if not self.keywords or post.text is None or self.keywords.search(post.text):
            return True
        return bool(post.parent and self.keywords.search(post.parent.text or ""))


class Recorder:
    """Records one file."""

    def __init__(self, corpus: str, secret: bytes, filters: Filters) -> None:
        self.corpus, self.secret, self.filter = corpus, secret, PostFilter(filters)
        self.repeats: Counter[str] = Counter()

    def batches(self, rows: Iterable[Row]) -> Iterator[pa.RecordBatch]:
        remaining = iter(rows)
        counted: Counter[tuple[str, str]] = Counter()
        while batch := list(islice(remaining, _BATCH_ROWS)):
            yield _as_batch(list(self._records(batch, counted)))
        yield _as_batch([self._note(*key, rows=count) for key, count in counted.items()])

    def _records(self, rows: list[Row], counted: Counter[tuple[str, str]]) -> Iterator[Record]:
        """Rows that leave nothing to store are only counted."""
        for row in rows:
            post = row.post
            if post is None:
                yield self._note(row.file, "rejected", line=row.line, reason=row.problem)
            elif post.is_audit:
                cells = orjson.dumps(post.extra).decode()
                fields = {task: label for task, _, label in post.labels} | _labels(post)
                yield self._note(
                    row.file, "audit", line=row.line, id=post.id, extra=cells, **fields
                )
            elif not self.filter.keeps(post):
                counted[row.file, "filtered"] += 1
            elif post.text is None and post.labels:
                yield self._note(
                    row.file, "label", line=row.line, id=post.ref and post.id, **_labels(post)
                )
            elif text := repair(post.text or ""):
                parent_uid = None
                if post.parent and (parent_text := repair(post.parent.text or "")):
                    yield (parent := self._record(row, post.parent, parent_text, None, rows=0))
                    # A parent from `includes` yields to the same post if that was collected too.
                    parent_uid = None if post.parent.is_context else parent[0]
                yield self._record(row, post, text, parent_uid, rows=1)
            else:
                counted[row.file, "deleted"] += 1

    def _note(self, file: str, status: str, rows: int = 1, **fields: Any) -> Record:
        fields |= {"file": file, "corpus": self.corpus, "status": status, "rows": rows}
        return tuple(map(fields.get, RECORDS.names))

    def _record(self, row: Row, post: Post, text: str, parent_uid: str | None, rows: int) -> Record:
        return (
            self._uid(post, text, parent_uid, is_own_row=bool(rows)),
            post.id,
            post.platform,
            self.corpus,
            post.community,
            text,
            self._pseudonym(post.author),
            post.time,
            post.language and language_code(post.language),
            post.thread,
            post.parent_ref and bare_id(post.parent_ref),
            post.is_retweet or bool(RETWEET_PREFIX.match(text)),
            post.thread_title,
            row.file,
            row.line,
            post.extra and orjson.dumps(post.extra).decode(),
            "context" if post.is_context else "post",
            rows,
            None,  # a reason for rejection
            post.ref,
            post.native,
            post.parent_ref,
            parent_uid,
            post.labels,
            post.target,
            post.votes,
            post.provenance,
            post.official_split,
            None,
            None,
        )

    def _uid(self, post: Post, text: str, parent_uid: str | None, is_own_row: bool) -> str:
        """Depends on the post alone, never on its file, so it survives renaming and sorting."""
        # The text counts too, as two tables may both number their rows from 1.
        identity = f"{self.corpus}\0{post.platform}\0{post.ref}\0{text}"
        if post.native or (post.ref and not may_be_rounded(post.ref)):
            return _digest(identity)
        uid = _digest(f"{identity}\0{post.author}\0{post.time}\0{post.thread}\0{parent_uid}")
        if not is_own_row:
            return uid
        # Without ids, equal rows in one file are equal posts, such as retweets, not one post.
        self.repeats[uid] += 1
        return uid if self.repeats[uid] == 1 else _digest(f"{uid}{self.repeats[uid]}")

    def _pseudonym(self, author: str | None) -> str | None:
        if not author or author in _NOT_ONE_PERSON:
            return None
        return pseudonym(author, self.secret)


def _labels(post: Post) -> dict[str, Any]:
    return {field: getattr(post, field) for field in _LABEL_FIELDS}


def _digest(identity: str) -> str:
    return hashlib.blake2b(identity.encode(), digest_size=10).hexdigest()


def _as_batch(records: list[Record]) -> pa.RecordBatch:
    return pa.RecordBatch.from_struct_array(pa.array(records, _RECORD))


def _midnight(day: date) -> float:
    return datetime.combine(day, time(), UTC).timestamp() * 1000
