import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics

from climate_pipeline.evaluation.choice import choose_model
from climate_pipeline.evaluation.metrics import confusion_rows, coverage_rows, scores
from climate_pipeline.questions import STANCE

NAMES = np.array(STANCE.labels)


def scored(labels, predicted, confidence=0.8, groups=None):
    confidence = np.broadcast_to(confidence, len(labels))[:, None]
    probabilities = np.where(np.eye(3)[list(predicted)], confidence, (1 - confidence) / 2)
    return pd.DataFrame(
        {
            "uid": range(len(labels)),
            "label": NAMES[list(labels)],
            "probabilities": list(probabilities),
            "group": range(len(labels)) if groups is None else groups,
        }
    )


@settings(max_examples=20)
@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2)), min_size=2, max_size=30))
def test_scores_equal_scikit_learns(pairs):
    labels, predicted = zip(*pairs, strict=True)
    rows = scored(labels, predicted)
    ours = scores(rows, STANCE, 0).set_index(["metric", "label"])["value"]
    report = metrics.classification_report(
        rows["label"], NAMES[list(predicted)], output_dict=True, zero_division=0
    )
    assert ours["accuracy", "all"] == pytest.approx(report.pop("accuracy"))
    for label, theirs in report.items():
        for metric in ("precision", "recall", "f1-score"):
            key = metric.removesuffix("-score"), label.removesuffix(" avg")
            assert ours[key] == pytest.approx(theirs[metric])
    polar = metrics.f1_score(labels, predicted, labels=[0, 2], average="macro", zero_division=0)
    assert ours["f1", "polar"] == pytest.approx(polar)
    matrix = metrics.confusion_matrix(labels, predicted, labels=[0, 1, 2])
    assert list(confusion_rows(rows, STANCE)["rows"]) == list(matrix.flat)


def test_intervals_resample_groups_not_rows():
    labels, predicted = np.zeros(400, int), np.repeat([0, 1] * 10, 20)

    def width(groups):
        table = scores(scored(labels, predicted, groups=groups), STANCE, 0)
        accuracy = table[table["metric"] == "accuracy"].iloc[0]
        return accuracy["high"] - accuracy["low"]

    assert width(None) == pytest.approx(2 * 1.96 * np.sqrt(0.25 / 400), rel=0.15)
    assert width(np.arange(400) // 20) == pytest.approx(2 * 1.96 * np.sqrt(0.25 / 20), rel=0.15)


def test_calibration_error_and_coverage():
    rows = scored([0] * 10, [0] * 5 + [0, 1, 1, 1, 1], confidence=[0.95] * 5 + [0.55] * 5)
    error = scores(rows, STANCE, 0).query("metric == 'calibration_error'")["value"].item()
    assert error == pytest.approx(0.5 * 0.05 + 0.5 * 0.35)
    accuracy = coverage_rows(rows, STANCE).set_index("coverage")["accuracy"]
    assert (accuracy[0.5], accuracy[1.0]) == (1, 0.6)


@pytest.mark.parametrize(
    ("count", "errors", "chosen", "reason"),
    [
        (30, {"shipped": 20, "sims": 0}, "shipped", "too few labels"),
        (60, {"shipped": 11, "sims": 10}, "shipped", "may be chance"),
        (60, {"shipped": 30, "sims": 5}, "sims", "best macro-F1 on 60"),
        (200, {"shipped": 41, "sims": 40, "stance_encoder": 90}, "shipped", "may be chance"),
        (200, {"shipped": 60, "sims": 40, "stance_encoder": 90}, "sims", "best macro-F1 on 200"),
        (200, {"shipped": 40, "sims": 40}, "shipped", "best macro-F1 on 200"),
    ],
)
def test_the_choice_rests_on_validation_rows_alone(count, errors, chosen, reason):
    labels = np.arange(count) % 3
    candidates = []
    for model, wrong in errors.items():
        predicted = (labels + (np.arange(count) < wrong)) % 3
        candidates.append(scored(labels, predicted).assign(model=model, split="validation"))
        on_test = (labels + (model == chosen)) % 3
        candidates.append(scored(labels, on_test).assign(model=model, split="test"))
    name, why = choose_model(pd.concat(candidates), STANCE, 0)
    assert name == chosen and reason in why
