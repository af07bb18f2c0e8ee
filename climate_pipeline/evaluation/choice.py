"""Chooses, on validation rows alone, the model that labels a corpus."""

import numpy as np
import pandas as pd

from climate_pipeline.evaluation.metrics import cells, resampled
from climate_pipeline.models.label_numbers import label_numbers, macro_f1
from climate_pipeline.questions import Question

SHIPPED = "shipped"
_FEWEST_ROWS = 50
# The challengers chose their epoch on these rows, so a lead must be beyond chance.
_CONFIDENCE = 0.95


def choose_model(scored: pd.DataFrame, question: Question, seed: int) -> tuple[str, str]:
    """The model's name and the reason, from all candidates' predictions on one corpus."""
    validation = scored[scored["split"] == "validation"]
    # Only rows that no candidate has seen.
    predicted = validation.pivot(
        index=["uid", "label", "group"], columns="model", values="probabilities"
    ).dropna()
    count, size = len(predicted), len(question.labels)
    if question.shipped_as and (count < _FEWEST_ROWS or SHIPPED not in predicted):
        return SHIPPED, f"too few labels to tell which model is best ({count} validation rows)"
    rows, models = predicted.index.to_frame(), sorted(predicted, key=lambda name: name != SHIPPED)
    labels = label_numbers(rows, question)
    counts = np.hstack([cells(labels, np.stack(predicted[name])) for name in models])
    f1 = macro_f1(resampled(counts, rows["group"], seed).reshape(-1, len(models), size, size))
    best = int(f1[0].argmax())
    if best and models[0] == SHIPPED and (f1[1:, best] > f1[1:, 0]).mean() < _CONFIDENCE:
        return SHIPPED, (
            f"on {count:,} validation rows, the lead of {models[best]} "
            f"({f1[0, best]:.1%} macro-F1 against {f1[0, 0]:.1%}) may be chance"
        )
    return models[best], f"best macro-F1 on {count:,} validation rows ({f1[0, best]:.1%})"
