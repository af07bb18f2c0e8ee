"""Tests every difference that the report may speak of, with one allowance for chance in all."""

from collections.abc import Iterable, Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from climate_pipeline.findings.breakdown import Breakdown
from climate_pipeline.findings.intervals import critical_value, difference_interval, share_interval
from climate_pipeline.findings.periods import FEWEST_ROWS
from climate_pipeline.findings.schemas import (
    BETWEEN_GROUPS,
    COMPARISONS,
    CORRECTED,
    MODEL_COUNT,
    OVER_TIME,
)
from climate_pipeline.findings.scope import OTHERS

ALPHA = 0.05
_FAMILY = ["task", "corpus", "kind", "by"]
_ESTIMATE = ["share", "lowest", "highest", "effective_rows", "effective_labels", "freedom"]


def compare(families: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """Bonferroni's correction, so that all intervals hold together 95 times in 100.

    Each family, such as stance by community, gets an equal part of the 5%, and shares it among
    its tests. So thirty communities take no power from a column with two groups.
    """
    if not (found := [family for family in families if len(family)]):
        return pd.DataFrame(columns=COMPARISONS.names)
    tests = pd.concat(found, ignore_index=True)
    grouped = tests.groupby(_FAMILY)
    tests["alpha"] = ALPHA / grouped.ngroups / grouped["label"].transform("size")
    for kind, rows in tests.groupby("kind"):
        interval = _slope_interval if kind == OVER_TIME else _gap_interval
        tests.loc[rows.index, ["low", "high"]] = np.column_stack(interval(rows))
        if kind != OVER_TIME:
            tests.loc[rows.index, ["share_low", "share_high"]] = np.column_stack(
                share_interval(rows)
            )
    rounded = ["share", "share_low", "share_high", "against_share", "difference", "low", "high"]
    tests = tests.reindex(columns=COMPARISONS.names).round(dict.fromkeys(rounded, 9))
    return tests.assign(is_clear=(tests["low"] > 0) | (tests["high"] < 0))


def gaps(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """Tests of each share in `first` against the one in the same row of `second`."""
    first, second = first.reset_index(drop=True), second.reset_index(drop=True)
    other = second[[*_ESTIMATE, "rows"]].add_prefix("against_")
    return first.join(other).assign(
        against=second["group"], difference=first["share"] - second["share"]
    )


def between_groups(trends: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Every pair of groups: on corrected shares if both have them, and else on both counts."""
    is_named = (trends["by"] != "all") & (trends["group"] != OTHERS)
    shares = trends[is_named].query("period == 'all' and retweets == 'with'")
    shares = shares[shares["denominator"] >= FEWEST_ROWS].rename(columns={"denominator": "rows"})
    shares = shares.drop(columns=["low", "high", "start", "end"]).assign(kind=BETWEEN_GROUPS)
    counts = shares.assign(
        **dict.fromkeys(["share", "lowest", "highest"], shares["model_count"]),
        effective_labels=np.inf,
        method=MODEL_COUNT,
    )
    is_corrected = (shares["method"] == CORRECTED).to_dict()
    series = shares.groupby(["task", "corpus", "by", "label"], sort=False).groups.values()
    pairs = [pair for rows in series for pair in combinations(rows, 2)]
    for table, needs_correction in ((shares, True), (counts, False)):
        share = table["share"].to_dict()
        higher_first = [
            sorted(pair, key=lambda row: -share[row])
            for pair in pairs
            if all(is_corrected[row] for row in pair) == needs_correction
        ]
        yield gaps(*(table.loc[[pair[side] for pair in higher_first]] for side in (0, 1)))


def over_time(part: Breakdown) -> pd.DataFrame:
    """The straight line through all periods: by how much it rises from the first to the last."""
    if len(part.periods) == 1:
        return pd.DataFrame()
    tests = trend_tests(part.slopes(), part.question.name, part.corpus)
    sample = part.overall_sample(is_dated=True)
    if not (sample and sample.can_correct):
        return tests if part.is_answered else pd.DataFrame()
    tests = tests.set_index("label").loc[list(part.question.labels)].reset_index()
    slopes = pd.DataFrame(sample.corrected(is_trend=True))
    shares = pd.DataFrame(sample.corrected())["value"]
    return tests.assign(
        method=CORRECTED,
        difference=slopes["value"],
        lowest=slopes["lowest"],
        highest=slopes["highest"],
        variance=shares * (1 - shares) * tests["design_effect"] / tests["size"],
        audit_variance=slopes["variance"],
        effective_labels=slopes["effective_labels"],
    )


def trend_tests(slopes: pd.DataFrame, task: str, corpus: str) -> pd.DataFrame:
    return slopes.drop(columns="share").assign(
        **dict.fromkeys(["difference", "lowest", "highest"], slopes["slope"]),
        task=task,
        corpus=corpus,
        kind=OVER_TIME,
        by="time",
        method=MODEL_COUNT,
        audit_variance=0.0,
        effective_labels=np.inf,
    )


def _gap_interval(tests: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    other = tests[[f"against_{name}" for name in _ESTIMATE]].set_axis(_ESTIMATE, axis=1)
    return difference_interval(tests, other, tests["alpha"].to_numpy())


def _slope_interval(tests: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    alpha = tests["alpha"].to_numpy()
    margin = np.hypot(
        critical_value(alpha, tests["freedom"]) * np.sqrt(tests["variance"]),
        critical_value(alpha, tests["effective_labels"] - 2) * np.sqrt(tests["audit_variance"]),
    )
    return tests["lowest"] - margin, tests["highest"] + margin
