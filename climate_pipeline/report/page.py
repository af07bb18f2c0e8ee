"""The report: one HTML file that needs nothing else, and runs no script."""

import base64
import html
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from climate_pipeline.corpus.privacy import without_user_names
from climate_pipeline.corpus.text import own_words
from climate_pipeline.findings.scope import Scope
from climate_pipeline.questions import Question
from climate_pipeline.report import appendix, overview
from climate_pipeline.report.audit_wording import KEYWORD_SAMPLE
from climate_pipeline.report.charts import SavedChart
from climate_pipeline.report.layout import Section
from climate_pipeline.report.methods import Methods
from climate_pipeline.report.profile_sections import profile_sections
from climate_pipeline.report.question_section import question_section
from climate_pipeline.report.results import Results
from climate_pipeline.report.templating import template
from climate_pipeline.report.validity import labellers, llm_rows
from climate_pipeline.runtime.parquet import query_frame
from climate_pipeline.schemas import OWN_CORPUS

_CORPORA = """
SELECT corpus FROM read_parquet($observations) WHERE task = $task
GROUP BY corpus ORDER BY count(*) DESC, corpus
"""
_EXAMPLES = """
WITH surest AS (
    SELECT post_uid AS uid, label, list_max(probabilities) AS top FROM read_parquet($observations)
    WHERE task = $task AND corpus = $corpus AND counted AND NOT is_retweet AND label IS NOT NULL
    QUALIFY row_number() OVER (PARTITION BY label ORDER BY top DESC, post_uid) <= 2
)
SELECT label, text FROM surest JOIN read_parquet($posts) USING (uid) ORDER BY top DESC, uid
"""
_PROVENANCE = """
SELECT DISTINCT provenance FROM read_parquet($labels)
WHERE corpus = $own AND provenance IS NOT NULL ORDER BY ALL LIMIT 5
"""


@dataclass
class Report:
    tables: Mapping[str, Path]
    charts: Path
    scope: Scope
    methods: Methods
    papers: list[Section]
    shows_examples: bool

    def write(self, path: Path) -> None:
        observations, stance = self.tables["observations"], self.scope.stance.name
        corpora = query_frame(_CORPORA, observations=observations, task=stance)["corpus"]
        results = [Results(corpus, self.scope, self.tables, self.charts) for corpus in corpora]
        methods = self.methods.paragraphs(results) if results else []
        stated = query_frame(_PROVENANCE, labels=self.tables["labels"], own=OWN_CORPUS)
        provenance = "; ".join(stated["provenance"])
        page = template("report.html").render(
            corpora=[self._corpus(one) for one in results],
            provenance=provenance,
            is_made_up="model-written" in provenance,
            keyword_sample=KEYWORD_SAMPLE * self.methods.has_keyword_sample,
            quality=appendix.quality_section(self.tables, self.charts),
            papers=self.papers,
            reading=appendix.reading_section(self.tables),
            methods=methods,
            prompts=llm_rows(self.tables).to_dict("records"),
            references=self.methods.references(methods, [paper.title for paper in self.papers]),
            embedded=_embedded,
            masked=without_user_names,
        )
        path.write_text(page, "utf-8")

    def _corpus(self, results: Results) -> dict:
        name, asked = results.corpus, overview.in_reading_order(results)
        sections = [question_section(question, results) for question in asked]
        if self.shows_examples:
            for section, question in zip(sections, asked, strict=True):
                section.examples = self._examples(question, name)
        return {
            "title": "Findings" if name == OWN_CORPUS else f"Findings in {name}",
            "counted": overview.what_was_counted(results),
            "headlines": overview.headlines(results),
            "codebook": [(one, labellers(one, results)) for one in asked],
            "sections": [*sections, *profile_sections(results)],
        }

    def _examples(self, question: Question, corpus: str) -> dict[str, list[str]]:
        """None of replies, which say little without their parents."""
        tables = {name: self.tables[name] for name in ("observations", "posts")}
        rows = query_frame(_EXAMPLES, task=question.name, corpus=corpus, **tables)
        texts: pd.Series = rows["text"].map(own_words).groupby(rows["label"]).agg(list)
        shown = question.labels if question.about == "posts" else ()
        return {label: texts[label] for label in shown if label in texts}


def headlines_in(report: Path) -> dict[str, str]:
    """The findings that a finished report opens with."""
    found = re.findall(r'<li class="headline">(.*?)</li>', report.read_text("utf-8"), re.DOTALL)
    return {f"finding {number}": html.unescape(text) for number, text in enumerate(found, 1)}


def _embedded(chart: SavedChart) -> str:
    svg = chart.file.with_suffix(".svg").read_bytes()
    return f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
