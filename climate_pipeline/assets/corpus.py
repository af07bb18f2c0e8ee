"""Assets for the canonical tables, in which both platforms meet."""

from pathlib import Path
from typing import Any

import pandas as pd

from climate_pipeline import schemas
from climate_pipeline.assets.metadata import bar_chart, preview
from climate_pipeline.assets.sources import record_files
from climate_pipeline.assets.stage import NotApplicable, Stage, stage
from climate_pipeline.corpus.accounting import count_rows, rejections
from climate_pipeline.corpus.audit import read_audit_labels
from climate_pipeline.corpus.canonical import distinct_posts, reply_pairs
from climate_pipeline.corpus.labels import joined_labels
from climate_pipeline.corpus.splits import assign_splits, examples, labelled_rows
from climate_pipeline.errors import PipelineError
from climate_pipeline.runtime.tables import Rows, row_count
from climate_pipeline.schemas import Task

# A job for one platform may run before the other platform's files were ever read.
Source = Path | None

TABLE_OF_TASK: dict[Task, str] = {"stance": "posts", "agreement": "replies"}


def _records(*sources: Source) -> list[Path]:
    if not any(sources):
        raise PipelineError("No files have been read yet: materialize the sources first.")
    return record_files(*sources)


@stage("corpus", schemas.POSTS, version="2")
def posts(reddit_files: Source, tweet_files: Source, public_corpora: Source) -> Rows:
    """One row per post, with its text repaired and its author under a pseudonym."""
    return distinct_posts(_records(reddit_files, tweet_files, public_corpora))


@stage("corpus", schemas.REPLIES, version="1")
def replies(reddit_files: Source, tweet_files: Source, public_corpora: Source) -> Rows:
    """One row per reply whose parent is known."""
    return reply_pairs(_records(reddit_files, tweet_files, public_corpora))


@stage("corpus", schemas.REJECTED_ROWS, version="1")
def rejected_rows(
    reddit_files: Source, tweet_files: Source, public_corpora: Source, posts: Path, replies: Path
) -> Rows:
    """One row per input row that could not be used, with its file, line and reason."""
    return rejections(_records(reddit_files, tweet_files, public_corpora), posts, replies)


def _totals(path: Path) -> dict[str, Any]:
    return {name: int(total) for name, total in pd.read_parquet(path).iloc[:, 1:].sum().items()}


@stage("corpus", schemas.ROW_COUNTS, version="1", summary=_totals)
def row_counts(
    reddit_files: Source,
    tweet_files: Source,
    public_corpora: Source,
    posts: Path,
    rejected_rows: Path,
    languages: list[str],
) -> Rows:
    """One row per input file: how many rows were read, duplicate, filtered, deleted or rejected."""
    records = _records(reddit_files, tweet_files, public_corpora)
    return count_rows(records, posts, rejected_rows, languages)


def _label_chart(path: Path) -> dict[str, Any]:
    counts = pd.read_parquet(path).groupby(["corpus", "label"]).size()
    return {"chart": bar_chart(counts, "Labelled rows")} if len(counts) else {}


@stage("corpus", schemas.LABELLED, version="1", summary=_label_chart)
def labels(
    reddit_files: Source,
    tweet_files: Source,
    public_corpora: Source,
    posts: Path,
    replies: Path,
    target: str,
) -> Rows:
    """One row per labelled post and target, or labelled pair."""
    records = _records(reddit_files, tweet_files, public_corpora)
    joined = joined_labels(records, posts, replies, target)
    if joined.empty:
        raise NotApplicable("no row has a label")
    return joined


@stage("corpus", schemas.AUDIT_LABELS, version="1")
def audit_labels(reddit_files: Source, tweet_files: Source, target: str) -> Rows:
    """One row per label on a filled-in audit sheet. They correct shares and train nothing."""
    return read_audit_labels(_records(reddit_files, tweet_files), target)


def _split_sizes(path: Path) -> dict[str, Any]:
    sizes = pd.read_parquet(path).groupby(["task", "corpus", "split"]).size()
    return {"sizes": preview(sizes.unstack(fill_value=0).reset_index())} if len(sizes) else {}


@stage("corpus", schemas.SPLITS, version="1", summary=_split_sizes)
def splits(labels: Path, posts: Path, replies: Path, seed: int, languages: list[str]) -> Rows:
    """One row per label, with its side. No thread, post or duplicate text is on two sides."""
    if not row_count(labels):
        raise NotApplicable("no row has a label")
    rows = [labelled_rows("stance", labels, posts), labelled_rows("agreement", labels, replies)]
    return assign_splits(pd.concat(rows), seed, languages)


def _examples(task: Task) -> Stage:
    @stage(
        "corpus",
        schemas.EXAMPLES[task],
        name=f"{task}_examples",
        description=f"One row per distinct text with a label for {task}. Models depend on these "
        "alone, so unlabelled posts never retrain them.",
        version="1",
        reads={"table": TABLE_OF_TASK[task]},
    )
    def build(splits: Path, labels: Path, table: Path) -> Rows:
        rows = labelled_rows(task, labels, table)
        if rows.empty:
            raise NotApplicable(f"there are no {task} labels")
        return examples(task, rows, pd.read_parquet(splits))

    return build


stance_examples, agreement_examples = _examples("stance"), _examples("agreement")
