"""The one way from rows to labels, for `score`, the Python call and the assets."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from climate_pipeline.corpus.language import is_readable
from climate_pipeline.corpus.threads import own_rows, shards_with_ancestors
from climate_pipeline.models.inputs import text_pairs
from climate_pipeline.models.predictor import Predictor
from climate_pipeline.questions import Question
from climate_pipeline.runtime.context import Runtime
from climate_pipeline.runtime.parquet import row_count, shards, split
from climate_pipeline.runtime.progress import Progress


class Labeller(Protocol):
    """Whatever answers one question."""

    @property
    def version(self) -> str:
        """Changes whenever its answers would."""

    @property
    def reads_threads(self) -> bool:
        """Whether it needs the pairs above a pair in the same call."""

    def probabilities(self, rows: pd.DataFrame) -> np.ndarray:
        """One row each, with a column per label. A row of NaN is no answer."""


@dataclass
class ModelLabeller:
    predictor: Predictor
    question: Question
    conditions: Sequence[ModelLabeller] = ()
    """Who answers the questions of its `only`, outside a study."""

    @property
    def version(self) -> str:
        return self.predictor.model.version

    @property
    def reads_threads(self) -> bool:
        return self.predictor.reads_threads

    def probabilities(self, rows: pd.DataFrame) -> np.ndarray:
        return self.predictor.probabilities(rows, self.question)


def is_asked(rows: pd.DataFrame, question: Question, languages: Sequence[str]) -> pd.Series:
    """Whether a row has words to read, in a language of the study, that the question is for."""
    pairs = text_pairs(rows, question)
    asked = is_readable(rows["language"], languages) & np.array(list(map(all, pairs)), bool)
    if question.mentions:
        terms = "|".join(r"\s+".join(map(re.escape, term.split())) for term in question.mentions)
        pattern = re.compile(rf"(?<![^\W_])(?:{terms})", re.IGNORECASE)
        texts = (" ".join(pair[: len(question.text_columns)]) for pair in pairs)
        asked &= np.array([bool(pattern.search(text)) for text in texts], bool)
    return asked


def label_rows(rows: pd.DataFrame, question: Question, labeller: Labeller) -> pd.DataFrame:
    """The most probable label, and every label's probability, where the column `is_asked` is true.

    Where the column `applies` is false, as the question's `only` is not met, the label is empty.
    """
    asked = rows[rows["is_asked"]]
    probabilities = labeller.probabilities(asked)
    table = pd.DataFrame(probabilities.round(6), asked.index, question.probability_columns)
    best = pd.Series(np.take(question.labels, probabilities.argmax(axis=1)), asked.index, str)
    table.insert(
        0, question.name, best.where(table.notna().all(axis=1) & asked.get("applies", True))
    )
    return table.reindex(rows.index)


def label_in_shards(
    rows: Path | pd.DataFrame,
    label: Callable[[pd.DataFrame], pd.DataFrame],
    reads_threads: bool,
    runtime: Runtime,
) -> Iterator[pd.DataFrame]:
    """`label`'s result for all rows of a Parquet file or a table, in their order."""
    if isinstance(rows, Path):
        read, count = shards_with_ancestors if reads_threads else shards, row_count(rows)
        parts = read(rows, pq.read_schema(rows).names)
    else:
        parts, count = iter([rows]) if reads_threads or rows.empty else split(rows), len(rows)

    def own_labels(shard: pd.DataFrame) -> pd.DataFrame:
        return label(shard).loc[own_rows(shard).index]

    return runtime.map_shards(own_labels, parts, Progress("Labelling rows", count))
