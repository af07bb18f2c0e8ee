"""Shares of each label, over time and by group, corrected where the audit sample allows."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from climate_pipeline.corpus.privacy import without_user_names
from climate_pipeline.findings.observations import BOTH_WAYS
from climate_pipeline.findings.periods import DATED, periods
from climate_pipeline.findings.schemas import CORRECTED, MODEL_COUNT, TRENDS
from climate_pipeline.findings.shares import (
    FEWEST_LABELS,
    Predicted,
    corrected_share,
    usable_length,
)
from climate_pipeline.runtime.parquet import query_frame
from climate_pipeline.schemas import LABELS, Task

_MOST_GROUPS = 30
_SERIES = ["task", "corpus", "by", "group", "retweets"]

_GROUPED = f"""{BOTH_WAYS}{DATED},
spelled AS NOT MATERIALIZED (
    SELECT * EXCLUDE (groups), unnest(groups, recursive := true) FROM dated
),
spellings AS (
    SELECT task, corpus, "by", "group", count(*) AS size FROM spelled WHERE retweets = 'with'
    GROUP BY ALL
),
sizes AS (
    SELECT task, corpus, "by", lower("group") AS folded, sum(size) AS total,
        first("group" ORDER BY size DESC, "group") AS usual
    FROM spellings GROUP BY ALL
),
names AS (
    SELECT task, corpus, "by", folded, if(
        row_number() OVER (PARTITION BY task, corpus, "by" ORDER BY total DESC, folded)
            <= {_MOST_GROUPS}, usual, '(others)') AS name
    FROM sizes
),
grouped AS (
    SELECT * EXCLUDE ("group", name), name AS "group"
    FROM (SELECT *, lower("group") AS folded FROM spelled)
    JOIN names USING (task, corpus, "by", folded)
)
"""
_SUMS = ", ".join(
    f"count(*) FILTER (label IN ('{labels[0]}', '{labels[1]}')) AS count_{number}, "
    f"round(sum(probabilities[{number + 1}]), 6) AS total_{number}, "
    f"round(sum(probabilities[{number + 1}] ** 2), 6) AS squares_{number}"
    for number, labels in enumerate(zip(*LABELS.values(), strict=True))
)
_KEYS = 'task, corpus, "by", "group", retweets, start'
_CELLS = f'{_GROUPED} SELECT {_KEYS}, "end", count(*) AS rows, {_SUMS} FROM grouped GROUP BY ALL'
# All rows drawn before the last labelled one are a random sample of today's posts.
_SAMPLE = f"""{_GROUPED},
audited AS (
    SELECT task, audit_key, label AS truth FROM read_parquet($audit) WHERE target IN ($target, '')
)
SELECT {_KEYS}, probabilities, truth FROM grouped LEFT JOIN audited USING (task, audit_key)
WHERE audit_key <= (SELECT max(audit_key) FROM audited WHERE audited.task = grouped.task)
ORDER BY audit_key
"""


def share_trends(observations: Path, audit: Path, target: str) -> pd.DataFrame:
    cells = query_frame(_CELLS, observations=observations).sort_values([*_SERIES, "start"])
    sample = query_frame(_SAMPLE, observations=observations, audit=audit, target=target)
    samples, rows = dict(list(sample.groupby(_SERIES))), []
    for keys, series in cells.groupby(_SERIES):
        place, drawn = dict(zip(_SERIES, keys, strict=True)), samples.get(keys, sample[:0])
        place["group"] = without_user_names(place["group"])
        # With labels enough for two periods, it is the labels that a period must not lack.
        is_audited = drawn["truth"].count() >= 2 * FEWEST_LABELS
        sizes = _audit_sizes(drawn) if is_audited else series.set_index("start")["rows"]
        for period, part in periods(series, sizes):
            inside = drawn[drawn["start"].isin(part["start"])] if len(drawn) else drawn
            rows += [place | period | share for share in _shares(part, inside, place["task"])]
    return pd.DataFrame(rows, columns=TRENDS.names)


def _audit_sizes(drawn: pd.DataFrame) -> pd.Series:
    """A unit of new posts counts its unlabelled rows, so that it is not merged into the old."""
    units = drawn.groupby("start")["truth"]
    return units.count().where(units.count() > 0, units.size())


def _shares(cells: pd.DataFrame, drawn: pd.DataFrame, task: Task) -> Iterator[dict]:
    count = int(cells["rows"].sum())
    drawn = drawn[: usable_length(drawn["truth"].notna().to_numpy())]
    labelled = int(drawn["truth"].count())
    for number, label in enumerate(LABELS[task]):
        counted = cells[f"count_{number}"].sum() / count
        row = {"label": label, "denominator": count, "audit_labels": labelled}
        row |= {"model_count": counted, "share": counted, "method": MODEL_COUNT}
        if labelled >= FEWEST_LABELS:
            sums = (cells[f"{name}_{number}"].sum() for name in ("total", "squares"))
            truth = np.where(drawn["truth"].isna(), np.nan, drawn["truth"] == label)
            sampled = np.stack(drawn["probabilities"])[:, number]
            share = corrected_share(truth, sampled, Predicted(count, *sums))
            row |= {"share": share.value, "low": share.low, "high": share.high, "method": CORRECTED}
        yield row
