"""Turns logits into probabilities that mean what they say, fitted on validation rows."""

import numpy as np
import pandas as pd
from pydantic import BaseModel

from climate_pipeline.models.label_numbers import label_numbers, validation_score
from climate_pipeline.questions import Question

_ROWS_FOR_OWN_SCALE = 200
_OTHER_TARGETS = "*"
# Pulls the temperature towards 1 with the weight of a few rows, which matters when rows are few.
_TEMPERATURE_PRIOR = 5


class Scale(BaseModel):
    temperature: float
    offsets: list[float]


class Calibration(BaseModel):
    """A scale for each target with enough validation rows, and one for all others."""

    scales: dict[str, Scale] = {}

    def probabilities(
        self, logits: np.ndarray, rows: pd.DataFrame, question: Question
    ) -> np.ndarray:
        scaled = logits.astype(float)
        pools = _pools(_targets(rows, question), set(self.scales))
        for pool, scale in self.scales.items():
            scaled[pools == pool] = (logits[pools == pool] + scale.offsets) / scale.temperature
        return softmax(scaled)


def calibrate(
    question: Question,
    logits: np.ndarray,
    validation: pd.DataFrame,
    train: pd.DataFrame,
    shifts: tuple[float, ...] = (0,),
) -> Calibration:
    """Also moves each scale's thresholds towards rare classes, by the best of `shifts`."""
    counts = _targets(validation, question).value_counts()
    own_scale = set(counts.index[counts >= _ROWS_FOR_OWN_SCALE])
    pools, train_pools = (
        _pools(_targets(rows, question), own_scale) for rows in (validation, train)
    )
    labels, train_labels = label_numbers(validation, question), label_numbers(train, question)

    def fitted(pool: str) -> Scale:
        own = pools == pool
        sizes = np.bincount(train_labels[train_pools == pool], minlength=len(question.labels))
        rarity = -np.log(sizes + 10)
        tried = shifts if own.sum() >= _ROWS_FOR_OWN_SCALE else (0,)
        offsets = max(
            (shift * (rarity - rarity.mean()) for shift in tried),
            key=lambda moved: validation_score(validation[own], logits[own] + moved, question),
        )
        temperature = _temperature(logits[own] + offsets, labels[own])
        return Scale(temperature=temperature, offsets=offsets.round(4).tolist())

    return Calibration(scales={pool: fitted(pool) for pool in sorted(set(pools))})


def softmax(logits: np.ndarray) -> np.ndarray:
    weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


def _targets(rows: pd.DataFrame, question: Question) -> pd.Series:
    return rows["target"].str.casefold() if question.target else pd.Series("", rows.index)


def _pools(targets: pd.Series, own_scale: set[str]) -> np.ndarray:
    return targets.where(targets.isin(own_scale), _OTHER_TARGETS).to_numpy()


def _temperature(logits: np.ndarray, labels: np.ndarray) -> float:
    def loss(temperature: float) -> float:
        likelihood = softmax(logits / temperature)[np.arange(len(labels)), labels]
        return -np.log(likelihood + 1e-12).sum() + _TEMPERATURE_PRIOR * np.log(temperature) ** 2

    return round(float(min(np.geomspace(0.25, 16, 200), key=loss)), 4)
