"""Assets for what a study found."""

from functools import partial
from pathlib import Path

import pandas as pd

from climate_pipeline.assets.stage import NotApplicable, Stage, Step, stage
from climate_pipeline.errors import PipelineError
from climate_pipeline.findings import authors, quality, schemas
from climate_pipeline.findings.breakdown import breakdowns
from climate_pipeline.findings.comparisons import between_groups, compare, over_time
from climate_pipeline.findings.flat import FlatTable
from climate_pipeline.findings.network import reply_edges
from climate_pipeline.findings.observations import has_keyword_sample, observe
from climate_pipeline.findings.profile_comparisons import profile_tests
from climate_pipeline.findings.scope import Scope
from climate_pipeline.findings.trends import share_trends
from climate_pipeline.questions import Question
from climate_pipeline.report.audit_wording import KEYWORD_SAMPLE
from climate_pipeline.report.quality_charts import quality_charts
from climate_pipeline.report.trend_charts import trend_charts
from climate_pipeline.runtime.parquet import Rows, query, row_count
from climate_pipeline.settings import Findings, Settings

GROUP = "findings"
QUESTIONS = {"questions": "asked"}


def require_labels(observations: Path) -> None:
    if not row_count(observations):
        raise NotApplicable("no post has a label")


def _observations(settings: Settings) -> Stage:
    tables = {task: f"{task}_predictions" for task in settings.asked}

    @stage(GROUP, schemas.OBSERVATIONS, version="3", reads=QUESTIONS, gathers=[*tables.values()])
    def observations(
        step: Step,
        posts: Path,
        labels: Path,
        audit_keys: Path,
        audit_labels: Path,
        questions: dict[str, Question],
        findings: Findings,
        **gathered: Path | None,
    ) -> Rows:
        """One row per question and post or pair, with its groups and whether it counts."""
        if not row_count(posts):
            raise NotApplicable("there are no posts")
        predictions = {task: path for task in questions if (path := gathered[tables[task]])}
        if missing := [tables[task] for task in questions if task not in predictions]:
            raise PipelineError(f"observations needs {missing[0]}: materialize that first.")
        scope = Scope(questions, findings)
        if has_keyword_sample(scope, pd.read_parquet(audit_labels)):
            step.notes.append(KEYWORD_SAMPLE)
        return observe(
            scope,
            predictions,
            step.checkpoints,
            posts=posts,
            labels=labels,
            keys=audit_keys,
            audit=audit_labels,
        )

    return observations


def _trends(settings: Settings) -> Stage:
    charts = partial(trend_charts, scope=Scope(settings.asked, settings.findings))

    @stage(GROUP, schemas.TRENDS, version="3", reads=QUESTIONS, charts=charts)
    def trends(
        observations: Path, audit_labels: Path, questions: dict[str, Question], findings: Findings
    ) -> Rows:
        """One row per question, label, group and period: its share, with and without retweets."""
        require_labels(observations)
        return share_trends(breakdowns(observations, audit_labels, Scope(questions, findings)))

    return trends


@stage(GROUP, schemas.COMPARISONS, version="2", reads=QUESTIONS)
def comparisons(
    observations: Path,
    audit_labels: Path,
    trends: Path,
    post_entities: Path | None,
    post_themes: Path | None,
    post_emotions: Path | None,
    questions: dict[str, Question],
    findings: Findings,
) -> Rows:
    """One row per difference that was tested. The report claims only those that are clear."""
    require_labels(observations)
    parts = list(breakdowns(observations, audit_labels, Scope(questions, findings)))
    return compare([
        *between_groups(pd.read_parquet(trends)),
        *map(over_time, parts),
        *profile_tests(parts, post_entities, post_themes, post_emotions),
    ])  # fmt: skip


@stage(GROUP, schemas.ACTIVE_AUTHORS, version="1")
def active_authors(observations: Path) -> Rows:
    """One row per question and label: how much of it comes from the most active accounts."""
    require_labels(observations)
    return authors.active_authors(observations)


@stage(GROUP, schemas.REPLY_NETWORK, version="2")
def reply_network(observations: Path, replies: Path) -> Rows:
    """One row per author and other author that they answer, signed by agreement."""
    if not row_count(replies):
        raise NotApplicable("there are no replies")
    return reply_edges(observations, replies)


def _flat_tables(settings: Settings) -> list[Stage]:
    table = FlatTable(settings.asked, settings.kept_columns)

    @stage(GROUP, table.schema, version="2", reads=QUESTIONS)
    def labelled_posts(
        posts: Path,
        observations: Path,
        audited_rows: Path,
        questions: dict[str, Question],
        kept_columns: list[str],
    ) -> Rows:
        """One row per post: its time, community, pseudonym, your columns and every answer."""
        require_labels(observations)
        return FlatTable(questions, kept_columns).rows(posts, observations, audited_rows)

    @stage(GROUP, table.shareable_schema, version="3")
    def shareable_labels(labelled_posts: Path) -> Rows:
        """One row per post, with its id and its answers but no text, author or time."""
        return query("FROM read_parquet($table)", table=labelled_posts)

    return [labelled_posts, shareable_labels]


def _model_quality(settings: Settings) -> Stage:
    charts = partial(quality_charts, questions=settings.asked)

    @stage(GROUP, schemas.MODEL_QUALITY, version="2", reads=QUESTIONS, charts=charts)
    def model_quality(
        held_out_predictions: Path, observations: Path, questions: dict[str, Question]
    ) -> Rows:
        """One row per true label, predicted label and confidence, for the models that were used."""
        if not row_count(held_out_predictions):
            raise NotApplicable("no labelled rows are held out")
        return quality.model_quality(held_out_predictions, observations, questions)

    return model_quality


def stages(settings: Settings) -> list[Stage]:
    return [
        _observations(settings),
        _trends(settings),
        comparisons,
        active_authors,
        reply_network,
        *_flat_tables(settings),
        _model_quality(settings),
    ]
