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
    """Also moves the thresholds towards rare classes, by whichever of `shifts` scores best."""
    counts = _targets(validation, question).value_counts()
    own_scale = set(counts.index[counts >= _ROWS_FOR_OWN_SCALE])
    pools, train_pools = (
        _pools(_targets(rows, question), own_scale) for rows in (validation, train)
    )
    labels, train_labels = label_numbers(validation, question), label_numbers(train, question)

    def fitted(shift: float) -> Calibration:
        scales = {}
        for pool in sorted(set(pools)):
            sizes = np.bincount(train_labels[train_pools == pool], minlength=len(question.labels))
            rarity = -np.log(sizes + 10)
            offsets = shift * (rarity - rarity.mean())
            temperature = _temperature(logits[pools == pool] + offsets, labels[pools == pool])
            scales[pool] = Scale(temperature=temperature, offsets=offsets.round(4).tolist())
        return Calibration(scales=scales)

    def score(calibration: Calibration) -> float:
        probabilities = calibration.probabilities(logits, validation, question)
        return validation_score(validation, probabilities, question)

    return max(map(fitted, shifts if own_scale else (0,)), key=score)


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
