"""`climate-pipeline inspect`: says how a file would be read."""

import secrets
import tempfile
from itertools import islice
from pathlib import Path

import pandas as pd

from climate_pipeline.commands.terminal import console
from climate_pipeline.corpus.accounting import count_rows
from climate_pipeline.corpus.canonical import distinct_posts, reply_pairs
from climate_pipeline.corpus.platforms import platform_of_folder
from climate_pipeline.corpus.readers.files import read_file, settings_for
from climate_pipeline.corpus.readers.post import FileReading
from climate_pipeline.corpus.readings import HOW_TO_CHANGE, described, readings_of_files
from climate_pipeline.corpus.records import Recorder
from climate_pipeline.corpus.schemas import POSTS, RECORDS, REJECTED_ROWS, REPLIES, ROW_COUNTS
from climate_pipeline.runtime.parquet import query, write_table
from climate_pipeline.schemas import OWN_CORPUS
from climate_pipeline.settings import Settings
from climate_pipeline.study import Study

_ROWS_READ = 5000
_LINES_READ = 10 * _ROWS_READ
_ROWS_SHOWN = 3
_CHARACTERS_SHOWN = 160
_REJECTED = "SELECT file, line, reason FROM read_parquet($records) WHERE status = 'rejected'"


def inspect_file(file: Path, columns: dict[str, str]) -> None:
    with tempfile.TemporaryDirectory() as name:
        records, posts, replies, rejected, counts = (
            Path(name, table) for table in ("records", "posts", "replies", "rejected", "counts")
        )
        settings = _record(file, columns, records)
        write_table(posts, distinct_posts([records]), POSTS)
        write_table(replies, reply_pairs([records]), REPLIES)
        write_table(rejected, query(_REJECTED, records=records), REJECTED_ROWS)
        write_table(counts, count_rows([records], posts, rejected, settings.languages), ROW_COUNTS)
        readings = readings_of_files([records], posts, replies, counts)
        lines = [line for reading in readings.itertuples() for line in described(reading)]
        lines += _fates(pd.read_parquet(counts), pd.read_parquet(rejected))
        for post in pd.read_parquet(posts)[:_ROWS_SHOWN].itertuples():
            lines += _shown(post._asdict())
    for line in [*lines, "", HOW_TO_CHANGE]:
        console.print("".join(mark if mark.isprintable() else " " for mark in line))


def _record(file: Path, columns: dict[str, str], records: Path) -> Settings:
    """A file in a study's raw/ is read with that study's settings."""
    path = file.absolute()
    raws = (up for up in path.parents if up.name == "raw" and (up.parent / "study.toml").exists())
    raw = next(raws, None)
    settings = Study(raw.parent).settings() if raw else Settings()
    inside = path.relative_to(raw or path.parent)
    own = settings_for(inside.as_posix(), settings.files)
    readings: list[FileReading] = []
    rows = read_file(
        file,
        file.name,
        own.model_copy(update={"columns": own.columns | columns}),
        platform_of_folder(inside.parts[0]),
        settings.asked,
        kept_columns=settings.kept_columns,
        report=readings.append,
        max_lines=_LINES_READ,
    )
    recorder = Recorder(OWN_CORPUS, secrets.token_bytes(), settings.filters, settings.reading.bots)
    write_table(records, recorder.batches(islice(rows, _ROWS_READ), readings), RECORDS)
    if next(rows, None):
        console.print(f"Only the first {_ROWS_READ:,} rows were read.")
    return settings


def _fates(counts: pd.DataFrame, rejected: pd.DataFrame) -> list[str]:
    totals = counts.drop(columns="file").sum()
    fates = ", ".join(f"{n:,} {fate.replace('_', ' ')}" for fate, n in totals[totals > 0].items())
    reasons = [f"  Line {row.line}: {row.reason}" for row in rejected[:_ROWS_SHOWN].itertuples()]
    return [f"Rows: {fates or 'none'}.", *reasons]


def _shown(post: dict[str, object]) -> list[str]:
    names = ("platform", "id", "parent_id", "thread", "community", "time", "language", "extra")
    fields = ", ".join(f"{name} {post[name]}" for name in names if pd.notna(post[name]))
    text = " ".join(str(post["text"]).split())
    return ["", fields, f"  {text[:_CHARACTERS_SHOWN]}{'…' * (len(text) > _CHARACTERS_SHOWN)}"]
