"""One question's rows in one corpus, by group and by period."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from climate_pipeline.findings.audit import Audit, Sample, audit_of
from climate_pipeline.findings.counts import counted_shares, counted_slopes, hits_of
from climate_pipeline.findings.observations import BOTH_WAYS
from climate_pipeline.findings.periods import DATED, periods
from climate_pipeline.findings.scope import MOST_GROUPS, OTHERS, Scope
from climate_pipeline.findings.shares import FEWEST_LABELS
from climate_pipeline.questions import Question
from climate_pipeline.runtime.parquet import query_frame

CELL = ["by", "group", "period_number"]
"""Period 0 is the whole span, and the only one that holds undated rows."""
WHOLE = ("all", "all", 0)

# Keeps a stray label far down the order from loading a whole corpus.
_MOST_DRAWN = 100_000

_PARTS = """
SELECT task, corpus, count(model) > 0 AS is_answered, bool_or(is_retweet) AS has_retweets
FROM read_parquet($observations) WHERE counted GROUP BY ALL ORDER BY ALL
"""
# Without a model, it is the audit labels that a period must not lack.
_UNITS = f"""{BOTH_WAYS}{DATED}
SELECT start, "end", count(*) FILTER (model IS NOT NULL OR uid IN (FROM unnest($done::VARCHAR[])))
    AS rows
FROM dated WHERE task = $task AND corpus = $corpus AND retweets = 'with' AND start IS NOT NULL
GROUP BY ALL ORDER BY ALL
"""
OBSERVED = """
WITH observed AS NOT MATERIALIZED (
    SELECT *, if(time IS NULL OR len($starts::BIGINT[]) = 0, 0, greatest(1,
            len(list_filter($starts::BIGINT[], lambda start: start <= epoch_ms(time))))) AS period,
        if(period = 0, 0, (period - 1) / (len($starts::BIGINT[]) - 1)) AS x
    FROM read_parquet($observations) WHERE task = $task AND corpus = $corpus
)
"""
# A row's first group is `all`.
_CELLS = f"""{OBSERVED},
spelled AS NOT MATERIALIZED (
    SELECT * EXCLUDE (groups), unnest(if($by_group, groups, groups[:1]), recursive := true)
    FROM observed
),
spellings AS (SELECT "by", "group", count(*) FILTER (counted) AS size FROM spelled GROUP BY ALL),
sizes AS (
    SELECT "by", lower("group") AS folded, sum(size) AS total,
        first("group" ORDER BY size DESC, "group") AS usual
    FROM spellings GROUP BY ALL
),
names AS (
    SELECT "by", folded, if(row_number() OVER (PARTITION BY "by" ORDER BY total DESC, folded)
        <= {MOST_GROUPS}, usual, '{OTHERS}') AS name
    FROM sizes
),
cells AS NOT MATERIALIZED (
    SELECT * EXCLUDE ("group", name), name AS "group",
        unnest(if(period = 0, [0], [0, period])) AS period_number
    FROM (SELECT *, lower("group") AS folded FROM spelled) JOIN names USING ("by", folded)
    WHERE $with_retweets OR NOT is_retweet
)
"""
_AUDITED = f"""{_CELLS},
audited AS NOT MATERIALIZED (
    SELECT *, list_product([1] || list_transform(conditions, lambda condition:
        if(condition.task IN $checked::VARCHAR[], condition.probability, 1))) AS applies
    FROM cells WHERE stratum IS NOT NULL AND len(list_filter(conditions, lambda condition:
        NOT condition.holds AND condition.task NOT IN $checked::VARCHAR[])) = 0
)
"""
_TOTALS = f"""{_AUDITED}
SELECT "by", "group", period_number, stratum, period, x, count(*) AS rows,
    round(sum(applies), 6) AS applies, {{hits}}
