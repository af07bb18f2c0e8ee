"""Chooses the model that labels a corpus. Test rows have no say."""

import numpy as np
import pandas as pd

from climate_pipeline.evaluation.metrics import cells, resampled
from climate_pipeline.models.label_numbers import label_numbers, macro_f1
from climate_pipeline.questions import Question

SHIPPED, ANSWERS, LLM = "shipped", "answers", "llm"
REGRESSION = "_regression"
"""How the name of a regression's asset ends."""
STUDENT = "_student"
"""Follows the question's name in that of a model that learned from a language model."""
FEW_LABELS = 1000
"""Below this, the shipped model and the regression are compared on the training rows too."""

_FEWEST_ROWS = 50
# The challengers were tuned on these rows, so a lead must be beyond chance.
_CONFIDENCE = 0.95


def choose_model(scored: pd.DataFrame, question: Question, seed: int) -> tuple[str, str]:
    """The model's name and the reason, from all candidates' predictions on one corpus.

    The regression challenges the shipped model by cross-validation. The larger models, which
    are too slow for that, then challenge the winner on the validation rows.
    """
    names, rows = sorted(scored["model"].unique()), scored[scored["split"] != "test"]
    regressions = [name for name in names if name.endswith(REGRESSION)]
    quick = [SHIPPED] * bool(question.shipped_as) + regressions
    larger = [name for name in names if name not in quick]
    if not (regressions and larger):
        return _contest(rows, quick + larger, question, seed)
    holder, first = _contest(rows, quick, question, seed)
    name, second = _contest(rows, [holder, *larger], question, seed)
    return name, f"{first}; against the larger models, {second}"


def why_training_is_idle(examples: pd.DataFrame) -> str | None:
    """Why a model that is judged on validation rows could label no corpus, if that is so."""
    most = max(examples.loc[examples["split"] == "validation", "corpus"].value_counts(), default=0)
    if most >= _FEWEST_ROWS:
        return None
    return (
        f"it takes {_FEWEST_ROWS} validation rows (about 350 labels) to show that a larger model "
        f"is better, and there are {most}, so training one cannot change the choice"
    )


def _contest(
    scored: pd.DataFrame, models: list[str], question: Question, seed: int
) -> tuple[str, str]:
    """The first of the models stays, unless another is clearly better."""
    # Only rows that each of them has predicted without having seen them.
    predicted = (
        scored.pivot(
            index=["uid", "label", "group", "split"], columns="model", values="probabilities"
        )
        .reindex(columns=models)
        .dropna()
    )
    rows, size = predicted.index.to_frame(), len(question.labels)
    kind = "cross-validation" if (rows["split"] == "train").any() else "validation"
    basis = f"{len(rows):,} {kind} rows"
    if rows.empty or (len(rows) < _FEWEST_ROWS and len(models) > 1):
        return models[0], f"too few labels to tell which model is best ({basis})"
    labels = label_numbers(rows, question)
    counts = np.hstack([cells(labels, np.stack(predicted[name])) for name in models])
    f1 = macro_f1(resampled(counts, rows["group"], seed).reshape(-1, len(models), size, size))
    best = int(f1[0].argmax())
    if best and (f1[1:, best] > f1[1:, 0]).mean() < _CONFIDENCE:
        return models[0], (
            f"on {basis}, the lead of {models[best]} "
            f"({f1[0, best]:.1%} macro-F1 against {f1[0, 0]:.1%}) may be chance"
        )
    return models[best], f"best macro-F1 on {basis} ({f1[0, best]:.1%})"
