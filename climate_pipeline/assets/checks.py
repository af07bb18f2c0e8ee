"""Asset checks. Each reads the stored output, so it also judges an asset that was skipped."""

from collections.abc import Callable, Iterator
from pathlib import Path

import dagster as dg
import pandas as pd
import pyarrow.parquet as pq

from climate_pipeline.assets.graph import Graph
from climate_pipeline.assets.stage import EXPERIMENTS, NotApplicable, Stage
from climate_pipeline.corpus.splits import leaks
from climate_pipeline.evaluation.breakdown import headline
from climate_pipeline.models.baselines import BASELINES
from climate_pipeline.models.job import Outcome
from climate_pipeline.runtime.parquet import query_frame, row_count
from climate_pipeline.settings import Settings

_MOST_REJECTED = 0.01
_RAREST_CLASS = 0.05

Judge = Callable[[Path, Stage, Settings], list[str]]
"""Gives the problems that it finds, or raises NotApplicable if there is nothing to check."""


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
    _require_rows(path)
    sql = "SELECT count(*) - count(DISTINCT uid) AS repeats FROM read_parquet($path)"
    repeats = query_frame(sql, path=path)["repeats"][0]
    return [f"{repeats:,} rows have no uid of their own"] if repeats else []


def few_rejected(path: Path, stage: Stage, settings: Settings) -> list[str]:
    """At most 1% of any file's rows were rejected."""
    _require_rows(path)
    counts = pd.read_parquet(path).set_index("file").drop(columns="other_language")
    shares = counts["rejected"] / counts.sum(axis=1)
    return [
        f"{share:.1%} of {file} was rejected; see rejected_rows"
        for file, share in shares[shares > _MOST_REJECTED].items()
    ]


def class_balance(path: Path, stage: Stage, settings: Settings) -> list[str]:
    """Every class has at least 5% of its corpus's labels."""
    _require_rows(path)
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
    _require_rows(path)
    shared = leaks(pd.read_parquet(path))
    return [f"{len(shared):,} threads, posts or texts are on two sides"] if len(shared) else []


def sound(path: Path, stage: Stage, settings: Settings) -> list[str]:
    """The loss stayed finite and the model predicts more than one class."""
    if not (file := path / "outcome.json").exists():
        raise NotApplicable("no model was trained")
    outcome = Outcome.model_validate_json(file.read_bytes())
    if not (outcome.trained or outcome.problems or stage.group == EXPERIMENTS):
        raise NotApplicable("no model was trained")
    return outcome.problems


def above_baseline(path: Path, stage: Stage, settings: Settings) -> list[str]:
    """On validation rows, the best model of each corpus beats both baselines."""
    scores = headline(pd.read_parquet(path), "validation")
    is_baseline = scores["model"].isin(BASELINES)
    best = {
        kind: rows.groupby(["task", "corpus"])["value"].max()
        for kind, rows in {"model": scores[~is_baseline], "baseline": scores[is_baseline]}.items()
    }
    compared = pd.DataFrame(best).dropna()
    if compared.empty:
        raise NotApplicable("no model was scored beside a baseline")
    return [
        f"no {task} model beats the baseline on {corpus}: {model:.1%} to {baseline:.1%}"
        for (task, corpus), model, baseline in compared.itertuples()
        if model <= baseline
    ]


def all_checks(graph: Graph) -> list[dg.AssetChecksDefinition]:
    def checks(judge: Judge, *names: str, **effect: bool) -> list[dg.AssetChecksDefinition]:
        return [_check(graph, name, judge, **effect) for name in names if name in graph.stages]

    return [
        *checks(schema, "posts", "replies", "labels", blocks=True),
        *checks(unique_ids, "posts", "replies", blocks=True),
        *checks(few_rejected, "row_counts", warns=True),
        *checks(class_balance, "labels", warns=True),
        *checks(no_leakage, "splits", blocks=True),
        *checks(sound, *(name for name, stage in graph.stages.items() if stage.pool)),
        *checks(above_baseline, "evaluation", warns=True),
    ]


def _require_rows(path: Path) -> None:
    if not row_count(path):
        raise NotApplicable("the table is empty")


def _check(
    graph: Graph, name: str, judge: Judge, *, warns: bool = False, blocks: bool = False
) -> dg.AssetChecksDefinition:
    stage, asset = graph.stages[name], graph.asset_of[name]
    title = judge.__name__ if name == asset else f"{name}_{judge.__name__}"
    spec = dg.AssetCheckSpec(title, asset=asset, description=judge.__doc__, blocking=blocks)

    # Only a check that can be subset may give no result, which the UI shows as skipped.
    @dg.multi_asset_check(
        name=f"{name}_{judge.__name__}",
        specs=[spec],
        can_subset=True,
        required_resource_keys={"study"},
    )
    def check(context: dg.AssetCheckExecutionContext) -> Iterator[dg.AssetCheckResult]:
        try:
            problems = judge(stage.path(graph.study), stage, graph.settings)
        except NotApplicable as reason:
            context.log.debug(f"Nothing to check: {reason}.")
            return
        if problems and blocks:
            # Dagster blocks only this run. Later ones must not build on the table either.
            graph.ledger.forget(name)
        yield dg.AssetCheckResult(
            passed=not problems,
            severity=dg.AssetCheckSeverity.WARN if warns else dg.AssetCheckSeverity.ERROR,
            # As metadata, because a description is Markdown and file names are the user's text.
            metadata={"problems": "; ".join(problems)} if problems else {},
        )

    return check
