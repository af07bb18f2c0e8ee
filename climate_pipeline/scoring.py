"""Labels posts or pairs without a study."""

from collections.abc import Iterable, Mapping
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import pandas as pd

from climate_pipeline.corpus.language import is_readable, language_code
from climate_pipeline.corpus.readers.columns import find_columns
from climate_pipeline.corpus.readers.files import MAX_TEXT
from climate_pipeline.corpus.readers.grid import as_text
from climate_pipeline.corpus.repair import repair
from climate_pipeline.corpus.text import is_statement
from climate_pipeline.errors import PipelineError, suggestion
from climate_pipeline.models.model import SHIPPED, Model, load_model
from climate_pipeline.models.predictor import Predictor
from climate_pipeline.runtime.context import Runtime
from climate_pipeline.runtime.files import files_in
from climate_pipeline.runtime.parquet import split
from climate_pipeline.runtime.progress import Progress
from climate_pipeline.schemas import LABELS, TEXT_COLUMNS, Task
from climate_pipeline.settings import Compute


def score(
    posts: pd.DataFrame | Iterable[str] | Iterable[tuple[str, str]],
    task: Task = "stance",
    *,
    target: str | None = None,
    model: str | Path | None = None,
    columns: Mapping[str, str] | None = None,
    languages: Iterable[str] = ("en",),
    device: str = "auto",
    ray_address: str = "",
) -> pd.DataFrame:
    """The posts as a table that has gained a label and one `p_<label>` per class.

    `posts` is a DataFrame, a list of texts, or for agreement a list of (parent, reply).
    `target` overrides a `target` column; without either, stance is towards climate change.
    `model` is a folder from a study's output/models/. `columns` maps a field, such as `text`,
    to a column with an unusual name. `ray_address` has a Ray cluster do the work.
    """
    folder = Path(model).resolve() if model else None
    saved_at = tuple(file.stat().st_mtime_ns for file in files_in(folder)) if folder else ()
    predictor = _predictor(task, folder, device, ray_address, saved_at)
    table = posts if isinstance(posts, pd.DataFrame) else _as_table(posts, task)
    rows = _fields(table, task, columns or {})
    label = partial(label_rows, predictor=predictor, target=target, languages=list(languages))
    # In one piece, each distinct text is labelled once, and no thread is cut.
    is_whole = not ray_address or predictor.reads_threads or rows.empty
    parts, progress = [rows] if is_whole else split(rows), Progress("Labelling rows", len(rows))
    labels = pd.concat(predictor.runtime.map_shards(label, parts, progress))
    return with_new_columns(table, labels.set_axis(table.index))


def model_for(task: Task, folder: str | Path | None) -> Model:
    if task not in LABELS:
        raise PipelineError(f"There is no task '{task}'. {suggestion(task, LABELS)}")
    model = load_model(Path(folder or SHIPPED / task).resolve())
    if model.description.task != task:
        raise PipelineError(f"The model in {folder} labels {model.description.task}, not {task}.")
    return model


@lru_cache(maxsize=2)
def _predictor(
    task: Task, folder: Path | None, device: Any, ray_address: str, saved_at: tuple[int, ...]
) -> Predictor:
    """A notebook's second call finds the network loaded, unless it was trained again since."""
    runtime = Runtime(Compute(device=device), ray_address=ray_address)
    return Predictor(model_for(task, folder), runtime)


def label_rows(
    rows: pd.DataFrame, predictor: Predictor, target: str | None, languages: list[str]
) -> pd.DataFrame:
    """Labels for rows of texts, a target and a language. Rows with nothing to read get none."""
    task, about = predictor.task, predictor.model.description
    rows = rows.copy()
    readable = is_readable(rows["language"].map(language_code, na_action="ignore"), languages)
    if task == "stance":
        rows["target"] = target or rows["target"].fillna(about.target)
        others = set(rows["target"].str.casefold()) - {about.target.casefold()}
        if about.kind == "sims" and others:
            raise PipelineError(f"SIMS reads no target: it knows only '{about.target}'.")
    return predictor.label(rows[readable]).reindex(rows.index)


def with_new_columns(table: pd.DataFrame, labels: pd.DataFrame) -> pd.DataFrame:
    """A column of the user's that has a new column's name, such as their own labels, is kept."""
    names = {}
    for name in table.columns.intersection(labels.columns):
        names[name] = f"{name}_input"
        while names[name] in table.columns:
            names[name] += "_input"
    return table.rename(columns=names).assign(**{name: labels[name].array for name in labels})


def as_pairs(rows: pd.DataFrame) -> pd.DataFrame:
    """For the GAT: a comment is known by its id, and without ids each pair stands alone."""
    alone = "pair " + rows.index.astype(str).to_series(index=rows.index)
    parent = rows["parent_id"].fillna(alone + " parent") + " " + rows["parent_text"]
    reply = rows["id"].fillna(alone) + " " + rows["text"]
    return rows.assign(
        reply_text=rows["text"],
        parent_uid=pd.util.hash_pandas_object(parent, index=False, categorize=False),
        reply_uid=pd.util.hash_pandas_object(reply, index=False, categorize=False),
    )


def _as_table(posts: Iterable[Any], task: Task) -> pd.DataFrame:
    items = [posts] if isinstance(posts, str) else list(posts)
    if task == "stance" and all(map(pd.api.types.is_scalar, items)):
        return pd.DataFrame(
            {"text": items}, index=posts.index if isinstance(posts, pd.Series) else None
        )
    if task == "agreement" and all(
        isinstance(item, tuple | list) and len(item) == 2 for item in items
    ):
        return pd.DataFrame(items, columns=TEXT_COLUMNS[task])
    raise PipelineError(
        "Pass a DataFrame, texts for stance, or (parent, reply) pairs for agreement."
    )


def _fields(table: pd.DataFrame, task: Task, columns: Mapping[str, str]) -> pd.DataFrame:
    found = find_columns([str(name) for name in table.columns], columns, "The table")
    needed = ["text"] if task == "stance" else ["parent_text", "text"]
    for field in needed:
        if field not in found:
            raise PipelineError(
                f"The table needs the columns {', '.join(TEXT_COLUMNS[task])}. "
                f"Name others with columns={{'{field}': 'NAME'}}."
            )
    rows = pd.DataFrame(index=range(len(table)))
    for field in (*needed, "target", "language", "id", "parent_id"):
        values = (
            table.iloc[:, found[field]].to_numpy(object, na_value=None)
            if field in found
            else [None] * len(table)
        )
        texts = pd.Series(list(map(as_text, values)), dtype=str)
        rows[field] = texts if field in needed else texts.where(texts.str.strip() != "")
    if any(rows[field].str.len().max() > MAX_TEXT for field in needed):
        raise PipelineError(f"A text is over {MAX_TEXT:,} characters long.")
    if task == "stance" and not all(map(is_statement, rows["target"].dropna())):
        raise PipelineError("The column 'target' holds no statements. Pass columns={'target': ''}.")
    rows[needed] = rows[needed].map(repair).astype(str)
    return rows if task == "stance" else as_pairs(rows)
