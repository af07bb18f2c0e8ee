"""Lets a small encoder learn from a larger one's probabilities, as well as from its labels."""

import numpy as np
import pandas as pd

from climate_pipeline.models.augmentation import new_rows, new_texts
from climate_pipeline.models.calibration import softmax
from climate_pipeline.models.job import Session
from climate_pipeline.models.label_numbers import soft_labels
from climate_pipeline.models.model import Model
from climate_pipeline.models.passes import Labelled
from climate_pipeline.models.predictor import Predictor
from climate_pipeline.questions import Question

TEACHER_LABELS = "teacher_labels.parquet"
TEACHER_CORPUS = "teacher-labelled"
_TEACHER_SHARE = 0.5


def teacher_labels(teacher: Model, session: Session) -> pd.DataFrame:
    """Its probabilities for each question's training rows, and for new rows, which have no uid."""
    predictor, texts, tables = Predictor(teacher, session.runtime), new_texts(session), []
    for question, examples in session.questions_with_examples:
        train = examples[examples["split"] == "train"]
        new = _where_it_applies(new_rows(question, train, texts), question, predictor)
        rows = pd.concat([train, new.assign(uid=None, corpus=TEACHER_CORPUS)], ignore_index=True)
        probabilities = softmax(predictor.logits(rows, question))
        columns = ["uid", "corpus", "community", "target", *question.text_columns]
        tables.append(rows[columns].assign(task=question.name, teacher=list(probabilities)))
    return pd.concat(tables, ignore_index=True)


def _where_it_applies(rows: pd.DataFrame, question: Question, teacher: Predictor) -> pd.DataFrame:
    for other in teacher.model.description.questions:
        if other.name in question.only:
            answers = teacher.logits(rows.assign(target=other.target), other).argmax(axis=1)
            rows = rows[answers == other.labels.index(question.only[other.name])]
    return rows


def training_rows(session: Session) -> list[Labelled]:
    """The labelled rows of all questions, and then those that only a teacher has labelled."""
    labelled, new = [], []
    for question, examples in session.questions_with_examples:
        rows = examples[examples["split"] == "train"]
        aims = soft_labels(rows, question)
        if session.job.teacher:
            file, own = session.job.teacher / TEACHER_LABELS, [("task", "==", question.name)]
            taught = pd.read_parquet(file, filters=own)
            teacher = rows.merge(taught[["uid", "target", "teacher"]], "left")["teacher"]
            known = teacher.notna().to_numpy()
            aims[known] += _TEACHER_SHARE * (_stacked(teacher[known], question) - aims[known])
            unlabelled = taught[taught["uid"].isna()]
            new.append(Labelled(question, unlabelled, _stacked(unlabelled["teacher"], question)))
        labelled.append(Labelled(question, rows, aims))
    return labelled + new


def _stacked(probabilities: pd.Series, question: Question) -> np.ndarray:
    return np.reshape(probabilities.tolist(), (-1, len(question.labels)))
