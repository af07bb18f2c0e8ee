"""Labels posts or pairs without a study."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

import pandas as pd

from climate_pipeline.corpus.language import is_readable, language_code
from climate_pipeline.corpus.readers.columns import find_columns
from climate_pipeline.corpus.readers.files import MAX_TEXT
from climate_pipeline.corpus.readers.grid import as_text
from climate_pipeline.corpus.text import repair
from climate_pipeline.errors import PipelineError, suggestion
from climate_pipeline.models.model import SHIPPED, load_model
from climate_pipeline.models.predictor import Predictor
from climate_pipeline.runtime.context import Runtime
from climate_pipeline.runtime.files import files_in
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
) -> pd.DataFrame:
    """The posts as a table that has gained a label and one `p_<label>` per class.

    `posts` is a DataFrame, a list of texts, or for agreement a list of (parent, reply).
    `target` overrides a `target` column; without either, stance is towards climate change.
    `model` is a folder from a study's output/models/. `columns` maps a field, such as `text`,
    to a column with an unusual name.
    """
    predictor = open_predictor(task, model, device)
    table = posts if isinstance(posts, pd.DataFrame) else _as_table(posts, task)
    rows = _fields(table, task, columns or {})
    labels = label_rows(rows, predictor, target, list(languages))
    return with_new_columns(table, labels.set_axis(table.index))


def open_predictor(task: Task, model: str | Path | None, device: str) -> Predictor:
    if task not in LABELS:
        raise PipelineError(f"There is no task '{task}'. {suggestion(task, LABELS)}")
    folder = Path(model or SHIPPED / task).resolve()
    predictor = _predictor(
        folder, device, tuple(file.stat().st_mtime_ns for file in files_in(folder))
    )
    if predictor.task != task:
        raise PipelineError(f"The model in {model} labels {predictor.task}, not {task}.")
    return predictor


@lru_cache(maxsize=2)
def _predictor(folder: Path, device: Any, saved_at: tuple[int, ...]) -> Predictor:
    """A notebook's second call finds the network loaded, unless it was trained again since."""
    return Predictor(load_model(folder), Runtime(Compute(device=device)))


def label_rows(
    rows: pd.DataFrame, predictor: Predictor, target: str | None, languages: list[str]
) -> pd.DataFrame:
    """Labels for rows of texts, a target and a language. Rows with nothing to read get none."""
    task, about = predictor.task, predictor.model.description
    rows = rows.copy()
    readable = is_readable(rows["language"].map(language_code, na_action="ignore"), languages)
    for name in TEXT_COLUMNS[task]:
        rows[name] = rows[name].map(repair).astype(str)
    if task == "stance":
        rows["target"] = target or rows["target"].fillna(about.target)
        others = set(rows["target"].str.casefold()) - {about.target.casefold()}
        if about.kind == "sims" and others:
            raise PipelineError(f"SIMS reads no target: it knows only '{about.target}'.")
    else:
        rows["parent_uid"], rows["reply_uid"] = _comment_keys(rows)
    return predictor.label(rows[readable]).reindex(rows.index)


def with_new_columns(table: pd.DataFrame, labels: pd.DataFrame) -> pd.DataFrame:
    """A column of the user's that has a new column's name, such as their own labels, is kept."""
    names = {}
    for name in table.columns.intersection(labels.columns):
        names[name] = f"{name}_input"
        while names[name] in table.columns:
            names[name] += "_input"
    return table.rename(columns=names).assign(**{name: labels[name].array for name in labels})


def _comment_keys(rows: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """For the GAT: a comment is known by its id, and without ids each pair stands alone."""
    alone = "pair " + rows.index.astype(str).to_series(index=rows.index)
    parent, reply = (
        rows[name] + "\0" + rows[text]
        for name, text in (("parent_id", "parent_text"), ("id", "reply_text"))
    )
    return parent.fillna(alone + " parent"), reply.fillna(alone)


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
    if task == "stance" and not all(
        any(map(str.isalpha, value)) for value in rows["target"].dropna()
    ):
        raise PipelineError("The column 'target' holds no statements. Pass columns={'target': ''}.")
    return rows.assign(reply_text=rows["text"])
