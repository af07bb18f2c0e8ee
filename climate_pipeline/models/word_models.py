"""Two baselines of the SIMS paper, both over the words of a post."""

from typing import Any

import numpy as np

from climate_pipeline.models.baselines import WORDS
from climate_pipeline.models.inputs import text_pairs
from climate_pipeline.models.job import Session
from climate_pipeline.models.label_numbers import label_numbers, oversampled, validation_score

WORD_MODELS = _BAYES, _NETWORK = "naive Bayes", "plain neural network"
_SMOOTHINGS, _NETWORK_EPOCHS = (0.1, 0.3, 1, 3), 8


def word_model_probabilities(session: Session) -> np.ndarray:
    """For the held-out rows, with the smoothing or the epoch that is best on validation."""
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.naive_bayes import MultinomialNB
    from sklearn.neural_network import MLPClassifier

    job, rows, held_out = session.job, session.side("train"), session.side("validation", "test")
    texts, other_texts = (
        [text for text, _ in text_pairs(part, job.question, job.query_hashtags)]
        for part in (rows, held_out)
    )
    words = CountVectorizer(token_pattern=WORDS, max_features=10_000, dtype=np.float32).fit(texts)
    labels, others = label_numbers(rows, job.question), words.transform(other_texts)
    classes, validation = np.unique(labels), (held_out["split"] == "validation").to_numpy()
    order = oversampled(labels, classes, np.random.default_rng(job.seed))
    train = words.transform(texts)[order], labels[order]
    if job.trainer == _BAYES:
        models = (MultinomialNB(alpha=smoothing).fit(*train) for smoothing in _SMOOTHINGS)
    else:
        network = MLPClassifier((64,), batch_size=min(64, len(order)), random_state=job.seed)
        models = (network.partial_fit(*train, classes=classes) for _ in range(_NETWORK_EPOCHS))

    def predictions(model: Any) -> np.ndarray:
        probabilities = np.zeros((len(held_out), len(job.question.labels)))
        probabilities[:, classes] = model.predict_proba(others)
        return probabilities

    return max(
        map(predictions, models),
        key=lambda found: validation_score(held_out[validation], found[validation], job.question),
    )
