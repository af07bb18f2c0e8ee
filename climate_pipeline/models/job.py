"""What a training process is asked to do, and what it answers."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel

from climate_pipeline.models.model import Description, Kind, Model, text_hashes
from climate_pipeline.questions import Question
from climate_pipeline.runtime.context import Runtime
from climate_pipeline.settings import Compute

_FEWEST_ROWS = {"train": 30, "validation": 10}


class Unsound(Exception):
    """A model that must not be used, and must not replace one that can."""


class Job(BaseModel):
    name: str
    trainer: Literal["gat", "sims", "encoder", "teacher", "experiments"]
    question: Question
    examples: Path
    side_examples: list[tuple[Question, Path]] = []
    """Other questions that an encoder learns to answer in the same pass."""
    network_inputs: Path | None = None
    """The reply graph or the token embeddings of the examples."""
    teacher: Path | None = None
    """The folder of the model that an encoder learns from."""
    borrowed_examples: list[Path] = []
    """Other questions' examples, whose training texts a teacher labels too."""
    new_texts: int = 0
    """The most texts that a teacher labels beside its training rows."""
    settings: dict
    query_hashtags: list[str] = []
    seed: int
    compute: Compute
    output: Path
    previous: Path
    """The last output, which stays if this run's model is unsound."""
    checkpoints: Path
    cache: Path | None = None


class Outcome(BaseModel):
    trained: dict[str, float] = {}
    """Each model's validation score."""
    skipped: list[str] = []
    problems: list[str] = []
    models_used: list[str] = []
    device: str = ""
    provenance: str = ""


@dataclass
class Session:
    """The training of one model within a job."""

    job: Job
    name: str
    examples: pd.DataFrame
    checkpoint: Path
    runtime: Runtime
    side_examples: list[tuple[Question, pd.DataFrame]] = field(default_factory=list)

    def side(self, *splits: str) -> pd.DataFrame:
        """Rows keep their numbers in the examples table, which the network's inputs follow."""
        return self.examples[self.examples["split"].isin(splits)]

    @property
    def questions_with_examples(self) -> list[tuple[Question, pd.DataFrame]]:
        return [(self.job.question, self.examples), *self.side_examples]

    @property
    def network_inputs(self) -> Path:
        assert self.job.network_inputs
        return self.job.network_inputs

    def model(
        self, kind: Kind, backbone: str, settings: dict, weights: dict[str, np.ndarray]
    ) -> Model:
        description = Description(
            kind=kind,
            questions=[question for question, _ in self.questions_with_examples],
            backbone=backbone,
            settings=settings,
            query_hashtags=self.job.query_hashtags,
        )
        seen = np.unique(text_hashes(self.side("train"), self.job.question))
        return Model(description, weights, seen)


@dataclass
class Trained:
    model: Model
    held_out: pd.DataFrame
    """The validation and test rows that it has never seen."""
    logits: np.ndarray
    side_outputs: dict[str, np.ndarray] = field(default_factory=dict)
    """What else it gives for those rows: emotions and intensities, or attention."""


def too_few_labels(examples: pd.DataFrame) -> str | None:
    """Why no model can be trained on these rows, if that is so."""
    for split, fewest in _FEWEST_ROWS.items():
        labels = examples.loc[examples["split"] == split, "label"]
        if len(labels) < fewest:
            return f"too few labels: {len(labels)} {split} rows, and it takes {fewest}"
        if labels.nunique() < 2:
            return f"all {split} rows have the same label"
    return None
