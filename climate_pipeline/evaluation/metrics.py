"""Scores of one model on one set of rows, with bootstrap intervals over groups."""

import numpy as np
import pandas as pd

from climate_pipeline.models.label_numbers import class_f1, confusion, label_numbers
from climate_pipeline.questions import Question

RESAMPLES = 1000
_CALIBRATION_BINS = 10
_COVERAGES = np.arange(1, 11) / 10


def scores(rows: pd.DataFrame, question: Question, seed: int) -> pd.DataFrame:
    """`rows` has a label, a group and probabilities. The result has one row per metric."""
    return pd.DataFrame(
        [
            (metric, label, draws[0], *interval(draws[1:]), len(rows))
            for (metric, label), draws in score_draws(rows, question, seed).items()
        ],
        columns=["metric", "label", "value", "low", "high", "rows"],
    )


def score_draws(
    rows: pd.DataFrame, question: Question, seed: int, resamples: int = RESAMPLES
) -> dict[tuple[str, str], np.ndarray]:
    """Each metric as observed, then on each resample."""
    labels, probabilities = label_numbers(rows, question), np.stack(rows["probabilities"])
    predicted, confidence = probabilities.argmax(axis=1), probabilities.max(axis=1)
    bins = np.minimum((confidence * _CALIBRATION_BINS).astype(int), _CALIBRATION_BINS - 1)
    overconfidence = np.eye(_CALIBRATION_BINS)[bins] * (confidence - (predicted == labels))[:, None]
    counts = np.hstack([cells(labels, probabilities), overconfidence])
    totals = resampled(counts, rows["group"], seed, resamples)
    count = len(question.labels)
    matrices, errors = totals[:, : count**2].reshape(-1, count, count), totals[:, count**2 :]
    values = _from_confusion(matrices, question.labels)
    values["calibration_error", "all"] = np.abs(errors).sum(1) / matrices.sum((1, 2))
    return values


def confusion_rows(rows: pd.DataFrame, question: Question) -> pd.DataFrame:
    matrix = confusion(label_numbers(rows, question), np.stack(rows["probabilities"]))
    cells = pd.MultiIndex.from_product([question.labels] * 2, names=["label", "predicted"])
    return cells.to_frame(index=False).assign(rows=matrix.ravel())


def coverage_rows(rows: pd.DataFrame, question: Question) -> pd.DataFrame:
    """Accuracy when only the most confident tenth is kept, then two tenths, and so on."""
    probabilities = np.stack(rows["probabilities"])
    order = np.argsort(-probabilities.max(axis=1), kind="stable")
    right = (probabilities.argmax(axis=1) == label_numbers(rows, question))[order]
    kept = np.ceil(_COVERAGES * len(rows) - 1e-9).astype(int)
    return pd.DataFrame({
        "coverage": _COVERAGES,
        "confidence": probabilities.max(axis=1)[order][kept - 1],
        "accuracy": right.cumsum()[kept - 1] / kept,
    })  # fmt: skip


def cells(labels: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Each row's cell of the flattened confusion matrix."""
    count = scores.shape[1]
    return np.eye(count**2)[count * labels + scores.argmax(axis=1)]


def resampled(
    values: np.ndarray, groups: pd.Series, seed: int, resamples: int = RESAMPLES
) -> np.ndarray:
    """Column sums: first as observed, then for each resample of whole groups."""
    per_group = pd.DataFrame(values).groupby(groups.to_numpy()).sum().to_numpy()
    count, random = len(per_group), np.random.default_rng(seed)
    draws = (
        np.bincount(random.integers(count, size=count), minlength=count) for _ in range(resamples)
    )
    return np.array([per_group.sum(axis=0), *(times @ per_group for times in draws)])


def _from_confusion(
    matrices: np.ndarray, labels: tuple[str, ...]
) -> dict[tuple[str, str], np.ndarray]:
    right, true, predicted = matrices.diagonal(0, 1, 2), matrices.sum(2), matrices.sum(1)
    occurs = true + predicted > 0
    per_class = {
        "precision": right / np.maximum(predicted, 1),
        "recall": right / np.maximum(true, 1),
        "f1": np.nan_to_num(class_f1(matrices)),
    }
    values: dict[tuple[str, str], np.ndarray] = {}
    for metric, value in per_class.items():
        values |= {(metric, label): value[:, number] for number, label in enumerate(labels)}
        # As in scikit-learn, a class that is neither true nor predicted is not averaged.
        values[metric, "macro"] = value.sum(1) / occurs.sum(1)
        values[metric, "weighted"] = (value * true).sum(1) / true.sum(1)
    values["f1", "polar"] = per_class["f1"][:, [0, -1]].mean(1)
    values["accuracy", "all"] = right.sum(1) / true.sum(1)
    return values


def interval(draws: np.ndarray) -> tuple[float, float]:
    low, high = np.percentile(draws, [2.5, 97.5])
    return low, high
