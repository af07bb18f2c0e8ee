"""The asset with the sheets of posts that are most worth labelling for training."""

from pathlib import Path

import pandas as pd

from climate_pipeline.assets.findings import GROUP
from climate_pipeline.assets.stage import Stage, Step, stage
from climate_pipeline.findings.scope import Scope
from climate_pipeline.findings.sheets import Sheets, write_sheets
from climate_pipeline.findings.to_label import training_sheet
from climate_pipeline.questions import BUILT_IN, Question
from climate_pipeline.schemas import OWN_CORPUS
from climate_pipeline.settings import Audit, Findings, Settings


@stage(GROUP, version="1", place="to_label")
def to_label(
    step: Step,
    observations: Path,
    audit_labels: Path,
    labels: Path,
    posts: Path,
    replies: Path,
    audit: Audit,
    asked: dict[str, Question],
    findings: Findings,
) -> None:
    """The posts that a model is least sure of, as a CSV per question. Their labels train it."""
    tables = {"observations": observations, "posts": posts, "replies": replies}
    audit_sheets = Sheets(Scope(asked, findings), pd.read_parquet(audit_labels), tables)
    own = pd.read_parquet(labels, columns=["task", "corpus"]).query(f"corpus == '{OWN_CORPUS}'")
    sizes, sheets = {"posts": audit.posts, "replies": audit.pairs}, {}
    for task, question in asked.items():
        count = (own["task"] == task).sum()
        if not question.answers and (count or task not in BUILT_IN):
            audited = audit_sheets.sample(question, sizes[question.table])["audit_key"]
            # A new name for each round, so that no sheet overwrites an earlier one in raw/.
            sheet = training_sheet(question, audited, tables | {"labels": labels})
            sheets[f"{task}-after-{count}-labels"] = sheet
    if kept := write_sheets(sheets, step.output, step.previous):
        step.notes.append(f"Kept your {', '.join(kept)}. Labels count once their file is in raw/.")


def stages(settings: Settings) -> list[Stage]:
    return [to_label]
