"""Logistic regression on sentence embeddings: a model that a few labels train in seconds."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from climate_pipeline.features.sentences import SentenceEmbedder
from climate_pipeline.features.user_names import subject_text
from climate_pipeline.models.calibration import calibrate
from climate_pipeline.models.inputs import Pair, text_pairs
from climate_pipeline.models.label_numbers import confusion, label_numbers, macro_f1
from climate_pipeline.models.model import Description, Model, text_hashes
from climate_pipeline.questions import Question
from climate_pipeline.runtime.context import Runtime

FOLDS = 5
_FEWEST_ROWS = 20
_STRENGTHS = (1, 4, 16)
_NEVER = -1000.0
"""The logit of a label that no training row has."""


def why_not(examples: pd.DataFrame) -> str | None:
    """Why no regression can be fitted on these rows, if that is so."""
    labels = examples.loc[examples["split"] != "test", "label"]
    if len(labels) < _FEWEST_ROWS:
        return f"too few labels: {len(labels)} beside the test rows, and it takes {_FEWEST_ROWS}"
    return "all rows have the same label" if labels.nunique() < 2 else None


def train(
    examples: pd.DataFrame,
    question: Question,
    embedder: SentenceEmbedder,
    hashtags: Sequence[str],
    seed: int,
) -> tuple[Model, np.ndarray]:
    """The model of all rows but the test rows, and each row's probabilities.

    Those come from a fit that never saw the row: for all but test rows, by cross-validation.
    """
    features = _features(text_pairs(examples, question, hashtags), question, embedder)
    is_test = (examples["split"] == "test").to_numpy()
    rows, known = examples[~is_test], features[~is_test]
    labels, count = label_numbers(rows, question), len(question.labels)
    folds = _folds(rows, seed)

    def cross_validated(strength: float) -> np.ndarray:
        logits = np.zeros((len(rows), count))
        for fold in range(FOLDS):
            out = folds == fold
            logits[out] = _logits(known[out], _fit(known[~out], labels[~out], count, strength))
        return logits

    tried = {strength: cross_validated(strength) for strength in _STRENGTHS}
    strength = max(tried, key=lambda one: macro_f1(confusion(labels, tried[one])))
    weights = _fit(known, labels, count, strength)
    logits = _logits(features, weights)
    logits[~is_test] = tried[strength]
    calibration = calibrate(question, tried[strength], rows, rows)
    description = Description(
        kind="regression",
        questions=[question],
        backbone=embedder.model.name,
        settings={"C": strength, "folds": FOLDS},
        query_hashtags=list(hashtags),
        calibrations={question.name: calibration},
    )
    model = Model(description, weights, np.unique(text_hashes(rows, question)))
    return model, calibration.probabilities(logits, examples, question)


def load(model: Model, runtime: Runtime) -> Callable[[Sequence[Pair]], np.ndarray]:
    embedder = SentenceEmbedder(model.description.backbone, runtime)
    (question,) = model.description.questions
    return lambda pairs: _logits(_features(pairs, question, embedder), model.weights)


def _features(pairs: Sequence[Pair], question: Question, embedder: SentenceEmbedder) -> np.ndarray:
    def embedded(side: int) -> np.ndarray:
        # The same texts as in `sentence_embeddings`, so both find them in one cache. A pair's
        # text comes as one line, all of which would count as a quotation if it began with one.
        vectors = embedder.embed(subject_text(pair[side].lstrip("> ")) for pair in pairs)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-9)

    if question.about == "posts":
        return embedded(0)
    parent, reply = embedded(0), embedded(1)
    return np.hstack([parent, reply, np.abs(parent - reply)])


def _folds(rows: pd.DataFrame, seed: int) -> np.ndarray:
    """A thread stays in one fold, unless there are fewer threads than folds."""
    groups = rows["group"] if rows["group"].nunique() >= FOLDS else rows["uid"]
    numbers, distinct = pd.factorize(groups, sort=True)
    return np.random.default_rng(seed).permutation(len(distinct))[numbers] % FOLDS


def _fit(
    features: np.ndarray, labels: np.ndarray, count: int, strength: float
) -> dict[str, np.ndarray]:
    from sklearn.linear_model import LogisticRegression

    present = np.unique(labels)
    weight, bias = np.zeros((count, features.shape[1]), "f4"), np.full(count, _NEVER, "f4")
    bias[present] = 0
    if len(present) > 1:
        # Solved to the end, or rounding in the embeddings would move where it stops.
        fitted = LogisticRegression(
            alpha=1 / strength, class_weight="balanced", solver="newton-cg", tol=1e-7
        )
        fitted.fit(features.astype(float), labels)
        # Of two labels, scikit-learn fits only the second.
        own = present[-len(fitted.coef_) :]
        weight[own], bias[own] = fitted.coef_, fitted.intercept_
    return {"weight": weight, "bias": bias}


def _logits(features: np.ndarray, weights: dict[str, np.ndarray]) -> np.ndarray:
    return features @ weights["weight"].T + weights["bias"]
