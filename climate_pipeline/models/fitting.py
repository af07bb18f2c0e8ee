"""Trains any of the models and calibrates it on its validation rows."""

from importlib import import_module

import numpy as np
import pandas as pd

from climate_pipeline.models.calibration import calibrate
from climate_pipeline.models.job import Session, Trained, Unsound
from climate_pipeline.models.model import Model
from climate_pipeline.questions import Question

# The papers' models are trained on oversampled rows, which favours rare classes already.
_THRESHOLD_SHIFTS = {"encoder": (0, 0.25, 0.5, 0.75), "gat": (0,), "sims": (0,)}


def train_calibrated(session: Session) -> tuple[Trained, np.ndarray]:
    """Also gives the probabilities for the held-out rows."""
    job = session.job
    kind = "encoder" if job.trainer == "teacher" else job.trainer
    trained: Trained = import_module(f"climate_pipeline.models.{kind}_training").train(session)
    return trained, add_calibration(trained.model, job.question, trained.logits, session.examples)


def add_calibration(
    model: Model, question: Question, logits: np.ndarray, examples: pd.DataFrame
) -> np.ndarray:
    """`logits` are those of the held-out examples, whose probabilities it gives."""
    is_train = examples["split"] == "train"
    rows, shifts = examples[~is_train], _THRESHOLD_SHIFTS[model.description.kind]
    validation = (rows["split"] == "validation").to_numpy()
    calibration = calibrate(
        question, logits[validation], rows[validation], examples[is_train], shifts
    )
    model.description.calibrations[question.name] = calibration
    probabilities = calibration.probabilities(logits, rows, question)
    if not np.isfinite(probabilities).all():
        raise Unsound("its outputs are not finite")
    return probabilities
