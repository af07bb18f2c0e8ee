"""What the user is told about audit labels that correct less than they might."""

from collections.abc import Iterator

import pandas as pd

from climate_pipeline.findings.shares import FEWEST_LABELS

KEYWORD_SAMPLE = (
    "Your stance labels come from a sheet that was drawn only from posts with a word for the "
    "topic, so only such posts are counted. To count all posts that are on topic, fill in the new "
    "output/audit/stance.csv. It has your labels already."
)
_MOST_NAMED = 5


def lost_labels(labels: pd.DataFrame) -> Iterator[str]:
    lost = labels[labels["uid"].isna()].drop_duplicates("audit_key")
    if len(lost):
        places = [f"{row.file}, row {row.line}" for row in lost[:_MOST_NAMED].itertuples()]
        yield (
            f"Labelled audit rows that match no post, by key or by text: {len(lost):,}. They "
            f"include {'; '.join(places)}. audit_labels.parquet has all of them, without a uid."
        )


def audit_problems(summary: pd.Series) -> Iterator[str]:
    """`summary` is a row of `audit_summary`."""
    task = summary["task"]
    if summary["other_target"]:
        yield (
            f"Set aside, as they were given for another target: {summary['other_target']:,} "
            f"audit labels for {task}."
        )
    if summary["unmatched"]:
        yield (
            f"Set aside, as their posts are no longer in the study: {summary['unmatched']:,} "
            f"audit labels for {task}."
        )
    if summary["labelled"] and not summary["is_corrected"]:
        yield (
            f"{summary['labelled']:,} audit labels do not correct the overall shares of {task}. "
            f"That takes {FEWEST_LABELS} labels of rows that the shares count, from the top of the "
            "sheet, with at most a quarter of the rows left blank. New posts add blank rows: fill "
            f"them in on the new output/audit/{task}.csv."
        )
    if summary["is_corrected"] and pd.notna(summary["unchecked"]):
        yield (
            f"The audit does not cover {summary['unchecked']}, so the shares of {task} leave out "
            "the rows that were wrongly passed over there. Fill in all columns of "
            f"output/audit/{task}.csv to correct that too."
        )
    if summary["unsettled"]:
        yield (
            f"Rows on which the coders differ about {task}: {summary['unsettled']:,}. Settle them "
            f"in output/audit/{task}-disagreements.csv. Until then the majority counts, and a tie "
            "counts in part for each side."
        )
