"""`climate-pipeline score`: labels one file."""

import glob
import os
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import psutil

from climate_pipeline.commands.score_input import Survey, output_cells, store_rows
from climate_pipeline.commands.terminal import say
from climate_pipeline.corpus.readers.files import read_file
from climate_pipeline.corpus.readers.post import FileReading
from climate_pipeline.errors import PipelineError
from climate_pipeline.models.labelling import ModelLabeller, label_in_shards
from climate_pipeline.questions import BUILT_IN
from climate_pipeline.runtime.context import Runtime
from climate_pipeline.runtime.files import remove, replacing
from climate_pipeline.runtime.progress import following
from climate_pipeline.runtime.spreadsheet import as_spreadsheet_text
from climate_pipeline.scoring import labeller_for, score_rows, with_new_columns
from climate_pipeline.settings import Compute, FileSettings

_UNREAD_FIELDS = (*BUILT_IN, "label", "time", "votes", "audit_key")


@dataclass
class Options:
    task: str
    target: str | None
    model: Path | None
    columns: dict[str, str]
    languages: list[str]
    compute: Compute
    ray_address: str


def score_file(file: Path, output: Path, options: Options) -> None:
    if output.exists() and output.samefile(file):
        raise PipelineError("The output would overwrite the input. Choose another name after -o.")
    if output.suffix.lower() != ".csv" or output.is_dir():
        raise PipelineError("The output is a CSV file: give it a name that ends in .csv.")
    runtime = Runtime(options.compute, ray_address=options.ray_address)
    labeller, counts = labeller_for(options.task, options.model, runtime), Counter[str]()
    question = labeller.question
    reads_targets = question.target and question.name in BUILT_IN and not options.target
    unread = [*_UNREAD_FIELDS, *([] if reads_targets else ["target"])]
    settings = FileSettings(columns=dict.fromkeys(unread, "") | options.columns)
    _remove_leftovers(output)
    with (
        following(say),
        replacing(output) as draft,
        tempfile.TemporaryDirectory(
            ".draft", f".{output.name}.{os.getpid()}.", output.resolve().parent
        ) as folder,
        draft.open("w", encoding="utf-8", newline="") as csv,
    ):
        # Reading it all first finds a damaged file before any time goes into labelling it.
        read = read_file(file, str(file), settings, report=_say_how_read)
        table, survey = store_rows(read, question, file, Path(folder))
        # With a cache, a text that the file repeats is read once.
        runtime.cache_folder = Path(folder)
        for rows in _labelled(table, survey, labeller, options):
            rows.to_csv(csv, index=False, header=not counts)
            counts.update(rows[question.name].fillna("no label"))
    say(
        f"Wrote {output}: "
        + ", ".join(f"{count:,} {label}" for label, count in counts.most_common())
    )


def _say_how_read(reading: FileReading) -> None:
    fields = reading.summary()["fields"]
    say(f"{reading.file}: {reading.layout}{fields and f', with {fields}'}.", "dim")


def _remove_leftovers(output: Path) -> None:
    """A command that was killed outright leaves hidden drafts, which hold a copy of the posts."""
    prefix = f".{output.name}."
    for draft in output.resolve().parent.glob(f"{glob.escape(prefix)}*.draft"):
        process = draft.name.removeprefix(prefix).partition(".")[0]
        if process.isdecimal() and not psutil.pid_exists(int(process)):
            remove(draft)


def _labelled(
    table: Path, survey: Survey, labeller: ModelLabeller, options: Options
) -> Iterator[pd.DataFrame]:
    def label(shard: pd.DataFrame) -> pd.DataFrame:
        labels = score_rows(shard, labeller, options.target, options.languages)
        cells = output_cells(shard, survey).map(as_spreadsheet_text)
        return with_new_columns(cells.rename(columns=as_spreadsheet_text), labels)

    return label_in_shards(table, label, labeller.reads_threads, labeller.predictor.runtime)
