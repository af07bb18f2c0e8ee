"""Assets that divide labelled rows into training, validation and test rows."""

from pathlib import Path
from typing import Any

import pandas as pd

from climate_pipeline.assets.metadata import preview
from climate_pipeline.assets.stage import NotApplicable, Stage, stage
from climate_pipeline.corpus.splits import assign_splits, examples, labelled_rows
from climate_pipeline.models.schemas import SPLITS, examples_schema
from climate_pipeline.questions import AGREEMENT, STANCE, Question
from climate_pipeline.runtime.parquet import Rows, row_count
from climate_pipeline.settings import Settings


def _split_sizes(path: Path) -> dict[str, Any]:
    sizes = pd.read_parquet(path).groupby(["task", "corpus", "split"]).size()
    return {"sizes": preview(sizes.unstack(fill_value=0).reset_index())} if len(sizes) else {}


@stage("corpus", SPLITS, version="3", summary=_split_sizes)
def splits(labels: Path, posts: Path, replies: Path, seed: int, languages: list[str]) -> Rows:
    """One row per label, with its side. No thread, post or duplicate text is on two sides."""
    if not row_count(labels):
        raise NotApplicable("no row has a label")
    rows = [labelled_rows(STANCE, labels, posts), labelled_rows(AGREEMENT, labels, replies)]
    return assign_splits(pd.concat(rows), seed, languages)


def _examples(question: Question) -> Stage:
    @stage(
        "corpus",
        examples_schema(question),
        name=f"{question.name}_examples",
        description=f"One row per distinct text with a label for {question.name}. Models depend "
        "on these alone, so unlabelled posts never retrain them.",
        version=f"2.{question.table}",
        reads={"table": question.table},
    )
    def build(splits: Path, labels: Path, table: Path) -> Rows:
        sides = pd.read_parquet(splits, filters=[("task", "==", question.name)])
        if sides.empty:
            raise NotApplicable(f"there are no {question.name} labels")
        return examples(labelled_rows(question, labels, table), sides)

    return build


def stages(settings: Settings) -> list[Stage]:
    learned = dict(settings.asked)
    for question in settings.asked.values():
        learned |= {side.name: side for side in settings.learned_beside(question)}
    learned |= {side.name: side for side in settings.learned_beside(STANCE, "stance_teacher")}
    return [splits, *map(_examples, learned.values())]
