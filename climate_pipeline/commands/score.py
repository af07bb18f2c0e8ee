"""`climate-pipeline score`: labels one file."""

import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq

from climate_pipeline.commands.score_input import Survey, output_cells, store_rows
from climate_pipeline.commands.terminal import say
from climate_pipeline.corpus.readers.columns import LABEL_FIELDS
from climate_pipeline.corpus.readers.files import read_file
from climate_pipeline.corpus.threads import own_rows, shards_with_ancestors
from climate_pipeline.errors import PipelineError
from climate_pipeline.models.predictor import Predictor
from climate_pipeline.runtime.context import Runtime
from climate_pipeline.runtime.files import replacing
from climate_pipeline.runtime.parquet import row_count, shards
from climate_pipeline.runtime.progress import Progress, following
from climate_pipeline.runtime.spreadsheet import as_spreadsheet_text
from climate_pipeline.schemas import Task
from climate_pipeline.scoring import label_rows, model_for, with_new_columns
from climate_pipeline.settings import Compute, FileSettings

_UNREAD_FIELDS = (*LABEL_FIELDS, "time", "votes", "audit_key")


@dataclass
class Options:
    task: Task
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
    task, counts = options.task, Counter[str]()
    unread = [*_UNREAD_FIELDS, *(["target"] if options.target or task == "agreement" else [])]
    settings = FileSettings(columns=dict.fromkeys(unread, "") | options.columns)
    model = model_for(task, options.model)
    with (
        following(say),
        replacing(output) as draft,
        tempfile.TemporaryDirectory(".draft", ".", output.resolve().parent) as folder,
        draft.open("w", encoding="utf-8", newline="") as csv,
    ):
        # Reading it all first finds a damaged file before any time goes into labelling it.
        table, survey = store_rows(read_file(file, str(file), settings), task, file, Path(folder))
        predictor = Predictor(model, Runtime(options.compute, Path(folder), options.ray_address))
        for rows in _labelled(table, survey, predictor, options):
            rows.to_csv(csv, index=False, header=not counts)
            counts.update(rows[task].fillna("no label"))
    say(
        f"Wrote {output}: "
        + ", ".join(f"{count:,} {label}" for label, count in counts.most_common())
    )


def _labelled(
    table: Path, survey: Survey, predictor: Predictor, options: Options
) -> Iterator[pd.DataFrame]:
    def label(shard: pd.DataFrame) -> pd.DataFrame:
        labels = label_rows(shard, predictor, options.target, options.languages)
        rows = own_rows(shard)
        cells = output_cells(rows, survey).map(as_spreadsheet_text)
        return with_new_columns(cells.rename(columns=as_spreadsheet_text), labels.loc[rows.index])

    read = shards_with_ancestors if predictor.reads_threads else shards
    parts = read(table, pq.read_schema(table).names)
    return predictor.runtime.map_shards(label, parts, Progress("Labelling rows", row_count(table)))
