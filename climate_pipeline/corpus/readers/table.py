"""Turns the rows of any table into posts, pairs or labels."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from climate_pipeline.corpus.platforms import PLATFORMS, REDDIT, UNSORTED
from climate_pipeline.corpus.readers import reddit
from climate_pipeline.corpus.readers.columns import find_columns
from climate_pipeline.corpus.readers.dates import DateReader
from climate_pipeline.corpus.readers.grid import Grid
from climate_pipeline.corpus.readers.ids import Link, is_float, parse_link, plain_id, spelled_like
from climate_pipeline.corpus.readers.labels import LabelReader
from climate_pipeline.corpus.readers.layouts import Fields, layout_of
from climate_pipeline.corpus.readers.names import HOW_TO_MAP, is_about_comments, plain
from climate_pipeline.corpus.readers.post import (
    LABELS_ONLY,
    FileReading,
    Post,
    Request,
    Row,
    Unreadable,
)
from climate_pipeline.corpus.readers.values import NO_VALUE, identifies, is_json
from climate_pipeline.corpus.text import is_statement
from climate_pipeline.errors import PipelineError

_SAMPLE_ROWS = 1000
_NO = NO_VALUE | {"0", "false", "no", "n", "f", "falsch", "faux"}
_NO_LINK = Link()
# How PRAW scripts and Reddit's feeds fill in the title of a comment.
_COMMENT_TITLE = re.compile(r"Comment$|/?u/\S+ on ")


class TableReader:
    def __init__(self, grid: Grid, request: Request) -> None:
        self.grid, settings = grid, request.settings
        self.sample = [row.values for row in islice(grid.rows(), _SAMPLE_ROWS) if not row.problem]
        self.layout = layout_of(grid.header, self.sample)
        self.columns = find_columns(
            grid.header, settings.columns, grid.name, request.questions, self.sample
        )
        self.sampled = list(map(self._fields, self.sample))
        self.has_text = not self.columns.keys().isdisjoint({"text", "title", "selftext"})
        self.is_pairs = "parent_text" in self.columns
        self.labels = LabelReader(grid.name, settings.labels, request.questions)
        present = [
            field
            for field, at in self.columns.items()
            if self.labels.may_hold_labels(grid.header[at])
        ]
        self.label_fields = self.labels.fields(present, self._column, self.is_pairs)
        self.dates = DateReader(grid.name, settings.date_order, lambda: self._column("time"))
        self.links_identify = identifies(self._sampled("link"), self._sampled("text"))
        self.platform = request.platform or self.layout.platform or self._likely_platform()
        self.has_submissions = bool(self.platform and PLATFORMS[self.platform].has_submissions)
        self.names = grid.own_names()
        people = {self.columns.get(field) for field in ("author", "handle", "parent_author")}
        self.kept = {
            name: at
            for name in request.kept_columns
            for at, heading in reversed(list(enumerate(grid.header)))
            if plain(heading) == plain(name) and at not in people
        }
        self.reading = self._reading()

    def is_readable(self) -> bool:
        """Whether it holds posts, or labels that can be joined to posts by id."""
        return self.has_text or (
            "id" in self.columns
            and any(
                self.labels.are_meant(name, field, self._column(field))
                for name, field in self.label_fields.items()
            )
        )

    def rows(self) -> Iterator[Row]:
        for cells in self.grid.rows():
            values, problem = self.grid.fitted(cells)
            row = Row(self.grid.name, cells.line, None, problem)
            row.cells = dict(zip(self.names, values, strict=False))
            try:
                row.post = None if problem else self._post(values, cells.line)
            except Unreadable as unreadable:
                row.problem = str(unreadable)
            yield row

    def _fields(self, values: list[str]) -> Fields:
        raw = {field: values[at] if at < len(values) else "" for field, at in self.columns.items()}
        if self.layout.mend:
            self.layout.mend(raw)
        return raw

    def _post(self, values: list[str], line: int) -> Post:
        raw = self._fields(values)
        cell = {
            field: value.strip()
            for field, value in raw.items()
            if value.strip().lower() not in NO_VALUE
        }
        link = ("link" in cell and parse_link(cell["link"])) or _NO_LINK
        own = parse_link(cell["id"]) if "/" in cell.get("id", "") else None
        own = own or (link if self.links_identify else _NO_LINK)
        text, title = raw.get("text", ""), cell.get("title")
        if is_json(text):
            raise Unreadable("the text is JSON, not a post")
        if is_submission := self._is_submission(raw):
            text = reddit.submission_text(raw.get("title", ""), raw.get("selftext") or text)
        community = cell.get("community", "").removeprefix("/").removeprefix("r/")
        post = Post(
            text if self.has_text else None,
            self.platform,
            thread_title=cell.get("thread_title") or (title if title != "Comment" else None),
            community=community or link.community or own.community,
            author=cell.get("author") or own.author,
            handle=cell.get("handle") or own.author,
            is_notice=cell.get("distinguished") in reddit.OFFICIAL,
            time=self.dates.read(cell.get("time"), line),
            language=cell.get("language"),
            is_retweet=cell.get("retweet", "").lower() not in _NO,
            target=self._target(cell.get("target"), line),
            votes=_votes(cell.get("votes")),
            provenance=cell.get("provenance"),
            extra={name: values[at] for name, at in self.kept.items() if values[at]} or None,
        )
        self._set_ids(post, cell, own.id, own.thread or link.thread, is_submission)
        post.is_distinct = bool(post.author and post.time and (post.ref or "parent_time" in raw))
        if self.is_pairs:
            post.parent = self._parent(post, raw["parent_text"], cell, line)
        if self.label_fields:
            given = {name: raw[field] for name, field in self.label_fields.items()}
            post.labels = self.labels.read(given, line)
        return post

    def _parent(self, reply: Post, text: str, cell: Fields, line: int) -> Post:
        author = cell.get("parent_author")
        time = self.dates.read(cell.get("parent_time"), line) if "time" in self.columns else None
        return Post(
            text,
            self.platform,
            id=reply.parent_ref and reddit.bare_id(reply.parent_ref),
            ref=reply.parent_ref,
            is_distinct=bool(author and time),
            thread=reply.thread,
            thread_title=reply.thread_title,
            community=reply.community,
            author=author,
            time=time,
            language=reply.language,
        )

    def _is_submission(self, raw: Fields) -> bool:
        """Whether the row's title is part of its text, and not the title of its thread."""
        if "text" not in self.columns:
            return self.has_text
        if "selftext" in self.columns and not raw["text"].strip():
            return True
        return self.has_submissions and self._titles_are_own and _may_start_thread(raw)

    @cached_property
    def _titles_are_own(self) -> bool:
        if self.is_pairs or "selftext" in self.columns or "title" not in self.columns:
            return False
        names = [self.grid.header[self.columns[key]] for key in {"text", "id"} & set(self.columns)]
        rows = list(filter(_may_start_thread, self.sampled))
        return (
            bool(rows)
            and not any(map(is_about_comments, names))
            and identifies([row["title"] for row in rows], [row.get("text", "") for row in rows])
        )

    def _set_ids(
        self,
        post: Post,
        cell: Fields,
        linked_id: str | None,
        linked_thread: str | None,
        is_submission: bool,
    ) -> None:
        id, parent, thread = (plain_id(cell.get(key, "")) for key in ("id", "parent_id", "thread"))
        thread = linked_thread if thread is None or is_float(thread) else thread
        if id is None or is_float(id):
            id = linked_id or (is_submission and self.has_submissions and thread) or id
        post.id = id and reddit.bare_id(id)
        id = None if id and is_float(id) else id
        if parent and is_float(parent):
            parent = self._ids_by_float.get(float(parent.replace(",", ".")))
            self.reading.lost_parents += parent is None
        parent = spelled_like(parent, id) if parent and id else parent
        post.thread = thread and reddit.bare_id(thread)
        if self.has_submissions:
            if is_submission and id:
                post.thread = post.id
            elif "parent_id" in self.columns and not self.is_pairs:
                parent = reddit.parent_in_table(parent, post.id, thread)
            id, parent = reddit.reference(id, post.thread), reddit.reference(parent, post.thread)
        post.ref, post.parent_ref = id, parent

    @cached_property
    def _ids_by_float(self) -> dict[float, str | None]:
        """pandas makes floats of a column of ids with gaps. Most still fit just one row's id."""
        parents = (cell.strip() for cell in self._column("parent_id"))
        wanted = {float(cell.replace(",", ".")) for cell in parents if is_float(cell)}
        ids: dict[float, str | None] = {}
        for id in filter(None, map(plain_id, map(str.strip, self._column("id")))):
            if id.isdecimal() and float(id) in wanted:
                ids[float(id)] = id if ids.get(float(id), id) == id else None
        return ids

    def _target(self, value: str | None, line: int) -> str | None:
        if value and not is_statement(value):
            raise PipelineError(
                f"{self.grid.name}, row {line}: the target '{value}' is not a statement. If the "
                f"column is something else, leave it unread with {HOW_TO_MAP.format('target', '')}."
            )
        return value

    def _likely_platform(self) -> str | None:
        if not self.has_text:
            return None
        links = filter(None, map(parse_link, self._sampled("link") + self._sampled("id")))
        for platform, _ in Counter(link.platform for link in links).most_common(1):
            return platform
        signs = self.columns.keys() & {"community", "selftext", "parent_text"}
        return REDDIT.name if signs or self._titles_are_own else UNSORTED.name

    def _reading(self) -> FileReading:
        header, label_fields = self.grid.header, self.label_fields
        names = {field: header[at] for field, at in self.columns.items()}
        return FileReading(
            self.grid.name,
            self.layout.name if self.has_text else LABELS_ONLY,
            self.platform,
            {field: name for field, name in names.items() if not self.labels.is_field(field)},
            [
                name
                for name in self.names
                if name.strip() and plain(name) not in map(plain, self.kept)
            ],
            {question: names[field] for question, field in label_fields.items()},
            self.labels.found,
        )

    def _sampled(self, field: str) -> list[str]:
        return [row.get(field, "") for row in self.sampled]

    def _column(self, field: str) -> Iterator[str]:
        """A pass over the whole file."""
        rows = (row for row in self.grid.rows() if not row.problem)
        return (self._fields(row.values).get(field, "") for row in rows)


def _may_start_thread(row: Fields) -> bool:
    id, parent, thread, title = (
        "" if (cell := row.get(key, "").strip()).lower() in NO_VALUE else cell
        for key in ("id", "parent_id", "thread", "title")
    )
    is_first = not parent and (not id or reddit.bare_id(thread) in ("", reddit.bare_id(id)))
    is_copy = bool(title) and row.get("text", "").startswith(title.rstrip(".…"))
    return is_first and bool(title) and not is_copy and not _COMMENT_TITLE.match(title)


def _votes(value: str | None) -> float | None:
    if value is None:
        return None
    try:
        share = float(value.replace(",", ".").rstrip("% ")) / (100 if value.endswith("%") else 1)
    except ValueError:
        share = 0
    if not 0 < share <= 1:
        raise Unreadable(f"'{value[:60]}' is not a share of votes between 0 and 1")
    return share
