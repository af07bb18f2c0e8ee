"""What the coders' labels say about one question, and which of them form a random sample."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from climate_pipeline.findings.coders import todays_labels, votes
from climate_pipeline.findings.scope import Scope
from climate_pipeline.findings.shares import (
    FEWEST_LABELS,
    MOST_BLANK,
    Corrected,
    Rows,
    Truth,
    corrected,
    usable_length,
    weights,
)
from climate_pipeline.questions import Question


@dataclass(frozen=True)
class Audit:
    checked: list[str]
    """The conditions that coders answered too. For any others, the model's label stands."""
    applies: pd.Series
    """By uid: 1 if the coders say that the question applies, and 0 if not."""
    hits: pd.DataFrame
    """By uid, for the rows that are done: 1 under the coders' label, if the question applies."""


def audit_of(question: Question, scope: Scope, labels: pd.DataFrame) -> Audit:
    def answers(asked: Question) -> pd.DataFrame:
        return votes(todays_labels(labels, asked), asked)

    own = answers(question)
    conditions = {
        task: answers(scope.questions[task])[label]
        for task, label in scope.conditions(question).items()
    }
    checked = pd.DataFrame({
        task: holds
        for task, holds in conditions.items()
        if holds.index.isin(own.index).sum() >= FEWEST_LABELS
    })  # fmt: skip
    checked = checked.reindex(checked.index.union(own.index))
    applies = checked.prod(axis=1, skipna=False).mask((checked == 0).any(axis=1), 0.0)
    hits = own.reindex(applies.index).mul(applies, axis=0)
    hits[applies == 0] = 0.0
    return Audit(list(checked.columns), applies.dropna(), hits.dropna())


class Sample:
    """The labelled start of the random order, within one group or period.

    `totals` has sums over all its rows by stratum and period, and `drawn` its first rows in order.
    Within a stratum any start of the order is a random sample. So the labels stay valid when the
    strata change, as they do with another model.
    """

    def __init__(self, audit: Audit, totals: pd.DataFrame, drawn: pd.DataFrame) -> None:
        is_done = drawn["uid"].isin(audit.hits.index)
        strata = is_done.groupby(drawn["stratum"])
        lengths = drawn["stratum"].map(strata.agg(lambda done: usable_length(done.to_numpy())))
        used = drawn[strata.cumcount() < lengths]
        # A stratum without labels is as one blank row that stands for all of it.
        unseen = totals[~totals["stratum"].isin(used["stratum"])]
        self.rows = pd.concat([used, unseen], ignore_index=True)
        self.totals = totals
        self.applies = audit.applies.reindex(self.rows["uid"]).to_numpy(float)
        self.hits = audit.hits.reindex(self.rows["uid"]).to_numpy(float)
        self.is_done = ~np.isnan(self.hits[:, 0])
        self.labels = int(np.sum(self.is_done & (self.applies > 0)))

    @property
    def weights(self) -> np.ndarray:
        return weights(self._arrays(self.totals, 0), self._arrays(self.rows, 0))

    @property
    def can_correct(self) -> bool:
        return (
            self.labels >= FEWEST_LABELS
            and np.average(~self.is_done, weights=self.weights) <= MOST_BLANK
        )

    def corrected(self, is_trend: bool = False) -> Iterator[Corrected]:
        """One per label."""
        for number, hit in enumerate(self.hits.T):
            sums = self._arrays(self.rows, number)
            sample = replace(sums, applies=sums.applies / sums.count, hit=sums.hit / sums.count)
            everything = self._arrays(self.totals, number)
            yield corrected(everything, sample, Truth(self.applies, hit), is_trend)

    def _arrays(self, rows: pd.DataFrame, label: int) -> Rows:
        strata = pd.Index(self.totals["stratum"].unique()).get_indexer(rows["stratum"])
        numbers = (rows[name].to_numpy(float) for name in ("x", "rows", "applies", f"hit_{label}"))
        return Rows(strata, *numbers)
