"""Scores every model on every corpus, split and subset."""

from collections.abc import Callable, Iterator, Mapping

import pandas as pd

from climate_pipeline.questions import Question

_SMALLEST_SUBSET = 30
_KEYS = ["task", "corpus", "model", "backbone", "split"]


def with_labels(held_out: pd.DataFrame, examples: pd.DataFrame) -> pd.DataFrame:
    """Predictions beside today's labels. A row that is no longer held out is not scored."""
    return held_out.merge(examples[examples["split"] != "train"], on=["uid", "target"])


def per_subset(
    scored: pd.DataFrame,
    questions: Mapping[str, Question],
    measure: Callable[[pd.DataFrame, Question], pd.DataFrame],
) -> Iterator[pd.DataFrame]:
    """`measure` on each whole, then on each of its subreddits or targets if it has several."""
    for keys, rows in scored.groupby(_KEYS):
        place = dict(zip(_KEYS, keys, strict=True))
        question = questions[place["task"]]
        for subset, part in subsets(rows):
            measured = measure(part, question)
            yield measured.assign(subset=subset, provenance=provenance(part) or None, **place)


def subsets(rows: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
    parts = rows.groupby("target" if rows["target"].nunique() > 1 else "community")
    large = [(name, part) for name, part in parts if _SMALLEST_SUBSET <= len(part) < len(rows)]
    return [("all", rows), *large]


def provenance(rows: pd.DataFrame) -> str:
    return "; ".join(sorted(rows["provenance"].dropna().unique())[:5])


def is_headline(scores: pd.DataFrame) -> pd.Series:
    """Macro-F1, or for SemEval its own official mean of two F1s."""
    average = scores["corpus"].map(lambda corpus: "polar" if corpus == "semeval2016" else "macro")
    return (scores["metric"] == "f1") & (scores["label"] == average)


def headline(evaluation: pd.DataFrame, split: str = "test") -> pd.DataFrame:
    """One row per corpus and model."""
    rows = evaluation[(evaluation["split"] == split) & (evaluation["subset"] == "all")]
    errors = rows.loc[rows["metric"] == "calibration_error", [*_KEYS, "value"]]
    return (
        rows[is_headline(rows)]
        .merge(errors.rename(columns={"value": "calibration_error"}))
        .sort_values(["task", "corpus", "value"], ascending=[False, True, False])
    )
