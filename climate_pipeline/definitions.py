"""The Dagster definitions of one study."""

import os
from pathlib import Path
from typing import Any

import dagster as dg

from climate_pipeline.assets import (
    automation,
    corpus,
    documents,
    evaluation,
    experiments,
    features,
    findings,
    model_inputs,
    predictions,
    sources,
    training,
)
from climate_pipeline.assets.checks import all_checks
from climate_pipeline.assets.ledger import Ledger
from climate_pipeline.assets.resources import StudyResource, TrainingResource
from climate_pipeline.assets.stage import Stage
from climate_pipeline.assets.wrapper import as_asset
from climate_pipeline.study import STUDY_VARIABLE, Study, create_study

_MODULES = (
    sources, corpus, features, model_inputs, training, predictions, evaluation, experiments,
    findings, documents,
)  # fmt: skip
STAGES = [
    value for module in _MODULES for value in vars(module).values() if isinstance(value, Stage)
]


def study_definitions(
    study: Study, trainer: TrainingResource | None = None, **options: Any
) -> dg.Definitions:
    settings, ledger = study.settings(), Ledger(study, STAGES)
    return dg.Definitions(
        assets=[as_asset(stage, ledger, settings) for stage in STAGES],
        asset_checks=all_checks(STAGES),
        jobs=automation.jobs(ledger, settings.experiments.enabled),
        schedules=[automation.schedule(ledger, settings.automation)],
        sensors=[automation.sensor(ledger, settings.automation)],
        resources={
            "study": StudyResource(folder=str(study.root)),
            "training": trainer or TrainingResource(),
        },
        # A process per step would spend more time importing than working.
        executor=dg.in_process_executor,
        **options,
    )


@dg.definitions
def definitions() -> dg.Definitions:
    """The study that `climate-pipeline ui` names, or else data/, which starts as the sample."""
    if folder := os.environ.get(STUDY_VARIABLE):
        return study_definitions(Study(Path(folder).resolve()))
    root = Path("data").resolve()
    exists = (root / "study.toml").exists()
    return study_definitions(Study(root) if exists else create_study(root, "sample"))
