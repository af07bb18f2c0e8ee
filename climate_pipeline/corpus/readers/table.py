"""Turns the rows of any table into posts, pairs or labels."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cached_property

from climate_pipeline.corpus.readers import reddit
from climate_pipeline.corpus.readers.columns import HOW_TO_MAP, find_columns, plain
from climate_pipeline.corpus.readers.dates import needs_order, parse_time, possible_orders
from climate_pipeline.corpus.readers.grid import Cells, Grid
from climate_pipeline.corpus.readers.labels import ANY_QUESTION, MISSING, LabelReader
from climate_pipeline.corpus.readers.post import Post, Row, Unreadable
from climate_pipeline.corpus.text import is_statement
from climate_pipeline.errors import PipelineError
from climate_pipeline.questions import Question
from climate_pipeline.settings import FileSettings

_ROUNDED_ID = re.compile(r"\d(?:[.,]\d+)?e\+\d+", re.IGNORECASE)
# A spreadsheet keeps 15 digits and turns the rest into zeros.
_ZEROED_ID = re.compile(r"\d{15}0+")
_NAMES_A_PERSON = re.compile(r"author|user|screenname|handle|mention|^name$|displayname|fullname")
_AUDIT_KEY = re.compile("k[0-9a-f]{16}")
_NO_VALUE = MISSING | {"none"}
_NO = _NO_VALUE | {"0", "false", "no", "n", "f", "falsch", "faux"}


class TableReader:
    def __init__(
        self,
        grid: Grid,
        settings: FileSettings,
        platform: str | None,
        questions: Mapping[str, Question],
    ) -> None:
        self.grid, self.settings = grid, settings
        self.labels = LabelReader(grid.name, settings.labels, questions)
        stated = settings.columns
        self.is_audit = "audit_key" not in stated and "auditkey" in map(plain, grid.header)
        # The pipeline wrote an audit sheet's header, whatever the other files call their columns.
        self.columns = find_columns(
            grid.header, {} if self.is_audit else stated, grid.name, questions
        )
        self.has_text = not self.columns.keys().isdisjoint({"text", "title", "selftext"})
        self.is_pairs = "parent_text" in self.columns
        has_key = "id" in self.columns
        self.has_labels = self.is_audit or (has_key and bool(self._label_fields))
        looks_like_reddit = self.is_pairs or self.columns.keys() & {"community", "selftext"}
        likely_platform = "reddit" if looks_like_reddit else "x"
        self.platform = platform or (likely_platform if self.has_text else None)
        self.names = _distinct(grid.header)
        self.extra = [
            position
            for position, name in enumerate(grid.header)
            if position not in self.columns.values()
            and name.strip()
            and not _NAMES_A_PERSON.search(plain(name))
        ]
        self.is_twarc = any(name.startswith("referenced_tweets.") for name in grid.header)

    def rows(self) -> Iterator[Row]:
        width = len(self.grid.header)
        for cells in self.grid.rows():
            row = Row(self.grid.name, cells.line)
            values = cells.values + [""] * (width - len(cells.values))
            if surplus := "".join(values[width:]).strip():
                values[width - 1] = ",".join(values[width - 1 :])
            row.cells = dict(zip(self.names, values, strict=False))
            try:
                self._check(cells, bool(surplus))
                row.post = self._post(values, cells.line)
            except Unreadable as problem:
                row.problem = str(problem)
            yield row

    def _check(self, cells: Cells, has_surplus: bool) -> None:
        if cells.problem:
            raise Unreadable(cells.problem)
        if has_surplus:
            raise Unreadable(f"{len(cells.values)} cells under {len(self.grid.header)} headings")
        if cells.values == self.grid.header and len(cells.values) > 1:
            raise Unreadable("repeats the header")
        try:
            "".join(cells.values).encode()
        except UnicodeEncodeError:
            raise Unreadable("not in the encoding of the rest of the file") from None

    def _post(self, values: list[str], line: int) -> Post:
        raw = {field: values[position] for field, position in self.columns.items()}
        cell = {
            field: value.strip()
            for field, value in raw.items()
            if value.strip().lower() not in _NO_VALUE
        }
        text = raw.get("text", "")
        is_submission = not text.strip() and ("selftext" in raw or "text" not in raw)
        if is_submission:
            text = reddit.submission_text(raw.get("title", ""), raw.get("selftext", ""))
        post = Post(
            (text.replace("\\n", "\n") if self.is_twarc else text) if self.has_text else None,
            self.platform,
            thread_title=cell.get("thread_title") or cell.get("title"),
            community=cell.get("community", "").removeprefix("/").removeprefix("r/") or None,
            author=cell.get("author"),
            time=self._time(cell.get("time"), line),
            language=cell.get("language"),
            is_retweet=cell.get("retweet", "").lower() not in _NO,
            target=self._target(cell.get("target"), line),
            votes=_votes(cell.get("votes")),
            provenance=cell.get("provenance"),
            extra={self.names[at]: values[at] for at in self.extra if values[at]} or None,
        )
        self._link(post, cell, is_submission and self.has_text)
        if self.is_pairs:
            post.parent = Post(
                raw["parent_text"],
                self.platform,
                id=post.parent_ref and reddit.bare_id(post.parent_ref),
                ref=post.parent_ref,
                thread=post.thread,
                thread_title=post.thread_title,
                community=post.community,
                author=cell.get("parent_author"),
                language=post.language,
            )
        given = {name: raw[field] for name, field in self._label_fields.items()}
        post.labels = self.labels.read(given, line)
        if self.is_audit:
            post.is_audit, post.id = True, cell.get("audit_key", "").lstrip("'").lower()
            post.extra = dict(zip(self.names, values, strict=False))
            if not _AUDIT_KEY.fullmatch(post.id):
                raise Unreadable("its audit_key is missing or was changed")
        return post

    def _link(self, post: Post, cell: dict[str, str], is_submission: bool) -> None:
        id, parent, thread = (
            cell.get(field, "").lstrip("'").removesuffix(".0") or None
            for field in ("id", "parent_id", "thread")
        )
        post.id = id and reddit.bare_id(id)
        id, parent, thread = (
            None if value is None or _ROUNDED_ID.fullmatch(value) else value
            for value in (id, parent, thread)
        )
        post.thread = thread and reddit.bare_id(thread)
        if self.platform == "reddit":
            post.thread = post.id if is_submission and id else post.thread
            id, parent = reddit.reference(id, post.thread), reddit.reference(parent, post.thread)
        post.ref, post.parent_ref = id, parent

    def _time(self, value: str | None, line: int) -> int | None:
        if value is None or not needs_order(value):
            return parse_time(value)
        if len(self._day_first) != 1:
            doubt = "could be day-first or month-first" if self._day_first else "mix two orders"
            raise PipelineError(
                f"{self.grid.name}, row {line}: dates such as '{value}' {doubt}. Set "
                'date_order = "day-first" or "month-first" under [files] in study.toml.'
            )
        return parse_time(value, *self._day_first)

    def _target(self, value: str | None, line: int) -> str | None:
        if value and not is_statement(value):
            raise PipelineError(
                f"{self.grid.name}, row {line}: the target '{value}' is not a statement. If the "
                f"column is something else, leave it unread with {HOW_TO_MAP.format('target', '')}."
            )
        return value

    @cached_property
    def _day_first(self) -> set[bool]:
        if self.settings.date_order:
            return {self.settings.date_order == "day-first"}
        return possible_orders(self._column("time"))

    @cached_property
    def _label_fields(self) -> dict[str, str]:
        """For each question, the field that holds its labels."""
        named = {name: name for name in self.labels.questions if name in self.columns}
        if ANY_QUESTION not in self.columns:
            return named
        suggested = self.labels.question_of(self._column(ANY_QUESTION), self.is_pairs)
        return {suggested: ANY_QUESTION} | named

    def _column(self, field: str) -> Iterator[str]:
        position = self.columns[field]
        return (row.values[position] for row in self.grid.rows() if len(row.values) > position)


def may_be_rounded(id: str) -> bool:
    return bool(_ZEROED_ID.fullmatch(id) or _ROUNDED_ID.fullmatch(id))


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


def _distinct(names: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        distinct.append(f"{name}.{seen[name]}" if seen[name] else name)
        seen[name] += 1
    return distinct
