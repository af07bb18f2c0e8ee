"""The schedule and the sensor. Together they start one run for each change."""

import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path

import dagster as dg
from filelock import FileLock

from climate_pipeline.assets.freshness import inputs_at_a_glance, out_of_date
from climate_pipeline.assets.graph import Graph
from climate_pipeline.assets.jobs import EVERYTHING, ROUTINE, selections
from climate_pipeline.assets.ledger import name_of
from climate_pipeline.assets.outputs import stamp
from climate_pipeline.assets.resources import is_busy
from climate_pipeline.errors import USER_ERRORS, PipelineError
from climate_pipeline.runtime.files import value_digest
from climate_pipeline.settings import Automation

Load = Callable[[], Graph]
"""A tick loads the study anew, as its settings may have changed since the definitions were made."""
Answer = dg.RunRequest | dg.SkipReason

_LONGEST_SENSOR_PAUSE = 30
# How long a run may take to appear in the history after a tick has asked for it.
_SECONDS_TO_APPEAR = 60
# A run that has neither ended nor taken hold of the study for this long was killed.
_TIME_TO_START = timedelta(minutes=10)
_UNFINISHED = [
    dg.DagsterRunStatus[name] for name in ("QUEUED", "NOT_STARTED", "STARTING", "STARTED")
]
_UP_TO_DATE = dg.SkipReason("Nothing has changed: every asset is up to date.")


def schedule(load: Load, settings: Automation) -> dg.ScheduleDefinition:
    def tick(context: dg.ScheduleEvaluationContext) -> Answer:
        try:
            return _decide(load(), context.instance)
        except USER_ERRORS as error:
            return dg.SkipReason(str(error))

    status = dg.DefaultScheduleStatus
    try:
        return dg.ScheduleDefinition(
            name="rebuild",
            description="Rebuilds what is out of date, at the times in study.toml.",
            job_name=_job(settings),
            cron_schedule=settings.cron,
            execution_timezone=settings.timezone,
            default_status=status.RUNNING if settings.schedule else status.STOPPED,
            execution_fn=tick,
        )
    except dg.DagsterInvalidDefinitionError as error:
        raise PipelineError(
            f"study.toml: automation: '{settings.cron}' must be a cron line such as '0 3 * * *', "
            f"and '{settings.timezone}' a time zone such as 'Europe/Berlin'."
        ) from error


def sensor(load: Load, settings: Automation) -> dg.SensorDefinition:
    status = dg.DefaultSensorStatus

    @dg.sensor(
        description="Rebuilds when raw/ has changed and no file is still being copied.",
        job_name=_job(settings),
        minimum_interval_seconds=min(settings.settle_seconds, _LONGEST_SENSOR_PAUSE),
        default_status=status.RUNNING if settings.sensor else status.STOPPED,
    )
    def new_files(context: dg.SensorEvaluationContext) -> Answer:
        try:
            graph = load()
            raw = value_digest([(str(file), stamp(file)) for file in graph.raw_files()])
            if raw == context.cursor and not _has_failures(graph, context.instance):
                return dg.SkipReason("Nothing has changed in raw/.")
            answer = _decide(graph, context.instance)
        except USER_ERRORS as error:
            return dg.SkipReason(str(error))
        if isinstance(answer, dg.RunRequest) or answer is _UP_TO_DATE:
            context.update_cursor(raw)
        return answer

    return new_files


def record_attempt(graph: Graph) -> None:
    """Notes the files and settings that a run takes on, so that a failure is not tried again."""
    graph.study.dagster_home.mkdir(exist_ok=True)
    _attempt_file(graph).write_text(_all_inputs(graph))


def _decide(graph: Graph, instance: dg.DagsterInstance) -> Answer:
    settings, attempt = graph.settings.automation, _attempt_file(graph)
    # The schedule and the sensor may tick at the same moment.
    with FileLock(graph.study.dagster_home / "tick.lock"):
        if is_busy(graph.study) or _is_a_run_starting(instance):
            return dg.SkipReason("A run is under way.")
        for file in graph.raw_files():
            if _changed_within(file, settings.settle_seconds):
                return dg.SkipReason(f"Waiting for {name_of(graph.study, file)} to finish copying.")
        has_failures = _has_failures(graph, instance)
        if not has_failures and not out_of_date(graph, selections(graph)[_job(settings)]):
            return _UP_TO_DATE
        if attempt.exists() and attempt.read_text() == _all_inputs(graph):
            if has_failures:
                return dg.SkipReason(
                    "The last run did not finish, and the files and settings are still the same. "
                    "Change them, or start a run yourself."
                )
            if _changed_within(attempt, _SECONDS_TO_APPEAR):
                return dg.SkipReason("A run has just been started for this change.")
        record_attempt(graph)
        return dg.RunRequest()


def _job(settings: Automation) -> str:
    return EVERYTHING if settings.experiments else ROUTINE


def _is_a_run_starting(instance: dg.DagsterInstance) -> bool:
    recent = datetime.now(UTC) - _TIME_TO_START
    return bool(instance.get_runs(dg.RunsFilter(statuses=_UNFINISHED, updated_after=recent)))


def _has_failures(graph: Graph, instance: dg.DagsterInstance) -> bool:
    """Whether the last run that set out to build some asset did not get to it."""
    assets = selections(graph)[_job(graph.settings.automation)]
    for record in instance.get_asset_records([dg.AssetKey(name) for name in assets]):
        built = record.asset_entry.last_materialization
        if record.asset_entry.last_run_id != (built.run_id if built else None):
            return True
    return False


def _changed_within(file: Path, seconds: float) -> bool:
    # Copying tools may set st_mtime back but not st_ctime, which on Windows is the creation time.
    status = file.stat()
    return any(0 <= time.time() - then < seconds for then in (status.st_mtime, status.st_ctime))


def _all_inputs(graph: Graph) -> str:
    """Includes every setting: one that changes no result, such as Ray's address, may mend a run."""
    glances = {name: inputs_at_a_glance(graph, name) for name in graph.assets}
    return value_digest([glances, graph.settings.model_dump(mode="json")])


def _attempt_file(graph: Graph) -> Path:
    return graph.study.dagster_home / "attempt"
