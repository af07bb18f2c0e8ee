"""Assets for the files that people open: the sheets to label, the exports and the report."""

from pathlib import Path

from climate_pipeline.assets.findings import GROUP
from climate_pipeline.assets.stage import Stage, Step, stage
from climate_pipeline.errors import PipelineError
from climate_pipeline.findings.network import write_gexf
from climate_pipeline.findings.observations import topic_terms
from climate_pipeline.findings.sheets import sheet, write_sheets
from climate_pipeline.report.methods import Methods
from climate_pipeline.report.page import Report
from climate_pipeline.report.page_tables import EXPERIMENTS
from climate_pipeline.runtime.parquet import query, row_count
from climate_pipeline.runtime.progress import Progress
from climate_pipeline.runtime.spreadsheet import write_csv
from climate_pipeline.schemas import Task
from climate_pipeline.settings import Audit, Findings, Settings

_REPORTED = (
    "posts", "labels", "row_counts", "rejected_rows", "evaluation", "model_quality",
    "observations", "trends", "entity_profiles", "emotion_profiles",
)  # fmt: skip


@stage(GROUP, version="1", place="audit")
def audit_sample(
    step: Step,
    observations: Path,
    audit_labels: Path,
    posts: Path,
    replies: Path,
    audit: Audit,
    target: str,
) -> None:
    """Random posts and pairs to label, as CSV. Put a filled-in sheet into raw/."""
    sources: dict[Task, tuple[int, Path]] = {
        "stance": (audit.posts, posts),
        "agreement": (audit.pairs, replies),
    }
    sheets = {
        task: sheet(task, size, target, observations, audit_labels, table)
        for task, (size, table) in sources.items()
    }
    if kept := write_sheets(sheets, step.output, step.previous):
        step.notes.append(f"Kept your {', '.join(kept)}. Labels count once their file is in raw/.")


@stage(GROUP, version="1", place="export")
def exports(
    step: Step,
    trends: Path,
    entity_profiles: Path,
    emotion_profiles: Path,
    shareable_labels: Path,
    reply_network: Path,
    observations: Path,
) -> None:
    """The findings as CSV for a spreadsheet, and the reply network as GEXF for Gephi."""
    for table in (trends, entity_profiles, emotion_profiles, shareable_labels):
        progress = Progress(f"Exporting {table.stem}, rows", row_count(table))
        batches = progress.track(query("FROM read_parquet($table)", table=table))
        shards = (batch.to_pandas(integer_object_nulls=True).convert_dtypes() for batch in batches)
        write_csv(step.output / f"{table.stem}.csv", shards)
    if row_count(reply_network):
        write_gexf(step.output / "reply_network.gexf", reply_network, observations)


@stage(
    GROUP,
    version="1",
    place="report.html",
    gathers=[*_REPORTED, *EXPERIMENTS],
    reads={
        "shows_examples": "report.example_posts",
        "with_experiments": "experiments.enabled",
        "stance_start": "stance_encoder.backbone",
        "agreement_start": "agreement_encoder.backbone",
    },
)
def report(
    step: Step,
    findings: Findings,
    target: str,
    shows_examples: bool,
    with_experiments: bool,
    stance_start: str,
    agreement_start: str,
    **gathered: Path | None,
) -> None:
    """One HTML file that works offline: findings, model quality, what was read, and methods."""
    if missing := [name for name in _REPORTED if not gathered[name]]:
        raise PipelineError(f"report needs {missing[0]}: materialize that first.")
    wanted = gathered if with_experiments else _REPORTED
    tables = {name: path for name in wanted if (path := gathered[name])}
    starts = {"stance": stance_start == "shipped", "agreement": agreement_start == "shipped"}
    methods = Methods(target, topic_terms(findings, target), step.models_of, starts)
    Report(tables, step.study.charts, methods, shows_examples).write(step.output)


def stages(settings: Settings) -> list[Stage]:
    return [audit_sample, exports, report]
