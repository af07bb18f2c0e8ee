"""What a training run is given, and what it reports."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel

from climate_pipeline.models.model import Description, Kind, Model, text_hashes
from climate_pipeline.runtime.context import Runtime
from climate_pipeline.schemas import Task
from climate_pipeline.settings import Compute

_FEWEST_ROWS = {"train": 30, "validation": 10}


class Unsound(Exception):
    """A model that must not be used, and must not replace one that can."""


class Job(BaseModel):
    name: str
    trainer: Literal["gat", "sims", "encoder", "teacher", "experiments"]
    task: Task
    examples: Path
    features: Path | None = None
    """The reply graphs, the token embeddings, a teacher's lessons, or texts for a teacher."""
    settings: dict
    target: str = ""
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

    def side(self, *splits: str) -> pd.DataFrame:
        """Rows keep their numbers in the examples table, which the features follow."""
        return self.examples[self.examples["split"].isin(splits)]

    @property
    def features(self) -> Path:
        assert self.job.features
        return self.job.features

    def model(
        self, kind: Kind, backbone: str, settings: dict, weights: dict[str, np.ndarray]
    ) -> Model:
        description = Description(
            kind=kind,
            task=self.job.task,
            backbone=backbone,
            settings=settings,
            target=self.job.target,
            query_hashtags=self.job.query_hashtags,
        )
        return Model(
            description, weights, np.unique(text_hashes(self.side("train"), self.job.task))
        )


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
