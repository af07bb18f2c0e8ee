"""Chooses, on validation rows alone, the model that labels a corpus."""

import numpy as np
import pandas as pd

from climate_pipeline.evaluation.metrics import cells, macro_f1, resampled
from climate_pipeline.models.targets import label_numbers
from climate_pipeline.schemas import Task

SHIPPED = "shipped"
_FEWEST_ROWS = 50
# From here on the best score wins. Below it, a lead must be beyond chance.
_ENOUGH_ROWS = 100
_CONFIDENCE = 0.95


def choose_model(scored: pd.DataFrame, task: Task, seed: int) -> tuple[str, str]:
    """The model's name and the reason, from all candidates' predictions on one corpus."""
    validation = scored[scored["split"] == "validation"]
    predicted = validation.assign(best=[int(np.argmax(row)) for row in validation["probabilities"]])
    # Only rows that no candidate has seen.
    predicted = predicted.pivot(
        index=["uid", "label", "group"], columns="model", values="best"
    ).dropna()
    count = len(predicted)
    if count < _FEWEST_ROWS or SHIPPED not in predicted:
        return SHIPPED, f"too few labels to tell which model is best ({count} validation rows)"
    rows, models = predicted.index.to_frame(), sorted(predicted, key=lambda name: name != SHIPPED)
    labels = label_numbers(rows, task)
    counts = np.hstack([cells(labels, predicted[name].to_numpy(int)) for name in models])
    f1 = macro_f1(resampled(counts, rows["group"], seed).reshape(-1, len(models), 3, 3))
    best = int(f1[0].argmax())
    if best and count < _ENOUGH_ROWS and (f1[1:, best] > f1[1:, 0]).mean() < _CONFIDENCE:
        return SHIPPED, (
            f"too few labels to tell: on {count} validation rows, the lead of {models[best]} "
            f"({f1[0, best]:.1%} macro-F1 against {f1[0, 0]:.1%}) may be chance"
        )
    return models[best], f"best macro-F1 on {count:,} validation rows ({f1[0, best]:.1%})"
