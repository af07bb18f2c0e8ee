"""Turns rows as read into stored records: repaired, pseudonymous, keyed, and all accounted for."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from operator import attrgetter
from typing import Any

import orjson
import pyarrow as pa

from climate_pipeline.corpus.bots import Bots
from climate_pipeline.corpus.filters import PostFilter
from climate_pipeline.corpus.language import language_code, language_codes
from climate_pipeline.corpus.privacy import pseudonym, without_user_names
from climate_pipeline.corpus.readers.ids import may_be_rounded
from climate_pipeline.corpus.readers.post import FileReading, Post, Row
from climate_pipeline.corpus.readers.reddit import bare_id
from climate_pipeline.corpus.repair import repair
from climate_pipeline.corpus.schemas import RECORDS
from climate_pipeline.corpus.text import RETWEET_PREFIX
from climate_pipeline.schemas import OWN_CORPUS
from climate_pipeline.settings import Filters

# Few enough that the garbage collector never has many records to walk through.
_BATCH_ROWS = 512
_NOT_ONE_PERSON = {"[deleted]", "[removed]", "[unavailable]"}
_BY_USER_ON = re.compile(r"^/?u/\S+ on ")

# The columns of RECORDS that are a post's fields of the same name, unchanged.
_COPIED = (
    "id", "platform", "time", "thread", "ref", "native", "parent_ref", "original_ref",
    "earlier_refs", "labels", "target", "votes", "provenance", "official_split",
)  # fmt: skip
_LABEL_FIELDS = ("platform", "labels", "target", "votes", "provenance")

Note = dict[str, Any]
"""A record of something other than a post."""


@dataclass(slots=True)
class _Kept:
    """A post that will be stored."""

    row: Row
    post: Post
    text: str
    uid: str
    parent_uid: str | None
    is_own_row: bool


class Recorder:
    """Records one file. A public corpus is kept as published, with its bots and any language."""

    def __init__(
        self, corpus: str, secret: bytes, filters: Filters, bots: Iterable[str] = ()
    ) -> None:
        self.corpus, self.is_own = corpus, corpus == OWN_CORPUS
        self.filter, self.bots = PostFilter(filters), Bots(bots)
        self.pseudonym = lru_cache(2**16)(
            lambda name: None if not name or name in _NOT_ONE_PERSON else pseudonym(name, secret)
        )
        self.repeats: Counter[str] = Counter()
        self.left_out: Counter[tuple[str, str]] = Counter()

    def batches(
        self, rows: Iterable[Row], readings: Sequence[FileReading] = ()
    ) -> Iterator[pa.RecordBatch]:
        """`readings` is looked at last, as the reader fills it while it goes."""
        remaining = iter(rows)
        while batch := list(islice(remaining, _BATCH_ROWS)):
            kept, notes = self._sorted(batch)
            yield self._post_records(kept)
            if notes:
                yield _note_records(notes)
        yield _note_records([
            *(self._note(*key, rows=count) for key, count in self.left_out.items()),
            *(
                self._note(reading.file, "reading", rows=0, extra=_as_json(reading.summary()))
                for reading in readings
            ),
        ])  # fmt: skip

    def _sorted(self, rows: list[Row]) -> tuple[list[_Kept], list[Note]]:
        """The posts to store, and notes on other rows. Rows that are left out are only counted."""
        kept: list[_Kept] = []
        notes = []
        for row in rows:
            post = row.post
            if post is None:
                notes.append(self._note(row.file, "rejected", line=row.line, reason=row.problem))
            elif post.is_audit:
                cells = _as_json(post.extra)
                notes.append(self._note(row.file, "audit", line=row.line, id=post.id, extra=cells))
            elif not self.filter.keeps(post):
                self.left_out[row.file, "filtered"] += not post.is_context
            elif post.text is None and post.labels:
                fields = {name: getattr(post, name) for name in _LABEL_FIELDS}
                id = post.ref and post.id
                notes.append(self._note(row.file, "label", line=row.line, id=id, **fields))
            elif not (text := repair(post.text or "")):
                self.left_out[row.file, "deleted"] += not post.is_context
            elif self.is_own and self.bots.wrote(post):
                self.left_out[row.file, "bot"] += not post.is_context
            else:
                parent_uid = None
                if post.parent and (parent := self._parent(row, post.parent)):
                    kept.append(parent)
                    # A parent that came as context yields to the same post if that was collected.
                    parent_uid = None if post.parent.is_context else parent.uid
                uid = self._uid(post, text, parent_uid, not post.is_context)
                kept.append(_Kept(row, post, text, uid, parent_uid, not post.is_context))
        return kept, notes

    def _parent(self, row: Row, parent: Post) -> _Kept | None:
        if not (text := repair(parent.text or "")) or (self.is_own and self.bots.wrote(parent)):
            return None
        return _Kept(row, parent, text, self._uid(parent, text, None, False), None, False)

    def _note(self, file: str, status: str, rows: int = 1, **fields: Any) -> Note:
        return {"file": file, "corpus": self.corpus, "status": status, "rows": rows, **fields}

    def _post_records(self, kept: list[_Kept]) -> pa.RecordBatch:
        """Column by column, which Arrow takes faster than row by row."""
        posts = [one.post for one in kept]
        texts = pa.array([one.text for one in kept], pa.string())
        marks = [post.language for post in posts]
        columns = {name: list(map(attrgetter(name), posts)) for name in _COPIED} | {
            "uid": [one.uid for one in kept],
            "corpus": pa.repeat(self.corpus, len(kept)),
            "community": [post.community and self._community(post.community) for post in posts],
            "text": texts,
            "author": [self.pseudonym(post.author) for post in posts],
            "handle": [self.pseudonym(post.handle) for post in posts],
            "language": language_codes(texts, marks)
            if self.is_own
            else [mark and language_code(mark) for mark in marks],
            "parent_id": [post.parent_ref and bare_id(post.parent_ref) for post in posts],
            "is_retweet": [
                one.post.is_retweet or bool(RETWEET_PREFIX.match(one.text)) for one in kept
            ],
            "thread_title": [post.thread_title and _title(post.thread_title) for post in posts],
            "file": [one.row.file for one in kept],
            "line": [one.row.line for one in kept],
            "extra": [post.extra and _as_json(post.extra) for post in posts],
            "status": ["context" if post.is_context else "post" for post in posts],
            "rows": [int(one.is_own_row) for one in kept],
            "reason": pa.nulls(len(kept), pa.string()),
            "parent_uid": [one.parent_uid for one in kept],
        }
        return pa.RecordBatch.from_pydict(columns, RECORDS)

    def _uid(self, post: Post, text: str, parent_uid: str | None, is_own_row: bool) -> str:
        """Depends on the post alone, never on its file, so it survives renaming and sorting."""
        # The text counts too, as two tables may both number their rows from 1.
        identity = f"{self.corpus}\0{post.platform}\0{post.ref}\0{text}"
        if post.native or (post.ref and not may_be_rounded(post.ref)):
            return _digest(identity)
        parent_uid = None if post.is_distinct else parent_uid
        uid = _digest(f"{identity}\0{post.author}\0{post.time}\0{post.thread}\0{parent_uid}")
        if post.is_distinct or not is_own_row:
            return uid
        # Without ids, equal rows in one file are equal posts, such as retweets, not one post.
        self.repeats[uid] += 1
        return uid if self.repeats[uid] == 1 else _digest(f"{uid}{self.repeats[uid]}")

    def _community(self, name: str) -> str:
        """On Reddit, a user's profile is a community called u_NAME."""
        return f"u_{self.pseudonym(name[2:])}" if name.startswith(("u_", "u/")) else name


def _title(title: str) -> str:
    # The test spares most titles the search, which is slow.
    may_hold_name = "/" in title or "@" in title
    return without_user_names(_BY_USER_ON.sub("", title)) if may_hold_name else title


def _digest(identity: str) -> str:
    return hashlib.blake2b(identity.encode(), digest_size=10).hexdigest()


def _as_json(value: Any) -> str:
    return orjson.dumps(value).decode()


def _note_records(notes: list[Note]) -> pa.RecordBatch:
    return pa.RecordBatch.from_struct_array(pa.array(notes, pa.struct(RECORDS)))
