"""Assets for the canonical tables, in which all platforms meet."""

from pathlib import Path
from typing import Any

import pandas as pd

from climate_pipeline.assets.metadata import bar_chart
from climate_pipeline.assets.sources import record_files
from climate_pipeline.assets.stage import NotApplicable, Stage, Step, stage
from climate_pipeline.corpus.accounting import count_rows, rejections
from climate_pipeline.corpus.canonical import distinct_posts, reply_pairs
from climate_pipeline.corpus.labels import joined_labels
from climate_pipeline.corpus.platforms import PLATFORMS
from climate_pipeline.corpus.readings import HOW_TO_CHANGE, described, readings_of_files
from climate_pipeline.corpus.schemas import (
    FILE_READINGS,
    LABELLED,
    POSTS,
    REJECTED_ROWS,
    REPLIES,
    ROW_COUNTS,
)
from climate_pipeline.errors import PipelineError
from climate_pipeline.questions import Question
from climate_pipeline.runtime.parquet import Rows
from climate_pipeline.settings import Settings

# A job for one platform may run before the other platforms' files were ever read.
Source = Path | None
OWN_SOURCES = [platform.asset for platform in PLATFORMS.values()]
_SOURCES = [*OWN_SOURCES, "public_corpora"]
_FILES_SHOWN = 8


def source_records(*sources: Source) -> list[Path]:
    if not any(sources):
        raise PipelineError("No files have been read yet: materialize the sources first.")
    return record_files(*sources)


@stage("corpus", POSTS, version="4", gathers=_SOURCES)
def posts(**gathered: Source) -> Rows:
    """One row per post, with its text repaired and its author under a pseudonym."""
    return distinct_posts(source_records(*gathered.values()))


@stage("corpus", REPLIES, version="2", gathers=_SOURCES)
def replies(**gathered: Source) -> Rows:
    """One row per reply whose parent is known."""
    return reply_pairs(source_records(*gathered.values()))


@stage("corpus", REJECTED_ROWS, version="1", gathers=_SOURCES)
def rejected_rows(
    posts: Path, replies: Path, asked: dict[str, Question], **gathered: Source
) -> Rows:
    """One row per input row that could not be used, with its file, line and reason."""
    return rejections(source_records(*gathered.values()), posts, replies, asked)


def _totals(path: Path) -> dict[str, Any]:
    return {name: int(total) for name, total in pd.read_parquet(path).iloc[:, 1:].sum().items()}


@stage("corpus", ROW_COUNTS, version="2", gathers=_SOURCES, summary=_totals)
def row_counts(posts: Path, rejected_rows: Path, languages: list[str], **gathered: Source) -> Rows:
    """One row per input file: how many of its rows were read, and why the others were not."""
    records = source_records(*gathered.values())
    return count_rows(records, posts, rejected_rows, languages)


@stage("corpus", FILE_READINGS, version="1", gathers=OWN_SOURCES)
def file_readings(
    step: Step, posts: Path, replies: Path, row_counts: Path, **gathered: Source
) -> Rows:
    """One row per file of raw/: its layout, which column became which field, and warnings."""
    if not any(gathered.values()):
        raise NotApplicable("raw/ has not been read")
    files = readings_of_files(record_files(*gathered.values()), posts, replies, row_counts)
    if files.empty:
        raise NotApplicable("raw/ holds no files")
    # Those with warnings come first, and a folder of like files is shown by one of them.
    ranked = files.sort_values("warnings", key=pd.isna, kind="stable")
    shown = ranked[ranked["warnings"].notna() | ~ranked.duplicated(["layout", "fields"])]
    shown = shown[:_FILES_SHOWN] if len(files) > _FILES_SHOWN else files
    step.notes += [line for file in shown.itertuples() for line in described(file)]
    if others := len(files) - len(shown):
        step.notes.append(f"output/file_readings.parquet has the other {others:,} files.")
    step.notes.append(HOW_TO_CHANGE)
    return files


def _label_chart(path: Path) -> dict[str, Any]:
    counts = pd.read_parquet(path).groupby(["corpus", "label"]).size()
    return {"chart": bar_chart(counts, "Labelled rows")} if len(counts) else {}


@stage("corpus", LABELLED, version="2", gathers=_SOURCES, summary=_label_chart)
def labels(posts: Path, replies: Path, asked: dict[str, Question], **gathered: Source) -> Rows:
    """One row per label: a question, a post or pair, and a target if the question has one."""
    records = source_records(*gathered.values())
    joined = joined_labels(records, posts, replies, asked)
    if joined.empty:
        raise NotApplicable("no row has a label")
    return joined


def stages(settings: Settings) -> list[Stage]:
    return [
        posts,
        replies,
        rejected_rows,
        row_counts,
        file_readings,
        labels,
    ]
