"""`climate-pipeline score`: labels one file."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import pandas as pd

from climate_pipeline.commands.terminal import say
from climate_pipeline.corpus.readers.columns import LABEL_FIELDS
from climate_pipeline.corpus.readers.files import read_file
from climate_pipeline.corpus.readers.post import Post, Row
from climate_pipeline.corpus.text import repair
from climate_pipeline.errors import PipelineError
from climate_pipeline.runtime.files import replacing
from climate_pipeline.runtime.progress import Progress, following
from climate_pipeline.runtime.spreadsheet import as_spreadsheet_text
from climate_pipeline.runtime.tables import SHARD_ROWS
from climate_pipeline.schemas import Task
from climate_pipeline.scoring import label_rows, open_predictor, with_new_columns
from climate_pipeline.settings import FileSettings

_UNREAD_FIELDS = (*LABEL_FIELDS, "time", "votes", "audit_key")
_PROBLEMS_SHOWN = 10


def score_file(
    file: Path,
    output: Path,
    task: Task,
    target: str | None,
    model: Path | None,
    columns: dict[str, str],
    languages: list[str],
    device: str,
) -> None:
    if output.exists() and output.samefile(file):
        raise PipelineError("The output would overwrite the input. Choose another name after -o.")
    if output.suffix.lower() != ".csv" or output.is_dir():
        raise PipelineError("The output is a CSV file: give it a name that ends in .csv.")
    unread = [*_UNREAD_FIELDS, *(["target"] if target or task == "agreement" else [])]
    settings = FileSettings(columns=dict.fromkeys(unread, "") | columns)

    def rows() -> Iterator[Row]:
        # A broken line of a dump is reported, but is no row of a table and so not of the output.
        return (row for row in read_file(file, str(file), settings) if row.post or row.cells)

    predictor = open_predictor(task, model, device)
    with following(say), replacing(output) as draft:
        # A first pass finds a damaged file before any time goes into labelling it.
        header, total = _survey(read_file(file, str(file), settings), task, file)
        parents = _parent_texts(rows(), rows()) if task == "agreement" else {}
        progress, counts = Progress("Rows", total), Counter[str]()
        size = total if predictor.reads_threads else SHARD_ROWS
        remaining = rows()
        with draft.open("w", encoding="utf-8", errors="replace", newline="") as csv:
            while shard := list(islice(remaining, size)):
                fields = pd.DataFrame([_fields(row.post, parents) for row in shard], dtype=str)
                labels = label_rows(fields, predictor, target, languages)
                table = pd.DataFrame([_cells(row, parents, task) for row in shard], columns=header)
                table = (
                    table.fillna("").map(as_spreadsheet_text).rename(columns=as_spreadsheet_text)
                )
                with_new_columns(table, labels).to_csv(csv, index=False, header=not progress.done)
                counts.update(labels[task].fillna("no label"))
                progress.advance(len(shard))
    say(
        f"Wrote {output}: "
        + ", ".join(f"{count:,} {label}" for label, count in counts.most_common())
    )


def _survey(rows: Iterable[Row], task: Task, file: Path) -> tuple[list[str], int]:
    header: dict[str, str] = {}
    total, problems, has_text, has_parent, has_target = 0, 0, False, False, False
    for row in rows:
        total += 1
        header |= _cells(row, {}, task)
        if post := row.post:
            has_text |= post.text is not None
            has_parent |= bool(post.parent or post.parent_ref)
            has_target |= bool(post.target)
        elif (problems := problems + 1) <= _PROBLEMS_SHOWN:
            say(f"{row.file}, line {row.line} gets no label: {row.problem}")
    if not has_text:
        raise PipelineError(f"{file} holds no posts.")
    if task == "agreement" and not has_parent:
        raise PipelineError(
            f"{file} holds no pairs. Agreement needs the columns parent_text and reply_text, "
            "or id, parent_id and text. Name others with --column parent_text=NAME and "
            "--column reply_text=NAME."
        )
    if problems > _PROBLEMS_SHOWN:
        say(f"In all, {problems:,} rows could not be read.")
    if has_target:
        say("Each row is judged against its own target. --target sets one for all.")
    return list(header), total


def _parent_texts(replies: Iterable[Row], posts: Iterable[Row]) -> dict[str | None, str]:
    """The texts that replies refer to. An id that two different texts share gives none."""
    wanted = {row.post.parent_ref for row in replies if row.post and not row.post.parent} - {None}
    texts: dict[str | None, str] = {}
    for row in posts if wanted else ():
        if (post := row.post) and post.ref in wanted and (text := repair(post.text or "")):
            first = texts.setdefault(post.ref, text)
            texts[post.ref] = first if first == text or post.native else ""
    return texts


def _fields(post: Post | None, parents: dict[str | None, str]) -> dict[str, str | None]:
    post = post or Post("")
    return {
        "text": post.text or "",
        "reply_text": post.text or "",
        "parent_text": (post.parent.text if post.parent else parents.get(post.parent_ref)) or "",
        "id": post.ref,
        "parent_id": post.parent_ref,
        "target": post.target,
        "language": post.language,
    }


def _cells(row: Row, parents: dict[str | None, str], task: Task) -> dict[str, str]:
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
        **(
            {"parent_text": repair(_fields(post, parents)["parent_text"] or "")}
            if task == "agreement"
            else {}
        ),
        "text": repair(post.text or ""),
    }
    return {name: str(value or "") for name, value in cells.items()}