FROM audited GROUP BY ALL ORDER BY ALL
"""
_DRAWN = f"""{_AUDITED},
reached AS (
    SELECT stratum, max(place) AS last FROM observed WHERE uid IN (FROM unnest($done::VARCHAR[]))
    GROUP BY stratum
)
SELECT "by", "group", period_number, stratum, period, x, 1 AS rows, applies, {{hits}}, uid
FROM audited JOIN reached USING (stratum) WHERE place <= last
QUALIFY dense_rank() OVER (PARTITION BY stratum ORDER BY place) <= {_MOST_DRAWN} ORDER BY place
"""


@dataclass
class Breakdown:
    observations: Path
    question: Question
    corpus: str
    audit: Audit
    is_answered: bool
    has_retweets: bool

    @cached_property
    def periods(self) -> pd.DataFrame:
        """By number. All groups share them, so that they can be compared period by period."""
        units = query_frame(_UNITS, done=self.audit.hits.index.tolist(), **self._part)
        found = periods(units, units.set_index("start")["rows"])
        return pd.DataFrame([period for period, _ in found])

    @property
    def parameters(self) -> dict[str, Any]:
        """Those of OBSERVED."""
        starts = [start.value // 10**6 for start in self.periods["start"][1:]]
        return self._part | {"starts": starts}

    def counts(self, with_retweets: bool = True) -> pd.DataFrame:
        labels = self.question.labels
        units = f"{_CELLS}, units AS (SELECT *, {self._hits} FROM cells WHERE counted)"
        return counted_shares(
            units, CELL, labels, with_retweets=with_retweets, by_group=True, **self.parameters
        )

    def slopes(self) -> pd.DataFrame:
        dated = f"SELECT *, {self._hits} FROM observed WHERE counted AND period > 0"
        units = f"{OBSERVED}, units AS NOT MATERIALIZED ({dated})"
        return counted_slopes(units, self.question.labels, **self.parameters)

    def samples(self, with_retweets: bool = True) -> dict[tuple, Sample]:
        """By cell."""
        if len(self.audit.hits) < FEWEST_LABELS:
            return {}
        totals, drawn = self._audited(with_retweets, by_group=True)
        by_cell = dict(list(totals.groupby(CELL)))
        return {
            cell: Sample(self.audit, by_cell[cell], rows)
            for cell, rows in drawn.groupby(CELL)
            if len(rows) >= FEWEST_LABELS or cell == WHOLE
        }

    def overall_sample(self, is_dated: bool = False) -> Sample | None:
        if self.audit.hits.empty:
            return None
        totals, drawn = (
            rows[(rows["period_number"] == 0) & (rows["period"] >= is_dated)]
            for rows in self._audited(with_retweets=True, by_group=False)
        )
        return Sample(self.audit, totals, drawn) if len(drawn) else None

    def _audited(self, with_retweets: bool, by_group: bool) -> tuple[pd.DataFrame, pd.DataFrame]:
        values = self.parameters | {"with_retweets": with_retweets, "by_group": by_group}
        values["checked"] = self.audit.checked

        def hits(form: str) -> str:
            return ", ".join(
                form.format(f"applies * coalesce(probabilities[{number + 1}], 0)")
                + f" AS hit_{number}"
                for number in range(len(self.question.labels))
            )

        done = self.audit.hits.index.tolist()
        return (
            query_frame(_TOTALS.format(hits=hits("round(sum({}), 6)")), **values),
            query_frame(_DRAWN.format(hits=hits("{}")), done=done, **values),
        )

    @property
    def _hits(self) -> str:
        return f"{hits_of('label', self.question.labels)} AS hits"

    @property
    def _part(self) -> dict[str, Any]:
        task = self.question.name
        return {"observations": self.observations, "task": task, "corpus": self.corpus}


def breakdowns(observations: Path, audit_labels: Path, scope: Scope) -> Iterator[Breakdown]:
    parts, labels = query_frame(_PARTS, observations=observations), pd.read_parquet(audit_labels)
    for task, question in scope.questions.items():
        audit = audit_of(question, scope, labels)
        for part in parts[parts["task"] == task].itertuples():
            yield Breakdown(
                observations, question, part.corpus, audit, part.is_answered, part.has_retweets
            )
