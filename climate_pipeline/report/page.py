"""The report: one HTML file that needs nothing else, and runs no script."""

import base64
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from climate_pipeline.corpus.privacy import without_user_names
from climate_pipeline.corpus.text import model_input
from climate_pipeline.findings.schemas import CORRECTED
from climate_pipeline.report import page_tables
from climate_pipeline.report.charts import SavedChart, saved_charts
from climate_pipeline.report.methods import Methods
from climate_pipeline.report.page_tables import Table
from climate_pipeline.report.templating import template
from climate_pipeline.report.trend_charts import UNITS
from climate_pipeline.runtime.parquet import query_frame, row_count
from climate_pipeline.schemas import LABELS, OWN_CORPUS

_TOPICS = {
    "trends": "Where people stand",
    "entity_profiles": "What they talk about",
    "emotion_profiles": "How the camps feel",
}
_CORPORA = """
SELECT corpus, count(*) AS posts, count(*) FILTER (counted) AS on_topic,
    epoch_ms(epoch_ms(min(time))) AS first, epoch_ms(epoch_ms(max(time))) AS last,
    list_sort(list(DISTINCT if(platform = 'x', 'X', 'Reddit'))) AS platforms
FROM read_parquet($observations) WHERE task = 'stance' GROUP BY corpus ORDER BY posts DESC, corpus
"""
_EXAMPLES = """
WITH surest AS (
    SELECT uid, corpus, label, list_max(probabilities) AS top FROM read_parquet($observations)
    WHERE task = 'stance' AND counted AND NOT is_retweet
    QUALIFY row_number() OVER (PARTITION BY corpus, label ORDER BY top DESC, uid) <= 2
)
SELECT surest.corpus, label, text FROM surest JOIN read_parquet($posts) USING (uid)
ORDER BY top DESC, uid
"""


@dataclass
class Section:
    title: str
    charts: list[SavedChart] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)


@dataclass
class Report:
    tables: Mapping[str, Path]
    charts: Path
    methods: Methods
    shows_examples: bool

    def write(self, path: Path) -> None:
        corpora = query_frame(_CORPORA, observations=self.tables["observations"])
        page = template("report.html").render(
            corpora=[self._corpus(row) for row in corpora.to_dict("records")],
            provenance=self._provenance(),
            quality=self._quality(),
            papers=self._papers(),
            reading=page_tables.reading(self._read("row_counts"), self.tables["rejected_rows"]),
            methods=self.methods.paragraph(self.tables),
            references=self.methods.references(self.tables),
            embedded=_embedded,
            masked=without_user_names,
        )
        path.write_text(page, "utf-8")

    def _corpus(self, facts: dict) -> dict:
        name = facts["corpus"]
        whole = self._read("trends").query(
            "corpus == @name and by == 'all' and period == 'all' and retweets == 'with'"
        )
        figures = (
            whole.set_index("label").reindex(["believe", "deny", "disagree"]).dropna(how="all")
        )
        sections = [
            Section(title, [chart for chart in self._charts(asset) if chart.corpus == name])
            for asset, title in _TOPICS.items()
        ]
        dates = [
            f"{day.day} {day:%b %Y}" for day in (facts["first"], facts["last"]) if pd.notna(day)
        ]
        return facts | {
            "title": "Findings" if name == OWN_CORPUS else f"Findings in {name}",
            "dates": " to ".join(dict.fromkeys(dates)),
            "figures": figures.assign(unit=figures["task"].map(UNITS))
            .reset_index()
            .to_dict("records"),
            "has_counts": (whole["method"] != CORRECTED).any(),
            "sections": [section for section in sections if section.charts],
            "examples": self._examples(name) if self.shows_examples else {},
        }

    def _examples(self, corpus: str) -> dict[str, list[str]]:
        tables = {name: self.tables[name] for name in ("observations", "posts")}
        rows = query_frame(_EXAMPLES, **tables).query("corpus == @corpus")
        texts = rows["text"].map(model_input).groupby(rows["label"]).agg(list)
        return {label: texts[label] for label in LABELS["stance"] if label in texts}

    def _provenance(self) -> list[str]:
        sql = "SELECT DISTINCT provenance FROM read_parquet($labels) WHERE corpus = $own ORDER BY 1"
        stated = query_frame(sql, labels=self.tables["labels"], own=OWN_CORPUS)["provenance"]
        return list(stated.dropna().head(5))

    def _quality(self) -> Section | None:
        if (scores := self._read("evaluation")).empty:
            return None
        return Section("Model quality", self._charts("model_quality"), [page_tables.scores(scores)])

    def _papers(self) -> list[Section]:
        return [
            Section(title, self._charts(name), describe(self._read(name)) if describe else [])
            for name, (title, describe) in page_tables.EXPERIMENTS.items()
            if name in self.tables and row_count(self.tables[name])
        ]

    def _read(self, name: str) -> pd.DataFrame:
        return pd.read_parquet(self.tables[name])

    def _charts(self, name: str) -> list[SavedChart]:
        return saved_charts(self.charts / name)


def _embedded(chart: SavedChart) -> str:
    svg = chart.file.with_suffix(".svg").read_bytes()
    return f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
