"""The regression, and how it is chosen."""

import numpy as np
import pandas as pd
import pytest

from climate_pipeline.evaluation.choice import choose_model
from climate_pipeline.features.sentences import SentenceEmbedder
from climate_pipeline.models import regression
from climate_pipeline.questions import CLAIM, STANCE

SPLITS = ["train"] * 4 + ["validation", "test"]


@pytest.mark.parametrize(
    ("count", "accuracies", "chosen", "reason"),
    [
        (200, {"shipped": 0.6, "stance_regression": 0.8}, "stance_regression", "167 cross-valid"),
        (200, {"shipped": 0.7, "stance_regression": 0.71}, "shipped", "may be chance"),
        (50, {"shipped": 0.1, "stance_regression": 1}, "shipped", "too few labels"),
        (600, {"shipped": 0.5, "stance_regression": 0.7, "sims": 0.72}, "stance_regression", "may"),
        (600, {"shipped": 0.5, "stance_regression": 0.7, "sims": 0.9}, "sims", "100 validation"),
    ],
)
def test_quick_models_are_cross_validated_and_the_winner_is_challenged(
    count, accuracies, chosen, reason
):
    numbers, splits = np.arange(count), np.resize(SPLITS, count)
    labels = numbers // len(SPLITS) % 3
    rows = pd.DataFrame({"uid": numbers, "group": numbers, "split": splits})
    rows["label"] = np.take(STANCE.labels, labels)
    candidates = []
    for model, accuracy in accuracies.items():
        is_wrong = np.where(splits == "test", model == chosen, numbers >= accuracy * count)
        found = rows.assign(model=model, probabilities=list(np.eye(3)[(labels + is_wrong) % 3]))
        candidates.append(found.query("split != 'train'") if model == "sims" else found)
    name, why = choose_model(pd.concat(candidates), STANCE, 0)
    assert name == chosen and reason in why


def test_no_rows_own_label_shapes_its_prediction_and_unseen_labels_are_never_given(
    tiny, runtime, monkeypatch
):
    monkeypatch.setattr(regression, "_STRENGTHS", (4,))
    random, embedder = np.random.default_rng(0), SentenceEmbedder(tiny["encoder"], runtime)
    texts = [" ".join(random.choice(["coal", "ice", "tax", "sun", "the"], 5)) for _ in range(36)]
    rows = pd.DataFrame({"text": texts, "corpus": "study", "split": np.resize(SPLITS, 36)})
    rows = rows.assign(
        uid=rows.index, group=rows.index // 3, label=random.choice(CLAIM.labels[1:3], 36)
    )

    def log_odds(rows):
        model, found = regression.train(rows, CLAIM, embedder, [], 0)
        assert not found[:, [0, 3, 4]].any()
        (scale,) = model.description.calibrations[CLAIM.name].scales.values()
        return np.log(found[:, 1] / found[:, 2]) * scale.temperature

    is_changed = (rows["group"] == 0) | (rows["split"] == "test")
    swapped = rows["label"].map({"not_us": "not_bad", "not_bad": "not_us"})
    before, after = (
        log_odds(rows),
        log_odds(rows.assign(label=swapped.where(is_changed, rows["label"]))),
    )
    np.testing.assert_allclose(before[:3], after[:3], atol=1e-4)
    assert not np.allclose(before, after, atol=1e-2)
