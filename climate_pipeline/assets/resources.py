"""The study, which one run holds at a time, and the resource that trains models."""

import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import dagster as dg
from filelock import FileLock, Timeout
from pydantic import PrivateAttr

from climate_pipeline.assets.ray_jobs import run_as_ray_job
from climate_pipeline.errors import PipelineError
from climate_pipeline.models.job import Job, Outcome
from climate_pipeline.runtime.files import remove_drafts
from climate_pipeline.settings import Settings
from climate_pipeline.study import Study

# Dagster warns about its own use of this.
warnings.filterwarnings("ignore", ".*PipesMessageReader.expected_writer_count")


def study_lock(study: Study) -> FileLock:
    """The system releases it when its holder dies, however that happens."""
    study.cache.mkdir(exist_ok=True)
    return FileLock(study.cache / "run.lock")


def is_busy(study: Study) -> bool:
    try:
        with study_lock(study).acquire(blocking=False):
            return False
    except Timeout:
        return True


class StudyResource(dg.ConfigurableResource):
    """Holds the study for a whole run, so that runs take turns."""

    folder: str
    problem: str = ""
    """A mistake in the study's files, which stops every run."""
    _up_to_date: set[str] = PrivateAttr(default_factory=set)

    @property
    def up_to_date(self) -> set[str]:
        """The stages that this run has built, or found to be up to date."""
        return self._up_to_date

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[StudyResource]:
        if self.problem:
            raise dg.Failure(self.problem)
        study = Study(Path(self.folder))
        if is_busy(study) and context.log:
            context.log.info("Waiting for another run on this study to finish")
        with study_lock(study):
            remove_drafts(study.output)
            remove_drafts(study.cache / "records")
            if context.instance and context.run:
                _take_over(study, context.instance, context.run.run_id)
            self._up_to_date = set()
            try:
                yield self
            finally:
                (study.cache / "holder").unlink(missing_ok=True)


def _take_over(study: Study, instance: dg.DagsterInstance, run_id: str) -> None:
    """A killed run would look busy for ever, and keep its slot in the GPU pool."""
    holder = study.cache / "holder"
    if holder.exists() and (killed := instance.get_run_by_id(holder.read_text())):
        if not killed.is_finished:
            instance.report_run_failed(killed, "The run was killed.")
        instance.event_log_storage.free_concurrency_slots_for_run(killed.run_id)
    holder.write_text(run_id)


class TrainingResource(dg.ConfigurableResource):
    """Trains in a process or a Ray job of its own, with the study's device, precision and seed."""

    def run(self, context: dg.AssetExecutionContext, settings: Settings, /, **task: Any) -> Outcome:
        job = Job(compute=settings.compute, seed=settings.seed, **task)
        command = [sys.executable, "-P", "-m", "climate_pipeline.train"]
        if settings.ray.address:
            invocation = run_as_ray_job(context, command, job, settings.ray.address)
        else:
            extras = {"job": job.model_dump(mode="json"), "parent": os.getpid()}
            invocation = dg.PipesSubprocessClient().run(
                context=context, command=command, extras=extras
            )
        (report,) = invocation.get_custom_messages()
        if "error" in report:
            raise PipelineError(report["error"])
        return Outcome(**report["outcome"])
