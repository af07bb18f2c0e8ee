"""Runs any stored model on rows of text."""

from collections.abc import Callable, Sequence
from functools import cached_property
from importlib import import_module

import numpy as np
import pandas as pd

from climate_pipeline.models.inputs import Pair, passages
from climate_pipeline.models.model import Model
from climate_pipeline.models.outputs import Layout
from climate_pipeline.questions import Question
from climate_pipeline.runtime.context import Runtime


class Predictor:
    """Loads the network only when a text is not in the cache."""

    def __init__(self, model: Model, runtime: Runtime, hashtags: Sequence[str] = ()) -> None:
        self.model, self.runtime = model, runtime
        self.hashtags = [*model.description.query_hashtags, *hashtags]
        self.layout = Layout(model.description.questions)
        # Even without a cache on disk, a second question about the same rows takes no new pass.
        self._latest: tuple[list[Pair], list[np.ndarray]] = ([], [])
        runtime.models_used.add(model.description.backbone)

    @property
    def reads_threads(self) -> bool:
        """Whether a pair's result depends on the thread above it, which a shard would cut."""
        return self.model.description.kind == "gat"

    def probabilities(self, rows: pd.DataFrame, question: Question) -> np.ndarray:
        calibration = self.model.description.calibrations[self._own(question).name]
        return calibration.probabilities(self.logits(rows, question), rows, question)

    def logits(self, rows: pd.DataFrame, question: Question) -> np.ndarray:
        if rows.empty:
            return np.empty((0, len(question.labels)))
        pairs, spans = passages(rows, question, self.hashtags)
        if self.reads_threads:
            return self._network(pairs, rows)
        own, outputs = self._own(question), zip(self._outputs(pairs), spans, strict=True)
        return np.stack([self.layout.logits(output, own, span) for output, span in outputs])

    def _own(self, question: Question) -> Question:
        own = self.model.description.answering(question)
        assert own, f"the model does not answer {question.name}"
        return own

    def _outputs(self, pairs: list[Pair]) -> list[np.ndarray]:
        def compute(new: list[Pair]) -> list[bytes]:
            return [output.astype("f4").tobytes() for output in self._network(new)]

        known, outputs = self._latest
        if pairs != known:
            stored = self.runtime.per_text("model outputs", self.model.version, pairs, compute)
            outputs = [np.frombuffer(output, "f4") for output in stored]
            self._latest = pairs, outputs
        return outputs

    @cached_property
    def _network(self) -> Callable[..., np.ndarray]:
        module = import_module(f"climate_pipeline.models.{self.model.description.kind}")
        return module.load(self.model, self.runtime)
