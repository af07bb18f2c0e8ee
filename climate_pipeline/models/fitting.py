"""Trains any of the models and calibrates it on its validation rows."""

from importlib import import_module

import numpy as np

from climate_pipeline.models.calibration import calibrate
from climate_pipeline.models.job import Session, Trained, Unsound

# The papers' models are trained on oversampled rows, which favours rare classes already.
_THRESHOLD_SHIFTS = {"encoder": (0, 0.25, 0.5), "gat": (0,), "sims": (0,)}


def train_calibrated(session: Session) -> tuple[Trained, np.ndarray]:
    """Also gives the probabilities for the held-out rows."""
    job = session.job
    kind = "encoder" if job.trainer == "teacher" else job.trainer
    trained: Trained = import_module(f"climate_pipeline.models.{kind}_training").train(session)
    rows, description = trained.held_out, trained.model.description
    validation = (rows["split"] == "validation").to_numpy()
    description.calibration = calibrate(
        job.task,
        trained.logits[validation],
        rows[validation],
        session.side("train"),
        _THRESHOLD_SHIFTS[kind],
    )
    probabilities = description.calibration.probabilities(trained.logits, rows["target"])
    if not np.isfinite(probabilities).all():
        raise Unsound("its outputs are not finite")
    return trained, probabilities
