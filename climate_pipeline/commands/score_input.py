"""Reads the file to score, once, into a table on disk that can be labelled shard by shard."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from climate_pipeline.commands.terminal import say
from climate_pipeline.corpus.readers.post import Post, Row
from climate_pipeline.corpus.repair import repair
from climate_pipeline.errors import PipelineError
from climate_pipeline.questions import Question
from climate_pipeline.runtime.parquet import SHARD_ROWS, query, write_table
from climate_pipeline.scoring import as_pairs

_PROBLEMS_SHOWN = 10
_TEXTS = ["cells", "text", "parent_text", "id", "parent_id", "target", "language"]
_POSTS = pa.schema([*((name, pa.string()) for name in _TEXTS), ("native", pa.bool_())])
_PAIRS = pa.schema([
    *((name, pa.string()) for name in ("cells", "parent_text", "reply_text", "language")),
    *((name, pa.uint64()) for name in ("parent_uid", "reply_uid")),
])  # fmt: skip

_WITH_PARENTS = """
WITH posts AS NOT MATERIALIZED (SELECT *, file_row_number AS row FROM read_parquet($posts)),
-- An id that two different texts share names no parent, unless it is the platform's own.
named AS (
    SELECT id AS parent_id, min(row) AS row FROM posts WHERE text != ''
    GROUP BY id HAVING bool_and(native) OR min(hash(text)) = max(hash(text))
),
parents AS (SELECT named.parent_id, text AS found FROM named JOIN posts USING (row))
SELECT posts.* REPLACE (coalesce(parent_text, found, '') AS parent_text)
FROM posts LEFT JOIN parents USING (parent_id) ORDER BY row
"""


@dataclass
class Survey:
    """What the rows turned out to hold."""

    question: Question
    header: dict[str, None] = field(default_factory=dict)
    problems: int = 0
    has_text: bool = False
    has_parent: bool = False
    has_target: bool = False

    def fields(self, row: Row) -> tuple[Any, ...]:
        post = row.post or Post(None)
        text = repair(post.text or "")
        # A row in another encoding than its file holds bytes that are no text.
        cells = json.dumps(_cells(row, text, self.question), ensure_ascii=False).encode(
            errors="replace"
        )
        self.header |= dict.fromkeys(json.loads(cells))
        self.has_text |= post.text is not None
        self.has_parent |= bool(post.parent or post.parent_ref)
        self.has_target |= bool(post.target)
        return (
            cells.decode(),
            text,
            post.parent and repair(post.parent.text or ""),
            post.ref,
            post.parent_ref,
            post.target,
            post.language,
            post.native,
        )

    def kept(self, rows: Iterable[Row]) -> Iterator[Row]:
        """A dump's broken line is reported, but is no row of a table and so not of the output."""
        for row in rows:
            if not row.post:
                self.problems += 1
                if self.problems <= _PROBLEMS_SHOWN:
                    say(f"{row.file}, line {row.line} gets no label: {row.problem}")
            if row.post or row.cells:
                yield row


def store_rows(
    rows: Iterable[Row], question: Question, file: Path, folder: Path
) -> tuple[Path, Survey]:
    """The table has what a model reads of each row, and the row's `cells` as JSON."""
    survey, posts, pairs = Survey(question), folder / "posts.parquet", folder / "pairs.parquet"
    fields = map(survey.fields, survey.kept(rows))
    parts = iter(lambda: list(islice(fields, SHARD_ROWS)), [])
    write_table(posts, (pd.DataFrame(part, columns=_POSTS.names) for part in parts), _POSTS)
    _report(survey, file)
    if question.about == "posts":
        return posts, survey
    batches = query(_WITH_PARENTS, posts=posts)
    write_table(pairs, (as_pairs(batch.to_pandas().set_index("row")) for batch in batches), _PAIRS)
    return pairs, survey


def _report(survey: Survey, file: Path) -> None:
    if not survey.has_text:
        raise PipelineError(f"{file} holds no posts.")
    if survey.question.about == "replies" and not survey.has_parent:
        raise PipelineError(
            f"{file} holds no pairs. Agreement needs the columns parent_text and reply_text, "
            "or id, parent_id and text. Name others with --column parent_text=NAME and "
            "--column reply_text=NAME."
        )
    if survey.problems > _PROBLEMS_SHOWN:
        say(f"In all, {survey.problems:,} rows could not be read.")
    if survey.has_target:
        say("Each row is judged against its own target. --target sets one for all.")


def output_cells(rows: pd.DataFrame, survey: Survey) -> pd.DataFrame:
    """The cells of stored rows, under the header of the whole file."""
    cells = [
        {name: parent if value is None else value for name, value in json.loads(stored).items()}
        for stored, parent in zip(rows["cells"], rows["parent_text"], strict=True)
    ]
    return pd.DataFrame(cells, rows.index, list(survey.header)).fillna("")


def _cells(row: Row, text: str, question: Question) -> dict[str, Any]:
    """A table's own cells; for a platform's JSON, the fields that identify the post."""
    if row.cells is not None:
        return row.cells
    post = row.post or Post("")
    cells = {
        "line": str(row.line),
        "id": post.id,
        "time": post.time and pd.Timestamp(post.time, unit="ms", tz="UTC").isoformat(),
        "community": post.community,
        "language": post.language,
    }
    # None stands for the parent's text, which may come later in the file.
    parent = {"parent_text": None} if question.about == "replies" else {}
    identity = {name: str(value or "") for name, value in cells.items()}
    return {**identity, **parent, "text": text}
