"""The scores to beat: the majority class, and TF-IDF with logistic regression."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from climate_pipeline.models.inputs import text_pairs
from climate_pipeline.models.job import too_few_labels
from climate_pipeline.models.label_numbers import label_numbers, validation_score
from climate_pipeline.questions import Question

BASELINES = ("majority", "tfidf")
# A blank counts as a word too, so that no vocabulary is empty.
WORDS = r"\w+|[?!]|^\W*$"
_REGULARIZATIONS = (1, 4, 16)


def baseline_predictions(
    examples: pd.DataFrame, question: Question, hashtags: Sequence[str]
) -> Iterator[pd.DataFrame]:
    """Held-out predictions, from one model per corpus and target."""
    for _, rows in examples.groupby(["corpus", "target"]):
        if too_few_labels(rows):
            continue
        is_train = (rows["split"] == "train").to_numpy()
        labels, held_out = label_numbers(rows, question)[is_train], rows[~is_train]
        shares = np.bincount(labels, minlength=len(question.labels)) / len(labels)
        yield held_out.assign(model="majority", backbone="", probabilities=[shares] * len(held_out))
        probabilities = _tfidf(
            text_pairs(rows, question, hashtags), is_train, labels, held_out, question
        )
        yield held_out.assign(model="tfidf", backbone="", probabilities=list(probabilities))


def _tfidf(
    pairs: list[tuple[str, str]],
    is_train: np.ndarray,
    labels: np.ndarray,
    held_out: pd.DataFrame,
    question: Question,
) -> np.ndarray:
    from sklearn.compose import make_column_transformer
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression

    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, token_pattern=WORDS)
    texts, columns = np.array(pairs, dtype=object), range(len(question.text_columns))
    features = make_column_transformer(*((words, column) for column in columns))
    train, others = features.fit_transform(texts[is_train]), features.transform(texts[~is_train])
    validation = (held_out["split"] == "validation").to_numpy()

    def predictions(strength: float) -> np.ndarray:
        model = LogisticRegression(alpha=1 / strength, class_weight="balanced", solver="newton-cg")
        probabilities = np.zeros((len(held_out), len(question.labels)))
        probabilities[:, np.unique(labels)] = model.fit(train, labels).predict_proba(others)
        return probabilities

    return max(
        map(predictions, _REGULARIZATIONS),
        key=lambda found: validation_score(held_out[validation], found[validation], question),
    )
