"""The Dagster definitions of one study."""

import os
import pkgutil
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import dagster as dg
from pydantic import ValidationError

from climate_pipeline import assets
from climate_pipeline.assets import automation
from climate_pipeline.assets.checks import all_checks
from climate_pipeline.assets.freshness import shown_versions
from climate_pipeline.assets.graph import Graph
from climate_pipeline.assets.jobs import jobs
from climate_pipeline.assets.materialize import as_asset
from climate_pipeline.assets.notice import notice
from climate_pipeline.assets.question_names import refuse_taken_names
from climate_pipeline.assets.resources import StudyResource, TrainingResource
from climate_pipeline.assets.stage import EXPERIMENTS, Stage
from climate_pipeline.errors import USER_ERRORS, PipelineError
from climate_pipeline.runtime.files import write_json
from climate_pipeline.settings import Settings
from climate_pipeline.study import STUDY_VARIABLE, Study, create_study

REPORT_VARIABLE = "CLIMATE_PIPELINE_REPORT_URL"
NO_POSTS = "raw/ is empty. Put your files of posts there."


@dataclass(frozen=True)
class Snapshot:
    """All that the definitions depend on. The UI reloads them when it changes."""

    settings: Settings
    versions: dict[str, int]
    is_empty: bool = False
    problem: str = ""


def study_stages(settings: Settings) -> list[Stage]:
    """What `stages(settings)` gives in each module of assets/ that has it."""
    names = [module.name for module in pkgutil.iter_modules(assets.__path__)]
    if not settings.experiments.enabled:
        names.remove(EXPERIMENTS)
    modules = [import_module(f"{assets.__name__}.{name}") for name in names]
    stages = [
        stage
        for module in modules
        if hasattr(module, "stages")
        for stage in module.stages(settings)
    ]
    refuse_taken_names(settings, stages)
    return stages


def study_graph(study: Study, settings: Settings | None = None) -> Graph:
    settings = settings or study.settings()
    return Graph(study, settings, study_stages(settings))


def take_snapshot(study: Study) -> Snapshot:
    """After a mistake it holds the last settings that worked, so that the graph stays standing."""
    try:
        graph = study_graph(study)
        automation.schedule(lambda: graph, graph.settings.automation)
        is_empty = not (graph.raw_files() or graph.settings.corpora)
        return Snapshot(graph.settings, shown_versions(graph), is_empty)
    except USER_ERRORS as error:
        # The UI has little room, and its user knows which study this is.
        problem = str(error).replace(f"{study.root}{os.sep}", "")
        return Snapshot(_last_good_settings(study), {}, problem=problem)


def study_definitions(
    study: Study, trainer: TrainingResource | None = None, **options: Any
) -> dg.Definitions:
    snapshot = take_snapshot(study)
    if snapshot.problem:
        raise PipelineError(snapshot.problem)
    return _definitions(study, snapshot, trainer, **options)


@dg.definitions
def definitions() -> dg.Definitions:
    """The study that `climate-pipeline ui` names, or else data/, which starts as the sample."""
    root = Path(os.environ.get(STUDY_VARIABLE) or "data").resolve()
    exists = os.environ.get(STUDY_VARIABLE) or (root / "study.toml").exists()
    study = Study(root) if exists else create_study(root, "sample")
    return _definitions(study, take_snapshot(study))


def _definitions(
    study: Study, snapshot: Snapshot, trainer: TrainingResource | None = None, **options: Any
) -> dg.Definitions:
    settings, load = snapshot.settings, partial(study_graph, study)
    graph = study_graph(study, settings)
    write_json(_settings_copy(study), settings.model_dump(mode="json", exclude_unset=True))
    url = os.environ.get(REPORT_VARIABLE)
    nodes: list[Any] = [
        as_asset(graph, name, snapshot.versions.get(name, 0), url if name == "report" else None)
        for name in graph.assets
    ]
    if message := snapshot.problem or (snapshot.is_empty and NO_POSTS):
        nodes += notice(message)
    resources = {
        key: value for stage in graph.stages.values() for key, value in stage.resources.items()
    }
    return dg.Definitions(
        assets=nodes,
        asset_checks=all_checks(graph),
        jobs=jobs(graph),
        schedules=[automation.schedule(load, settings.automation)],
        sensors=[automation.sensor(load, settings.automation)],
        resources={
            "study": StudyResource(folder=str(study.root), problem=snapshot.problem),
            "training": trainer or TrainingResource(),
            **resources,
        },
        # A process per step would spend more time importing than working.
        executor=dg.in_process_executor,
        **options,
    )


def _last_good_settings(study: Study) -> Settings:
    try:
        return Settings.model_validate_json(_settings_copy(study).read_bytes())
    except OSError, ValidationError:
        return Settings()


def _settings_copy(study: Study) -> Path:
    return study.dagster_home / "settings.json"
