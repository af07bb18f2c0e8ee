"""The Dagster definitions of one study."""

import os
import pkgutil
from importlib import import_module
from pathlib import Path
from typing import Any

import dagster as dg

from climate_pipeline import assets
from climate_pipeline.assets import automation
from climate_pipeline.assets.checks import all_checks
from climate_pipeline.assets.ledger import Ledger
from climate_pipeline.assets.materialize import as_asset
from climate_pipeline.assets.resources import StudyResource, TrainingResource
from climate_pipeline.assets.stage import EXPERIMENTS, Stage
from climate_pipeline.settings import Settings
from climate_pipeline.study import STUDY_VARIABLE, Study, create_study


def study_stages(settings: Settings) -> list[Stage]:
    """What `stages(settings)` gives in each module of assets/ that has it."""
    names = [module.name for module in pkgutil.iter_modules(assets.__path__)]
    if not settings.experiments.enabled:
        names.remove(EXPERIMENTS)
    modules = [import_module(f"{assets.__name__}.{name}") for name in names]
    return [
        stage
        for module in modules
        if hasattr(module, "stages")
        for stage in module.stages(settings)
    ]


def study_definitions(
    study: Study, trainer: TrainingResource | None = None, **options: Any
) -> dg.Definitions:
    settings = study.settings()
    stages = study_stages(settings)
    ledger = Ledger(study, stages)
    return dg.Definitions(
        assets=[as_asset(stage, ledger, settings) for stage in stages],
        asset_checks=all_checks(stages),
        jobs=automation.jobs(ledger, settings),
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
