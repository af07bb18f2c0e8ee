"""The tables and charts that the report reads, for one corpus."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import pandas as pd

from climate_pipeline.corpus.platforms import PLATFORMS
from climate_pipeline.findings.scope import Scope
from climate_pipeline.report.charts import SavedChart, saved_charts
from climate_pipeline.runtime.parquet import query_frame

# Times go by way of milliseconds, so that the machine's time zone plays no part.
_BASES = """
SELECT task, count(*) AS rows, count(*) FILTER (counted) AS counted,
    count(*) FILTER (NOT counted AND len(list_filter(conditions, lambda one: NOT one.holds)) = 0)
        AS unanswered,
    count(*) FILTER (counted AND is_retweet) AS retweets,
    count(*) FILTER (counted AND time IS NULL) AS undated,
    epoch_ms(epoch_ms(min(time))) AS first, epoch_ms(epoch_ms(max(time))) AS last,
    list_sort(list(DISTINCT platform)) AS platforms,
    list_sort(list_distinct(list(DISTINCT model))) AS models
FROM read_parquet($observations) WHERE corpus = $corpus GROUP BY task
"""


@dataclass
class Results:
    corpus: str
    scope: Scope
    tables: Mapping[str, Path]
    chart_folder: Path
    _read: dict[str, pd.DataFrame] = field(default_factory=dict)

    @cached_property
    def bases(self) -> pd.DataFrame:
        """By question: how many rows were read and counted, and who answered."""
        observations = self.tables["observations"]
        return query_frame(_BASES, observations=observations, corpus=self.corpus).set_index("task")

    @property
    def platforms(self) -> list[str]:
        present = set(self.bases["platforms"].explode())
        return [name for name in PLATFORMS if name in present]

    def models(self, task: str) -> list[str]:
        """Who answered the question. An LLM and the model that learned from it may share one."""
        return list(self.bases.loc[task, "models"]) if task in self.bases.index else []

    def rows(self, name: str, **values: object) -> pd.DataFrame:
        """The table's rows that have these values."""
        if name not in self._read:
            self._read[name] = pd.read_parquet(self.tables[name]).query("corpus == @self.corpus")
        rows = self._read[name]
        for column, value in values.items():
            rows = rows[rows[column] == value]
        return rows

    def overall(self, task: str, retweets: str = "with") -> pd.DataFrame:
        return self.rows("trends", task=task, by="all", period="all", retweets=retweets)

    def charts(self, asset: str, *names: str) -> list[SavedChart]:
        saved = saved_charts(self.chart_folder / asset)
        return [chart for chart in saved if chart.corpus == self.corpus and chart.name in names]
