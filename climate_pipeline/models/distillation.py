"""Lets a small encoder learn from a larger one's probabilities, as well as from its labels."""

import numpy as np
import pandas as pd

from climate_pipeline.models.augmentation import new_rows
from climate_pipeline.models.calibration import softmax
from climate_pipeline.models.job import Session
from climate_pipeline.models.label_numbers import soft_labels
from climate_pipeline.models.model import Model
from climate_pipeline.models.predictor import Predictor

TEACHER_LABELS = "teacher_labels.parquet"
_TEACHER_SHARE = 0.5


def teacher_labels(teacher: Model, session: Session) -> pd.DataFrame:
    """Its probabilities for the training rows, and for new rows, which have no uid."""
    question = session.job.question
    new = new_rows(session).assign(uid=None, corpus="teacher-labelled")
    rows = pd.concat([session.side("train"), new], ignore_index=True)
    probabilities = softmax(Predictor(teacher, session.runtime).logits(rows, question))
    columns = ["uid", "corpus", "community", "target", *question.text_columns]
    return rows[columns].assign(teacher=list(probabilities))


def training_rows(session: Session) -> tuple[pd.DataFrame, np.ndarray]:
    """The rows to train on, and for each the probabilities to aim at."""
    rows = session.side("train")
    probabilities = soft_labels(rows, session.job.question)
    if not session.job.teacher:
        return rows, probabilities
    taught = pd.read_parquet(session.job.teacher / TEACHER_LABELS)
    teacher = rows.merge(taught[["uid", "target", "teacher"]], "left")["teacher"]
    known = teacher.notna().to_numpy()
    probabilities[known] += _TEACHER_SHARE * (np.stack(teacher[known]) - probabilities[known])
    unlabelled = taught[taught["uid"].isna()]
    return (
        pd.concat([rows, unlabelled], ignore_index=True),
        np.vstack([probabilities, *unlabelled["teacher"]]),
    )
