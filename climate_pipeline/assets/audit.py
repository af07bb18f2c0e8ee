"""Assets for the audit: the user's own labels for a random sample."""

from pathlib import Path

import pandas as pd

from climate_pipeline.assets.corpus import OWN_SOURCES, source_records
from climate_pipeline.assets.findings import GROUP, QUESTIONS
from climate_pipeline.assets.stage import Stage, Step, stage
from climate_pipeline.corpus import audit_keys as keys
from climate_pipeline.corpus.audit import read_audit_labels
from climate_pipeline.findings import schemas, validation
from climate_pipeline.findings.breakdown import breakdowns
from climate_pipeline.findings.scope import Scope
from climate_pipeline.findings.sheets import Sheets, write_sheets
from climate_pipeline.questions import Question
from climate_pipeline.report.audit_wording import audit_problems, lost_labels
from climate_pipeline.runtime.parquet import Rows
from climate_pipeline.settings import Audit, Findings, Settings


@stage(GROUP, schemas.AUDIT_KEYS, version="1")
def audit_keys(posts: Path, replies: Path) -> Rows:
    """One row per post and pair, with the keys by which an audit sheet may know it."""
    return keys.audit_keys(posts, replies)


@stage("corpus", schemas.AUDIT_LABELS, version="2", reads=QUESTIONS, gathers=OWN_SOURCES)
def audit_labels(
    step: Step, audit_keys: Path, questions: dict[str, Question], **gathered: Path | None
) -> Rows:
    """One row per label on a filled-in audit sheet. They correct shares and train nothing."""
    labels = read_audit_labels(source_records(*gathered.values()), questions)
    if len(labels):
        labels = keys.with_posts(labels, audit_keys)
        step.notes += lost_labels(labels)
    return labels


@stage(GROUP, schemas.AUDITED_ROWS, version="2", reads=QUESTIONS)
def audited_rows(
    observations: Path, audit_labels: Path, questions: dict[str, Question], findings: Findings
) -> Rows:
    """One row per question and audited post or pair: the coders' label beside the model's."""
    parts = breakdowns(observations, audit_labels, Scope(questions, findings))
    return validation.audited_rows(parts, pd.read_parquet(audit_labels))


@stage(GROUP, schemas.AUDIT_SUMMARY, version="2", reads=QUESTIONS)
def audit_summary(
    step: Step,
    observations: Path,
    audit_labels: Path,
    questions: dict[str, Question],
    findings: Findings,
) -> Rows:
    """One row per audited question: how many labels are usable, and how well the coders agree."""
    scope = Scope(questions, findings)
    parts = breakdowns(observations, audit_labels, scope)
    summary = validation.audit_summary(parts, pd.read_parquet(audit_labels), scope)
    step.notes += [problem for _, row in summary.iterrows() for problem in audit_problems(row)]
    return summary


@stage(GROUP, version="3", place="audit", reads=QUESTIONS)
def audit_sample(
    step: Step,
    observations: Path,
    audit_labels: Path,
    posts: Path,
    replies: Path,
    audit: Audit,
    questions: dict[str, Question],
    findings: Findings,
) -> None:
    """Random posts and pairs to label, as a CSV per question. Put a filled-in sheet into raw/."""
    tables = {"observations": observations, "posts": posts, "replies": replies}
    maker = Sheets(Scope(questions, findings), pd.read_parquet(audit_labels), tables)
    sizes, sheets = {"posts": audit.posts, "replies": audit.pairs}, {}
    for task, question in questions.items():
        sheets[task] = maker.sample(question, sizes[question.table])
        sheets[f"{task}-disagreements"] = maker.disagreements(question)
    if kept := write_sheets(sheets, step.output, step.previous):
        step.notes.append(f"Kept your {', '.join(kept)}. Labels count once their file is in raw/.")


def stages(settings: Settings) -> list[Stage]:
    return [audit_keys, audit_labels, audited_rows, audit_summary, audit_sample]
