"""What became of the audit labels, and what they say about the model on the user's own data."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from climate_pipeline.findings import coders
from climate_pipeline.findings.breakdown import Breakdown
from climate_pipeline.findings.schemas import AUDIT_SUMMARY
from climate_pipeline.findings.scope import Scope
from climate_pipeline.runtime.parquet import query_frame

_PREDICTED = """
SELECT task, corpus, uid,
    ($labels::VARCHAR[])[list_position(probabilities, list_max(probabilities))] AS predicted
FROM read_parquet($observations)
WHERE task = $task AND corpus = $corpus AND uid IN (FROM unnest($uids::VARCHAR[])) ORDER BY uid
"""


def audited_rows(parts: Iterable[Breakdown], audit: pd.DataFrame) -> Iterator[pd.DataFrame]:
    for part in parts:
        labels = coders.todays_labels(audit, part.question)
        if labels.empty:
            continue
        rows, weights = _labelled(part, labels), pd.Series(dtype=float)
        if (sample := part.overall_sample()) and sample.can_correct:
            counts = sample.is_done & (sample.applies > 0)
            weights = pd.Series(sample.weights * sample.applies, sample.rows["uid"])[counts]
        yield rows.assign(
            label=rows["uid"].map(coders.agreed(labels, part.question)),
            weight=rows["uid"].map(weights.round(9)),
        )


def audit_summary(parts: Iterable[Breakdown], audit: pd.DataFrame, scope: Scope) -> pd.DataFrame:
    rows = []
    for part in parts:
        question = part.question
        if (given := audit[audit["task"] == question.name]).empty:
            continue
        labels, sample = coders.todays_labels(audit, question), part.overall_sample()
        is_todays = given["target"] == question.target
        unchecked = [task for task in scope.conditions(question) if task not in part.audit.checked]
        rows.append({
            "task": question.name,
            "corpus": part.corpus,
            "labelled": len(_labelled(part, labels)),
            "usable": sample.labels if sample else 0,
            "is_corrected": bool(sample and sample.can_correct),
            "unchecked": " and ".join(unchecked) or None,
            "unmatched": given.loc[is_todays & given["uid"].isna(), "audit_key"].nunique(),
            "other_target": given.loc[~is_todays, "audit_key"].nunique(),
            **coders.reliability(labels),
        })  # fmt: skip
    return pd.DataFrame(rows, columns=AUDIT_SUMMARY.names)


def confusion(audited: pd.DataFrame, labels: tuple[str, ...]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The sample's rows by the coders' label and the model's, and each label's scores.

    The scores are weighted, because the sample holds more of the rare labels than the study does.
    """
    rows = audited.dropna(subset=["label", "predicted", "weight"])
    cells = rows.groupby(["label", "predicted"])["weight"]
    counts, weighted = (
        sums.unstack(fill_value=0).reindex(index=labels, columns=labels, fill_value=0)
        for sums in (cells.size(), cells.sum())
    )
    right = np.diag(weighted)
    scores = {"precision": right / weighted.sum(), "recall": right / weighted.sum(axis=1)}
    return counts, pd.DataFrame(scores)


def _labelled(part: Breakdown, labels: pd.DataFrame) -> pd.DataFrame:
    return query_frame(
        _PREDICTED,
        observations=part.observations,
        task=part.question.name,
        corpus=part.corpus,
        labels=list(part.question.labels),
        uids=labels["uid"].unique().tolist(),
    )
