"""Finds which column holds which field. Names propose, and the values check them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from climate_pipeline.corpus.readers import values
from climate_pipeline.corpus.readers.dates import is_date
from climate_pipeline.corpus.readers.layouts import layout_of
from climate_pipeline.corpus.readers.names import (
    HOW_TO_MAP,
    USUAL_NAMES,
    is_about_comments,
    named,
    plain,
    stated_position,
    usual_columns,
)
from climate_pipeline.errors import PipelineError, suggestion
from climate_pipeline.questions import BUILT_IN

# Names of dates and links that are not the post's own, and of numbers that only look like dates.
_NOT_THE_POSTS = re.compile(
    "user|author|account|profile|join|birth|retriev|collect|scrap|edit|updat|index|coded|"
    "parent|replyto|quot|retweet|repost|root|id$|idstr$|count|views"
)


def find_columns(
    header: Sequence[str],
    stated: Mapping[str, str],
    file: str,
    questions: Iterable[str] = BUILT_IN,
    sample: Sequence[Sequence[str]] = (),
) -> dict[str, int]:
    """Each field's position. A field stated as "" is not looked for."""
    fields = [*USUAL_NAMES, *questions]
    finder = _Finder(header, sample, file)
    for field, name in stated.items():
        if field not in fields:
            raise PipelineError(f"There is no field '{field}'. {suggestion(field, fields)}")
        finder.settle(field, [stated_position(header, name, file)] if name else [])
    for field, names in layout_of(header, sample).fields.items():
        positions = finder.free(named(finder.names, map(plain, names.split())))
        if field not in finder.settled and (positions or not names):
            finder.settle(field, positions)
    for field in fields:
        if field not in finder.settled:
            finder.look_for(field)
    # In the order in which users are told about them.
    return {field: finder.found[field] for field in fields if field in finder.found} | finder.found


class _Finder:
    def __init__(self, header: Sequence[str], sample: Sequence[Sequence[str]], file: str) -> None:
        self.header, self.file, self.names = header, file, list(map(plain, header))
        self.column = cache(lambda at: [row[at] if at < len(row) else "" for row in sample])
        self.found: dict[str, int] = {}
        self.settled: set[str] = set()

    def settle(self, field: str, positions: list[int]) -> None:
        """Takes the first column that is not empty. The rows after the sample may fill any."""
        self.settled.add(field)
        if positions:
            self.found[field] = min(positions, key=self._is_empty)

    def free(self, positions: Iterable[int]) -> list[int]:
        return [at for at in dict.fromkeys(positions) if at not in self.found.values()]

    def look_for(self, field: str) -> None:
        if field == "text" and "reply_text" in self.found:
            self.found["text"] = self.found.pop("reply_text")
            return
        usual = self.free(usual_columns(field, self.names, self._is_of_comments()))
        positions = [at for at in usual if self._can_hold(field, at)]
        if field == "text":
            positions = self._without_rivals(positions)
        if field in ("time", "link") and all(map(self._is_empty, positions)):
            positions = self._by_values(field) or positions
        if field == "time":
            # A `date` that cannot be read must be reported, not passed over.
            positions = positions or self.free(named(self.names, USUAL_NAMES[field]))
        self.settle(field, positions)

    def _can_hold(self, field: str, at: int) -> bool:
        cells, is_usual = self.column(at), self.names[at] in USUAL_NAMES.get(field, ())
        if field != "retweet" and values.mostly(values.is_json, cells):
            return False
        match field:
            case "parent_text":
                has_reply = bool(named(self.names, USUAL_NAMES["reply_text"]))
                is_pair = has_reply and self.names[at] == "parent"
                may_be_names = self.names[at].endswith("to")
                return is_usual or is_pair or (values.are_texts(cells) and not may_be_names)
            case "reply_text":
                return "parent_text" in self.found and (is_usual or values.are_texts(cells))
            case "parent_id":
                return is_usual or values.are_ids_like(cells, self._cells("id"))
            case "id":
                texts = self._cells("text") or self._cells("title") or cells
                return values.identifies(cells, texts)
            case "time":
                return self._is_empty(at) or values.mostly(is_date, cells)
            case "parent_author" | "parent_time":
                return "parent_text" in self.found
            case "link":
                return values.are_post_links(cells)
        return True

    def _by_values(self, field: str) -> list[int]:
        """The one column that holds dates, or links to posts, whatever its name."""
        positions = [
            at
            for at in self.free(range(len(self.names)))
            if not _NOT_THE_POSTS.search(self.names[at])
            and not self._is_empty(at)
            and (
                values.mostly(lambda cell: is_date(cell, strictly=True), self.column(at))
                if field == "time"
                else values.are_post_links(self.column(at))
            )
        ]
        return positions if len(positions) == 1 else []

    def _without_rivals(self, positions: list[int]) -> list[int]:
        positions = [at for at in positions if not self._is_empty(at)] or positions
        if len(positions) < 2 or self.names[positions[0]] == "fulltext":
            return positions  # X's `text` is `full_text` cut short.
        first, second = positions[:2]
        for comment, other in ((first, second), (second, first)):
            if self._is_submission_beside(other, comment):
                return [comment]
        # A `comment` beside a text is a coder's remark on it.
        if self.names[second] == "comment" or self.names[second] not in USUAL_NAMES["text"]:
            return [first]
        raise PipelineError(
            f"{self.file}: both '{self.header[first]}' and '{self.header[second]}' could hold "
            f"the text. Choose with {HOW_TO_MAP.format('text', self.header[first])}."
        )

    def _is_submission_beside(self, at: int, comment: int) -> bool:
        """Whether the column repeats a submission's text beside each of its comments."""
        comments = self.column(comment)
        is_full = len(values.filled(comments)) >= 0.8 * len(comments)
        return (
            is_about_comments(self.names[comment])
            and is_full
            and (
                self.names[at].startswith("post")
                or not values.identifies(self.column(at), comments)
            )
        )

    def _is_of_comments(self) -> bool:
        return "text" in self.found and is_about_comments(self.names[self.found["text"]])

    def _is_empty(self, at: int) -> bool:
        return not any(cell.strip().lower() not in values.NO_VALUE for cell in self.column(at))

    def _cells(self, field: str) -> list[str]:
        return self.column(self.found[field]) if field in self.found else []
