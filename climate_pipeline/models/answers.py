"""Answers that exist already: in a column of the user's, or from a large language model."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import chain
from pathlib import Path

import numpy as np
import orjson
import pandas as pd

from climate_pipeline.corpus.readers.labels import MISSING, LabelReader
from climate_pipeline.errors import PipelineError
from climate_pipeline.questions import Question
from climate_pipeline.runtime.parquet import shards


@dataclass
class KnownAnswers:
    """A labeller that looks its answers up, and is sure of each."""

    question: Question
    labels: pd.Series
    keys: Callable[[pd.DataFrame], pd.Series]
    """Gives each row's key in `labels`."""
    reads_threads = False

    @property
    def version(self) -> str:
        return str(pd.util.hash_pandas_object(self.labels).sum())

    def probabilities(self, rows: pd.DataFrame) -> np.ndarray:
        found = self.labels.reindex(self.keys(rows)).to_numpy(object, na_value="")
        is_label = found[:, None] == np.array(self.question.labels, object)
        return np.where(is_label.any(axis=1, keepdims=True), is_label, np.nan)


def label_reader(question: Question, codes: Mapping[str, str] = {}) -> Callable[[str], str | None]:
    """Reads a label in any of its usual spellings, or by one of the user's `codes`."""
    reader = LabelReader("", codes, {question.name: question})
    return cache(lambda answer: reader.label(question.name, answer))


def column_answers(
    records: list[Path], question: Question, codes_of: Callable[[str], Mapping[str, str]]
) -> tuple[dict[str, str], Counter[str]]:
    """The labels in the question's `answers` column, and the values there that are no label.

    They are read from the records, since a second copy of a post may be the one that has them.
    """
    reader_of = cache(lambda file: label_reader(question, codes_of(file)))
    labels, others = dict[str, str](), Counter[str]()
    for shard in chain.from_iterable(shards(part, ["uid", "file", "extra"]) for part in records):
        for uid, file, extra in shard.dropna().itertuples(index=False):
            answer = orjson.loads(extra).get(question.answers, "").strip()
            if label := reader_of(file)(answer):
                labels.setdefault(uid, label)
            elif answer.lower() not in MISSING:
                others[answer[:40]] += 1
    if not labels:
        raise PipelineError(_none_found(question, others))
    return labels, others


def commonest(answers: Counter[str]) -> str:
    return ", ".join(f"{answer!r} ({count:,})" for answer, count in answers.most_common(3))


def _none_found(question: Question, others: Counter[str]) -> str:
    place = f"study.toml: questions.{question.name}: "
    if not others:
        return f"{place}no file of posts has anything in a column '{question.answers}'."
    return (
        f"{place}the column '{question.answers}' holds none of the labels "
        f"{', '.join(question.labels)}, but {commonest(others)}. Say what they mean under [files]: "
        f'labels = {{ "{next(iter(others))}" = "{question.labels[0]}" }}.'
    )
