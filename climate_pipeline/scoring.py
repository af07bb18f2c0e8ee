"""Labels posts or pairs without a study."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import pandas as pd

from climate_pipeline.corpus.bots import Bots
from climate_pipeline.corpus.language import languages_of
from climate_pipeline.corpus.readers.columns import find_columns
from climate_pipeline.corpus.readers.files import MAX_TEXT
from climate_pipeline.corpus.readers.grid import as_text
from climate_pipeline.corpus.readers.post import Post
from climate_pipeline.corpus.repair import repair
from climate_pipeline.corpus.text import is_statement
from climate_pipeline.errors import PipelineError
from climate_pipeline.evaluation.stored import StoredModels, files_behind
from climate_pipeline.models.labelling import ModelLabeller, is_asked, label_in_shards, label_rows
from climate_pipeline.models.model import shipped_folder
from climate_pipeline.questions import BUILT_IN, Question
from climate_pipeline.runtime.context import Runtime
from climate_pipeline.settings import Compute

_SAMPLE_ROWS = 1000
_TARGETLESS = {"sims": "SIMS", "regression": "A regression"}


def score(
    posts: pd.DataFrame | Iterable[str] | Iterable[tuple[str, str]],
    task: str = "stance",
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
    `task` is topic, stance, claim, agreement, or a question that `model` answers.
    `target` overrides a `target` column; without either, stance is towards climate change.
    `model` is a study's folder, or a folder from its output/models/. `columns` maps a field, such
    as `text`, to a column with an unusual name. `ray_address` has a Ray cluster do the work.
    """
    folder = Path(model).resolve() if model else None
    saved_at = tuple(file.stat().st_mtime_ns for file in files_behind(folder or shipped_folder()))
    labeller = _labeller(task, folder, device, ray_address, saved_at)
    question, runtime = labeller.question, labeller.predictor.runtime
    table = posts if isinstance(posts, pd.DataFrame) else _as_table(posts, question)
    label = partial(score_rows, labeller=labeller, target=target, languages=list(languages))
    rows = _fields(table, question, columns or {})
    labels = pd.concat(label_in_shards(rows, label, labeller.reads_threads, runtime))
    return with_new_columns(table, labels.set_axis(table.index))


def labeller_for(task: str, folder: Path | None, runtime: Runtime) -> ModelLabeller:
    """Who answers `task`: a study's chosen model, the model in `folder`, or the shipped one."""
    return StoredModels(folder, runtime).labeller(task)


@lru_cache(maxsize=2)
def _labeller(
    task: str, folder: Path | None, device: Any, ray_address: str, saved_at: tuple[int, ...]
) -> ModelLabeller:
    """A notebook's second call finds the network loaded, unless it was trained again since."""
    return labeller_for(task, folder, Runtime(Compute(device=device), ray_address=ray_address))


def score_rows(
    rows: pd.DataFrame, labeller: ModelLabeller, target: str | None, languages: Sequence[str]
) -> pd.DataFrame:
    """Labels for rows of texts, a target and a language. Rows with nothing to read get none."""
    question = labeller.question
    if target and not question.target:
        raise PipelineError(f"A target is for a question of stance, which {question.name} is not.")
    if languages:
        rows = rows.assign(language=languages_of(rows[question.text_columns[-1]], rows["language"]))
    if question.target:
        # As in a study, a file's `target` column cannot change what an own question is about.
        stated = rows["target"].fillna(question.target)
        rows = rows.assign(
            target=target or (stated if question.name in BUILT_IN else question.target)
        )
        others = set(rows["target"].str.casefold()) - {question.target.casefold()}
        if others and (kind := _TARGETLESS.get(labeller.predictor.model.description.kind)):
            raise PipelineError(f"{kind} reads no target: it knows only '{question.target}'.")
    return _labels(rows, labeller, languages)


def _labels(rows: pd.DataFrame, labeller: ModelLabeller, languages: Sequence[str]) -> pd.DataFrame:
    question, applies = labeller.question, pd.Series(True, rows.index)
    for condition in labeller.conditions:
        other = condition.question
        texts = rows.assign(text=rows[question.text_columns[-1]], target=other.target)
        applies &= _labels(texts, condition, languages)[other.name] == question.only[other.name]
    asked = is_asked(rows, question, languages)
    return label_rows(rows.assign(is_asked=asked, applies=applies), question, labeller)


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


def _as_table(posts: Iterable[Any], question: Question) -> pd.DataFrame:
    items = [posts] if isinstance(posts, str) else list(posts)
    if question.about == "posts" and all(map(pd.api.types.is_scalar, items)):
        return pd.DataFrame(
            {"text": items}, index=posts.index if isinstance(posts, pd.Series) else None
        )
    if question.about == "replies" and all(
        isinstance(item, tuple | list) and len(item) == 2 for item in items
    ):
        return pd.DataFrame(items, columns=question.text_columns)
    raise PipelineError(
        "Pass a DataFrame, texts, or for a question about replies (parent, reply) pairs."
    )


def _fields(table: pd.DataFrame, question: Question, columns: Mapping[str, str]) -> pd.DataFrame:
    sample = [
        list(map(as_text, row)) for row in table.head(_SAMPLE_ROWS).to_numpy(object, na_value=None)
    ]
    found = find_columns(list(map(str, table.columns)), columns, "The table", sample=sample)
    needed = ["text"] if question.about == "posts" else ["parent_text", "text"]
    for field in needed:
        if field not in found:
            raise PipelineError(
                f"The table needs the columns {', '.join(question.text_columns)}. "
                f"Name others with columns={{'{field}': 'NAME'}}."
            )
    rows = pd.DataFrame(index=range(len(table)))
    for field in (*needed, "target", "language", "id", "parent_id", "author"):
        values = (
            table.iloc[:, found[field]].to_numpy(object, na_value=None)
            if field in found
            else [None] * len(table)
        )
        texts = pd.Series(list(map(as_text, values)), dtype=str)
        rows[field] = texts if field in needed else texts.where(texts.str.strip() != "")
    if any(rows[field].str.len().max() > MAX_TEXT for field in needed):
        raise PipelineError(f"A text is over {MAX_TEXT:,} characters long.")
    if question.target and not all(map(is_statement, rows["target"].dropna())):
        raise PipelineError("The column 'target' holds no statements. Pass columns={'target': ''}.")
    rows[needed] = rows[needed].map(repair).astype(str)
    bots, authors = Bots([]), rows["author"].to_numpy(object, na_value=None)
    posts = (Post(text, author=name) for text, name in zip(rows["text"], authors, strict=True))
    rows.loc[list(map(bots.wrote, posts)), "text"] = ""
    return rows if question.about == "posts" else as_pairs(rows)
