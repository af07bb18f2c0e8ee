"""Asset checks. Each reads the stored output, so it also judges an asset that was skipped."""

from collections.abc import Callable
from pathlib import Path

import dagster as dg
import pandas as pd
import pyarrow.parquet as pq

from climate_pipeline.assets.resources import StudyResource
from climate_pipeline.assets.stage import Stage
from climate_pipeline.corpus.splits import leaks
from climate_pipeline.evaluation.breakdown import headline
from climate_pipeline.models.baselines import BASELINES
from climate_pipeline.models.job import Outcome
from climate_pipeline.runtime.parquet import query_frame
from climate_pipeline.settings import Settings
from climate_pipeline.study import Study

_MOST_REJECTED = 0.01
_RAREST_CLASS = 0.05

Judge = Callable[[Path, Stage, Settings], list[str]]
"""Gives the problems that it finds."""


def schema(path: Path, stage: Stage, settings: Settings) -> list[str]:
    """The stored columns are the documented ones."""
    stored = pq.read_schema(path)
    return [
        f"{column.name} is missing or not {column.type}"
        for column in stage.schema or ()
        if column.name not in stored.names or stored.field(column.name).type != column.type
    ]


def unique_ids(path: Path, stage: Stage, settings: Settings) -> list[str]:
    """Every row has a uid of its own."""
    sql = "SELECT count(*) - count(DISTINCT uid) AS repeats FROM read_parquet($path)"
    repeats = query_frame(sql, path=path)["repeats"][0]
    return [f"{repeats:,} rows have no uid of their own"] if repeats else []


def few_rejected(path: Path, stage: Stage, settings: Settings) -> list[str]:
    """At most 1% of any file's rows were rejected."""
    counts = pd.read_parquet(path).set_index("file").drop(columns="other_language")
    shares = counts["rejected"] / counts.sum(axis=1)
    return [
        f"{share:.1%} of {file} was rejected; see rejected_rows"
        for file, share in shares[shares > _MOST_REJECTED].items()
    ]


def class_balance(path: Path, stage: Stage, settings: Settings) -> list[str]:
    """Every class has at least 5% of its corpus's labels."""
    problems = []
    for (task, name), rows in pd.read_parquet(path).groupby(["task", "corpus"]):
        if not (question := settings.asked.get(task)):
            continue
        shares = rows["label"].value_counts(normalize=True).reindex(question.labels, fill_value=0)
        problems += [
            f"only {share:.1%} of the {task} labels in {name} are '{label}'"
            for label, share in shares[shares < _RAREST_CLASS].items()
        ]
    return problems


def no_leakage(path: Path, stage: Stage, settings: Settings) -> list[str]:
    """No thread, post or duplicate text is on two sides, within a corpus or across corpora."""
    shared = leaks(pd.read_parquet(path))
    return [f"{len(shared):,} threads, posts or texts are on two sides"] if len(shared) else []


def sound(path: Path, stage: Stage, settings: Settings) -> list[str]:
    """The loss stayed finite and the model predicts more than one class."""
    outcomes = [
        Outcome.model_validate_json(file.read_bytes()) for file in path.glob("outcome.json")
    ]
    return [problem for outcome in outcomes for problem in outcome.problems]


def above_baseline(path: Path, stage: Stage, settings: Settings) -> list[str]:
    """On validation rows, the best model of each corpus beats both baselines."""
    problems = []
    for (task, name), rows in headline(pd.read_parquet(path), "validation").groupby(
        ["task", "corpus"]
    ):
        is_baseline = rows["model"].isin(BASELINES)
        best, baseline = rows["value"][~is_baseline].max(), rows["value"][is_baseline].max()
        if best <= baseline:
            problems.append(
                f"no {task} model beats the baseline on {name}: {best:.1%} to {baseline:.1%}"
            )
    return problems


def _check(
    stage: Stage, judge: Judge, *, warns: bool = False, blocks: bool = False
) -> dg.AssetChecksDefinition:
    @dg.asset_check(
        asset=stage.name, name=judge.__name__, description=judge.__doc__, blocking=blocks
    )
    def check(study: StudyResource) -> dg.AssetCheckResult:
        problems = judge(stage.path(Study(Path(study.folder))), stage, study.settings)
        return dg.AssetCheckResult(
            passed=not problems,
            severity=dg.AssetCheckSeverity.WARN if warns else dg.AssetCheckSeverity.ERROR,
            # As metadata, because a description is Markdown and file names are the user's text.
            metadata={"problems": "; ".join(problems)} if problems else {},
        )

    return check


def all_checks(stages: list[Stage]) -> list[dg.AssetChecksDefinition]:
    def named(*names: str) -> list[Stage]:
        return [stage for stage in stages if stage.name in names]

    return [
        *(_check(stage, schema, blocks=True) for stage in named("posts", "replies", "labels")),
        *(_check(stage, unique_ids, blocks=True) for stage in named("posts", "replies")),
        *(_check(stage, few_rejected, warns=True) for stage in named("row_counts")),
        *(_check(stage, class_balance, warns=True) for stage in named("labels")),
        *(_check(stage, no_leakage, blocks=True) for stage in named("splits")),
        *(_check(stage, sound) for stage in stages if stage.pool),
        *(_check(stage, above_baseline, warns=True) for stage in named("evaluation")),
    ]
