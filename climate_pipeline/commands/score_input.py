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
from climate_pipeline.corpus.bots import Bots
from climate_pipeline.corpus.canonical import LINK_COLUMNS, completed_rows
from climate_pipeline.corpus.readers.post import Post, Row
from climate_pipeline.corpus.repair import repair
from climate_pipeline.corpus.schemas import RECORDS
from climate_pipeline.errors import PipelineError
from climate_pipeline.questions import Question
from climate_pipeline.runtime.parquet import SHARD_ROWS, write_table
from climate_pipeline.schemas import TEXT, columns_of
from climate_pipeline.scoring import as_pairs

_PROBLEMS_SHOWN = 10
_BOTS = Bots([])
_OWN_COLUMNS = ("cells", "parent_text", "target", "language")
_ROWS = pa.schema([*columns_of(RECORDS, *LINK_COLUMNS), *((name, TEXT) for name in _OWN_COLUMNS)])
_PAIRS = pa.schema([
    *((name, pa.string()) for name in ("cells", "parent_text", "reply_text", "language")),
    *((name, pa.uint64()) for name in ("parent_uid", "reply_uid")),
])  # fmt: skip


@dataclass
class Survey:
    """What the rows turned out to hold."""

    question: Question
    header: dict[str, None] = field(default_factory=dict)
    problems: int = 0
    bots: int = 0
    has_text: bool = False
    has_parent: bool = False
    has_target: bool = False
    has_context: bool = False

    def fields(self, row: Row) -> dict[str, Any]:
        post = row.post or Post(None)
        text = repair(post.text or "")
        is_bot = bool(text) and _BOTS.wrote(post)
        cells = _cells(row, self.question) | ({"text": text} if is_bot and not row.cells else {})
        self.header |= dict.fromkeys(cells)
        self.bots += is_bot and not post.is_context
        self.has_text |= post.text is not None and not post.is_context
        self.has_parent |= bool(post.parent or post.parent_ref)
        self.has_target |= bool(post.target)
        self.has_context |= bool(post.is_context or post.original_ref)
        return {
            "uid": str(hash((post.ref or row.line, text))),
            "corpus": "",
            "platform": post.platform,
            "file": row.file,
            "status": "context" if post.is_context else "post" if text and not is_bot else "empty",
            "rows": 1,
            "text": "" if is_bot else text,
            "ref": post.ref,
            "native": post.native,
            "parent_ref": post.parent_ref,
            "original_ref": post.original_ref,
            "earlier_refs": post.earlier_refs,
            "cells": json.dumps(cells, ensure_ascii=False),
            "parent_text": post.parent and repair(post.parent.text or ""),
            "target": post.target,
            "language": post.language,
        }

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
    survey, read, completed = Survey(question), folder / "read.parquet", folder / "rows.parquet"
    fields = map(survey.fields, survey.kept(rows))
    parts = iter(lambda: list(islice(fields, SHARD_ROWS)), [])
    write_table(read, (pa.RecordBatch.from_pylist(part, _ROWS) for part in parts), _ROWS)
    _report(survey, file)
    if question.about == "replies":
        write_table(completed, map(_as_pairs, completed_rows(read)), _PAIRS)
    elif survey.has_context:
        write_table(completed, completed_rows(read), _ROWS)
    else:
        return read, survey
    return completed, survey


def _as_pairs(batch: pa.RecordBatch) -> pd.DataFrame:
    rows = batch.to_pandas().set_index("place")
    return as_pairs(rows.rename(columns={"ref": "id", "parent_ref": "parent_id"}))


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
    if survey.bots:
        say(f"Posts by bots, and moderators' notices, get no label: {survey.bots:,}.")
    if survey.has_target:
        say("Each row is judged against its own target. --target sets one for all.")


def output_cells(rows: pd.DataFrame, survey: Survey) -> pd.DataFrame:
    """The cells of stored rows, under the header of the whole file."""
    texts = rows.rename(columns={"reply_text": "text"})[["parent_text", "text"]].to_dict("records")
    cells = [
        {
            name: found[name] if value is None else value
            for name, value in json.loads(stored).items()
        }
        for stored, found in zip(rows["cells"], texts, strict=True)
    ]
    return pd.DataFrame(cells, rows.index, list(survey.header)).fillna("")


def _cells(row: Row, question: Question) -> dict[str, Any]:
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
    # None stands for a text that a later row of the file may complete.
    parent = {"parent_text": None} if question.about == "replies" else {}
    identity = {name: str(value or "") for name, value in cells.items()}
    return {**identity, **parent, "text": None}
