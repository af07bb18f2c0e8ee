"""Runs any stored model on rows of text."""

from collections.abc import Callable, Sequence
from functools import cached_property
from importlib import import_module

import numpy as np
import pandas as pd

from climate_pipeline.corpus.text import model_input, without_hashtags, without_quotes
from climate_pipeline.models.model import Model
from climate_pipeline.runtime.context import Runtime
from climate_pipeline.schemas import LABELS, TEXT_COLUMNS, Task, probability_columns


def text_pairs(rows: pd.DataFrame, task: Task, hashtags: Sequence[str]) -> list[tuple[str, str]]:
    """The two texts that a model reads: post and target, or parent and reply."""
    columns = [
        [without_hashtags(text, hashtags) for text in rows[name]] for name in TEXT_COLUMNS[task]
    ]
    if task == "stance":
        columns = [list(map(without_quotes, columns[0])), list(rows["target"])]
    return [
        (model_input(first), model_input(second)) for first, second in zip(*columns, strict=True)
    ]


class Predictor:
    """Loads the network only when a text is not in the cache."""

    def __init__(self, model: Model, runtime: Runtime, hashtags: Sequence[str] = ()) -> None:
        self.model, self.runtime, self.task = model, runtime, model.description.task
        self.hashtags = [*model.description.query_hashtags, *hashtags]
        runtime.models_used.add(model.description.backbone)

    @property
    def reads_threads(self) -> bool:
        """Whether a pair's result depends on the thread above it, which a shard would cut."""
        return self.model.description.kind == "gat"

    def label(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The most probable label and every label's probability, for rows with words to read."""
        rows = rows[rows[TEXT_COLUMNS[self.task]].map(model_input).astype(bool).all(axis=1)]
        probabilities = self.probabilities(rows)
        labels = pd.DataFrame(probabilities.round(6), rows.index, probability_columns(self.task))
        best = np.take(LABELS[self.task], probabilities.argmax(axis=1))
        labels.insert(0, self.task, pd.array(best, dtype="str"))
        return labels

    def probabilities(self, rows: pd.DataFrame) -> np.ndarray:
        targets = (
            rows["target"] if self.task == "stance" else pd.Series([""] * len(rows), dtype=str)
        )
        return self.model.description.calibration.probabilities(self.logits(rows), targets)

    def logits(self, rows: pd.DataFrame) -> np.ndarray:
        if rows.empty:
            return np.empty((0, 3))
        pairs = text_pairs(rows, self.task, self.hashtags)
        if self.reads_threads:
            return self._network(pairs, rows)
        return self.runtime.vectors(f"{self.task} labels", self.model.version, pairs, self._compute)

    def _compute(self, pairs: list[tuple[str, str]]) -> np.ndarray:
        return self._network(pairs)

    @cached_property
    def _network(self) -> Callable[..., np.ndarray]:
        module = import_module(f"climate_pipeline.models.{self.model.description.kind}")
        return module.load(self.model, self.runtime)
