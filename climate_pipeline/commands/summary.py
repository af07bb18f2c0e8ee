"""The headline figures at the end of a run."""

from collections.abc import Collection
from pathlib import Path

import pandas as pd
from rich import box
from rich.table import Column, Table

from climate_pipeline.commands.terminal import console
from climate_pipeline.evaluation.breakdown import headline
from climate_pipeline.findings.schemas import CORRECTED
from climate_pipeline.findings.scope import Scope
from climate_pipeline.findings.sql import name
from climate_pipeline.questions import Question
from climate_pipeline.report.wording import stated, units
from climate_pipeline.runtime.parquet import query_frame
from climate_pipeline.schemas import OWN_CORPUS
from climate_pipeline.study import Study


def print_summary(study: Study, built: Collection[str]) -> None:
    """Only of the assets that the job covers: any other may be out of date."""
    if "row_counts" in built and not _print_rows(study.output / "row_counts.parquet"):
        console.print(f"\nThere are no posts yet. Put files in {study.raw} and run again.")
        return
    settings = study.settings()
    if "trends" in built:
        trends = pd.read_parquet(study.output / "findings/trends.parquet")
        _print_shares(trends, Scope(settings.asked, settings.findings))
    else:
        for task, question in settings.asked.items():
            if f"{task}_predictions" in built:
                _print_labels(study.output / f"{task}_predictions.parquet", question)
    if "evaluation" in built:
        _print_scores(headline(pd.read_parquet(study.output / "evaluation.parquet")))
    console.print(f"\nTables and models are in {study.output}")
    if "report" in built:
        console.print(f"The report is {study.output / 'report.html'}")


def _print_rows(row_counts: Path) -> bool:
    counts = pd.read_parquet(row_counts).drop(columns="file").sum()
    if not counts.any():
        return False
    other_language = counts.pop("other_language")
    console.print(
        "\nInput rows: " + ", ".join(f"{count:,} {fate}" for fate, count in counts.items())
    )
    if other_language:
        console.print(f"Left unlabelled, as they are in another language: {other_language:,}")
    return True


def _print_shares(trends: pd.DataFrame, scope: Scope) -> None:
    whole = trends.query("by == 'all' and period == 'all' and retweets == 'with'")
    for (task, corpus), rows in whole.groupby(["task", "corpus"], sort=False):
        if rows["method"].iloc[0] == CORRECTED:
            kind, shares = "Corrected shares", rows.apply(stated, axis=1)
        else:
            kind, shares = "Model counts", rows["share"].map("{:.0%}".format)
        where = "" if corpus == OWN_CORPUS else f" in {corpus}"
        base = f"{rows['denominator'].max():,} {units(scope.questions[task], scope)}{where}"
        console.print(f"{kind} for {base} ({task}): {', '.join(shares + ' ' + rows['label'])}")


def _print_labels(predictions: Path, question: Question) -> None:
    sql = (
        f"SELECT {name(question.name)} AS label, count(*) AS n FROM read_parquet($path) GROUP BY 1"
    )
    counts = query_frame(sql, path=predictions).dropna().set_index("label")["n"]
    if total := counts.sum():
        shares = (f"{counts.get(label, 0) / total:.0%} {label}" for label in question.labels)
        base = f"{total:,} {question.table} ({question.name})"
        console.print(f"Model counts for {base}: {', '.join(shares)}")


def _print_scores(scores: pd.DataFrame) -> None:
    for (task, corpus), rows in scores.groupby(["task", "corpus"], sort=False):
        metric = "Macro-F1" if rows["label"].iloc[0] == "macro" else "Official F1"
        headings = (metric, "95% interval", "Test rows")
        numbers = [Column(heading, justify="right") for heading in headings]
        table = Table("Model", *numbers, box=box.SIMPLE_HEAD, show_edge=False)
        for row in rows.itertuples():
            interval = f"{100 * row.low:.1f} to {100 * row.high:.1f}"
            table.add_row(row.model, f"{100 * row.value:.1f}", interval, f"{row.rows:,}")
        source = "".join(f": {text}" for text in rows["provenance"].dropna()[:1])
        console.print(f"\n{task.title()} on {corpus}{source}", style="bold")
        console.print(table)
