"""Assets for the files that people open: the exports and the report."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from climate_pipeline.assets.findings import GROUP, QUESTIONS
from climate_pipeline.assets.stage import Stage, Step, stage
from climate_pipeline.errors import PipelineError
from climate_pipeline.findings.observations import has_keyword_sample
from climate_pipeline.findings.scope import Scope
from climate_pipeline.questions import AGREEMENT, STANCE, Question
from climate_pipeline.report.exports import export_csv, export_gexf
from climate_pipeline.report.layout import Section
from climate_pipeline.report.methods import Methods
from climate_pipeline.report.page import Report, headlines_in
from climate_pipeline.report.validity import shipped_score_files
from climate_pipeline.runtime.parquet import row_count
from climate_pipeline.settings import Findings, Settings

_EXPORTED = (
    "trends", "comparisons", "active_authors", "entity_profiles", "emotion_profiles", "themes",
    "labelled_posts", "shareable_labels",
)  # fmt: skip
_REPORTED = (
    "posts", "labels", "row_counts", "rejected_rows", "observations", "trends", "comparisons",
    "active_authors", "audit_labels", "audit_summary", "audited_rows", "entity_profiles",
    "emotion_profiles", "file_readings",
)  # fmt: skip
_REPORTED_IF_PRESENT = ("themes", "evaluation", "model_quality", "llm_summary")


@stage(GROUP, version="2", place="export", gathers=_EXPORTED)
def exports(step: Step, reply_network: Path, observations: Path, **gathered: Path | None) -> None:
    """The findings as CSV for R, Stata or a spreadsheet, and the network as GEXF for Gephi."""
    for table in filter(None, gathered.values()):
        export_csv(table, step.output)
    if row_count(reply_network):
        export_gexf(reply_network, observations, step.output)


def _report(settings: Settings) -> Stage:
    experiments: list[str] = []

    def paper_sections(tables: Mapping[str, Path], charts: Path) -> list[Section]:
        return papers.report_sections(tables, charts) if experiments else []

    if settings.experiments.enabled:
        from climate_pipeline.papers import report_sections as papers

        experiments += papers.SECTIONS

    @stage(
        GROUP,
        version="3",
        place="report.html",
        gathers=[*_REPORTED, *_REPORTED_IF_PRESENT, *experiments],
        files=lambda study, settings: shipped_score_files(),
        summary=headlines_in,
        reads=QUESTIONS
        | {
            "shows_examples": "report.example_posts",
            "stance_start": "stance_encoder.backbone",
            "agreement_start": "agreement_encoder.backbone",
            "other_start": "encoder.backbone",
        },
    )
    def report(
        step: Step,
        questions: dict[str, Question],
        findings: Findings,
        shows_examples: bool,
        stance_start: str,
        agreement_start: str,
        other_start: str,
        **gathered: Path | None,
    ) -> None:
        """One HTML file that works offline: findings, model quality, what was read, and methods."""
        tables = {name: path for name, path in gathered.items() if path}
        if missing := [name for name in _REPORTED if name not in tables]:
            raise PipelineError(f"report needs {missing[0]}: materialize that first.")
        scope, charts = Scope(questions, findings), step.study.charts
        starts = {STANCE.name: stance_start, AGREEMENT.name: agreement_start}
        methods = Methods(
            scope,
            has_keyword_sample(scope, pd.read_parquet(tables["audit_labels"])),
            step.models_of,
            {task: starts.get(task, other_start) == "shipped" for task in questions},
        )
        sections = paper_sections(tables, charts)
        Report(tables, charts, scope, methods, sections, shows_examples).write(step.output)

    return report


def stages(settings: Settings) -> list[Stage]:
    return [exports, _report(settings)]
