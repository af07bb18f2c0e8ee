"""Labels as numbers, and the score by which models are chosen."""

import numpy as np
import pandas as pd

from climate_pipeline.questions import Question


def label_numbers(rows: pd.DataFrame, question: Question) -> np.ndarray:
    return np.array([question.labels.index(label) for label in rows["label"]], dtype=int)


def soft_labels(rows: pd.DataFrame, question: Question) -> np.ndarray:
    """Halfway between the label and its share of votes, with the dissent split evenly."""
    count, share = len(question.labels), (1 + rows["votes"].to_numpy()[:, None]) / 2
    is_label = np.eye(count, dtype=bool)[label_numbers(rows, question)]
    return np.where(is_label, share, (1 - share) / (count - 1))


def confusion(labels: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """True labels down, and across the label with the highest score."""
    count = scores.shape[1]
    cells = count * labels + scores.argmax(axis=1)
    return np.bincount(cells, minlength=count**2).reshape(count, count)


def class_f1(matrix: np.ndarray) -> np.ndarray:
    """For a stack of confusion matrices too. NaN for a class that is neither true nor predicted."""
    with np.errstate(invalid="ignore"):
        return 2 * matrix.diagonal(0, -2, -1) / (matrix.sum(-1) + matrix.sum(-2))


def macro_f1(matrices: np.ndarray) -> np.ndarray:
    return np.nanmean(class_f1(matrices), axis=-1)


def validation_score(rows: pd.DataFrame, scores: np.ndarray, question: Question) -> float:
    """Macro-F1, averaged over corpora so that a small one counts as much as a large one."""
    labels, corpora = label_numbers(rows, question), rows.groupby("corpus").indices.values()
    return float(np.mean([macro_f1(confusion(labels[part], scores[part])) for part in corpora]))


def oversampled(labels: np.ndarray, classes: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """All row numbers, and enough repeats to make each of `classes` as large as the largest."""
    counts = np.bincount(labels)
    repeats = [
        random.choice(np.flatnonzero(labels == label), counts.max() - counts[label])
        for label in classes
    ]
    return np.concatenate([np.arange(len(labels)), *repeats])
