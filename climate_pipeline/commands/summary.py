"""The headline figures at the end of a run."""

from collections.abc import Collection
from pathlib import Path

import pandas as pd
from rich import box
from rich.table import Column, Table

from climate_pipeline.commands.terminal import console
from climate_pipeline.evaluation.breakdown import headline
from climate_pipeline.report.trend_charts import UNITS, stated
from climate_pipeline.runtime.parquet import query_frame
from climate_pipeline.schemas import LABELS, OWN_CORPUS, Task
from climate_pipeline.study import Study


def print_summary(study: Study, built: Collection[str]) -> None:
    """Only of the assets that the job covers: any other may be out of date."""
    if "row_counts" in built and not _print_rows(study.output / "row_counts.parquet"):
        console.print(f"\nThere are no posts yet. Put files in {study.raw} and run again.")
        return
    if "trends" in built:
        _print_shares(pd.read_parquet(study.output / "findings/trends.parquet"))
    elif "stance_predictions" in built:
        for task in LABELS:
            _print_labels(study.output / f"{task}_predictions.parquet", task)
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
        console.print(
            f"Left unlabelled, as they are marked as another language: {other_language:,}"
        )
    return True


def _print_shares(trends: pd.DataFrame) -> None:
    whole = trends.query("by == 'all' and period == 'all' and retweets == 'with'")
    for (task, corpus), rows in list(whole.groupby(["task", "corpus"]))[::-1]:
        if rows["low"].isna().all():
            kind, shares = "Model counts", rows["share"].map("{:.0%}".format)
        else:
            kind, shares = "Corrected shares", rows.apply(stated, axis=1)
        where = "" if corpus == OWN_CORPUS else f" in {corpus}"
        units = f"{rows['denominator'].max():,} {UNITS[task]}{where}"
        console.print(f"{kind} for {units}: {', '.join(shares + ' ' + rows['label'])}")


def _print_labels(predictions: Path, task: Task) -> None:
    sql = f"SELECT {task} AS label, count(*) AS n FROM read_parquet($path) GROUP BY 1"
    counts = query_frame(sql, path=predictions).dropna().set_index("label")["n"]
    if total := counts.sum():
        shares = ", ".join(f"{counts.get(label, 0) / total:.0%} {label}" for label in LABELS[task])
        unit = "posts" if task == "stance" else "replies"
        console.print(f"Model counts for {total:,} {unit}: {shares}")


def _print_scores(scores: pd.DataFrame) -> None:
    for (task, corpus), rows in scores.groupby(["task", "corpus"], sort=False):
        metric = "Macro-F1" if rows["label"].iloc[0] == "macro" else "Official F1"
        numbers = [Column(name, justify="right") for name in (metric, "95% interval", "Test rows")]
        table = Table("Model", *numbers, box=box.SIMPLE_HEAD, show_edge=False)
        for row in rows.itertuples():
            interval = f"{100 * row.low:.1f} to {100 * row.high:.1f}"
            table.add_row(row.model, f"{100 * row.value:.1f}", interval, f"{row.rows:,}")
        source = "".join(f": {text}" for text in rows["provenance"].dropna()[:1])
        console.print(f"\n{task.title()} on {corpus}{source}", style="bold")
        console.print(table)
