"""Turns a language model's answers into examples for a small model, its student."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from climate_pipeline.corpus.schemas import LABELLED
from climate_pipeline.corpus.splits import assign_splits, examples, labelled_rows
from climate_pipeline.models.llm.sample import is_complete
from climate_pipeline.models.model import text_hashes
from climate_pipeline.questions import Question
from climate_pipeline.runtime.parquet import write_table
from climate_pipeline.schemas import OWN_CORPUS


def student_examples(
    answers: pd.DataFrame,
    own: pd.DataFrame,
    question: Question,
    table: Path,
    folder: Path,
    seed: int,
) -> Sequence[pd.DataFrame]:
    """The study's `own` examples, and the language model's for other texts. `folder` is scratch."""
    labels = answers.dropna(subset="label").assign(
        task=question.name,
        corpus=OWN_CORPUS,
        target=question.target,
        votes=1.0,
        official_split=None,
    )
    if labels.empty:
        return [own]
    folder.mkdir(parents=True, exist_ok=True)
    write_table(folder / "labels.parquet", labels, LABELLED)
    rows = labelled_rows(question, folder / "labels.parquet", table)
    taught = examples(rows, assign_splits(rows, seed))
    if is_complete(answers):
        # No student labels this study. With nothing held out, only the regression is fitted,
        # which takes seconds and lets `score` answer the question.
        taught["split"] = "train"
    is_coded = np.isin(text_hashes(taught, question), text_hashes(own, question)).all(axis=1)
    return [own, taught[~is_coded]]
