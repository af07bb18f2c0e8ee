"""Assets that divide labelled rows into training, validation and test rows."""

from pathlib import Path
from typing import Any

import pandas as pd

from climate_pipeline.assets.metadata import preview
from climate_pipeline.assets.stage import NotApplicable, Stage, stage
from climate_pipeline.corpus.splits import assign_splits, examples, labelled_rows
from climate_pipeline.models.schemas import EXAMPLES, SPLITS
from climate_pipeline.runtime.parquet import Rows, row_count
from climate_pipeline.schemas import Task
from climate_pipeline.settings import Settings

TABLE_OF_TASK: dict[Task, str] = {"stance": "posts", "agreement": "replies"}


def _split_sizes(path: Path) -> dict[str, Any]:
    sizes = pd.read_parquet(path).groupby(["task", "corpus", "split"]).size()
    return {"sizes": preview(sizes.unstack(fill_value=0).reset_index())} if len(sizes) else {}


@stage("corpus", SPLITS, version="1", summary=_split_sizes)
def splits(labels: Path, posts: Path, replies: Path, seed: int, languages: list[str]) -> Rows:
    """One row per label, with its side. No thread, post or duplicate text is on two sides."""
    if not row_count(labels):
        raise NotApplicable("no row has a label")
    rows = [labelled_rows("stance", labels, posts), labelled_rows("agreement", labels, replies)]
    return assign_splits(pd.concat(rows), seed, languages)


def _examples(task: Task) -> Stage:
    @stage(
        "corpus",
        EXAMPLES[task],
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


def stages(settings: Settings) -> list[Stage]:
    return [splits, stance_examples, agreement_examples]
