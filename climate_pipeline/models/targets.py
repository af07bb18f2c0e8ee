"""Labels as numbers, and the score by which models are chosen."""

import numpy as np
import pandas as pd

from climate_pipeline.schemas import LABELS, Task


def label_numbers(rows: pd.DataFrame, task: Task) -> np.ndarray:
    return np.array([LABELS[task].index(label) for label in rows["label"]], dtype=int)


def soft_labels(rows: pd.DataFrame, task: Task) -> np.ndarray:
    """Halfway between the label and its share of votes, with the dissent split evenly."""
    share = (1 + rows["votes"].to_numpy()[:, None]) / 2
    return np.where(np.eye(3, dtype=bool)[label_numbers(rows, task)], share, (1 - share) / 2)


def confusion(labels: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    return np.bincount(3 * labels + predicted, minlength=9).reshape(3, 3)


def class_f1(matrix: np.ndarray) -> np.ndarray:
    """For a stack of confusion matrices too. NaN for a class that is neither true nor predicted."""
    with np.errstate(invalid="ignore"):
        return 2 * matrix.diagonal(0, -2, -1) / (matrix.sum(-1) + matrix.sum(-2))


def validation_score(rows: pd.DataFrame, scores: np.ndarray, task: Task) -> float:
    """Macro-F1, averaged over corpora so that a small one counts as much as a large one."""
    labels, predicted = label_numbers(rows, task), scores.argmax(axis=1)
    corpora = rows.groupby("corpus").indices.values()
    f1 = [np.nanmean(class_f1(confusion(labels[part], predicted[part]))) for part in corpora]
    return float(np.mean(f1))


def oversampled(labels: np.ndarray, classes: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """All row numbers, and enough repeats to make each of `classes` as large as the largest."""
    counts = np.bincount(labels)
    repeats = [
        random.choice(np.flatnonzero(labels == label), counts.max() - counts[label])
        for label in classes
    ]
    return np.concatenate([np.arange(len(labels)), *repeats])
