"""Shares of each label, over time and by group, corrected where the audit sample allows."""

from collections.abc import Iterable, Iterator

import pandas as pd

from climate_pipeline.corpus.privacy import without_user_names
from climate_pipeline.findings.breakdown import CELL, Breakdown
from climate_pipeline.findings.intervals import share_interval
from climate_pipeline.findings.schemas import CORRECTED, MODEL_COUNT, TRENDS


def share_trends(parts: Iterable[Breakdown]) -> Iterator[pd.DataFrame]:
    for part in parts:
        shares = _shares(part, with_retweets=True)
        alone = _shares(part, with_retweets=False) if part.has_retweets else shares
        both = pd.concat([shares.assign(retweets="with"), alone.assign(retweets="without")])
        yield both.assign(task=part.question.name, corpus=part.corpus)[TRENDS.names]


def _shares(part: Breakdown, with_retweets: bool) -> pd.DataFrame:
    labels = part.question.labels
    table = part.counts(with_retweets).set_index([*CELL, "label"])
    table["model_low"], table["model_high"] = share_interval(table)
    table = table.assign(model_count=table["share"], method=MODEL_COUNT, audit_labels=0)
    for cell, sample in part.samples(with_retweets).items():
        # The coders may count rows in a group where the model counts none.
        if (rows := [(*cell, label) for label in labels])[0] not in table.index:
            continue
        table.loc[rows, "audit_labels"] = sample.labels
        if sample.can_correct:
            table.loc[rows, "method"] = CORRECTED
            table.loc[rows, ["share", "lowest", "highest", "effective_labels"]] = [
                [share.value, share.lowest, share.highest, share.size]
                for share in sample.corrected()
            ]
    table["low"], table["high"] = share_interval(table)
    if not part.is_answered:
        table[["model_count", "model_low", "model_high"]] = float("nan")
        table = table[table["method"] == CORRECTED]
    table = table.round(9).reset_index().join(part.periods, on="period_number")
    table["position"] = table["label"].map(labels.index)
    return table.sort_values([*CELL, "position"]).assign(
        denominator=table["rows"], group=table["group"].map(without_user_names)
    )
