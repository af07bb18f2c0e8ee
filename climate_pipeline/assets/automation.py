"""The jobs, and the schedule and the sensor that start them when something has changed."""

import time
from typing import Any

import dagster as dg

from climate_pipeline.assets.ledger import Ledger, stamp
from climate_pipeline.assets.resources import is_busy
from climate_pipeline.assets.sources import raw_files
from climate_pipeline.assets.stage import EXPERIMENTS
from climate_pipeline.errors import PipelineError
from climate_pipeline.runtime.files import value_digest
from climate_pipeline.settings import Automation, Settings

EVERYTHING, ROUTINE = "everything", "routine"
_LONGEST_SENSOR_PAUSE = 30


def jobs(ledger: Ledger, settings: Settings) -> list[Any]:
    def needed_for(names: set[str], without: set[str]) -> set[str]:
        names = (names & everything) - without
        return names.union(*(needed_for(ledger.upstream(name), without) for name in names))

    def in_group(group: str) -> set[str]:
        return {name for name, stage in ledger.stages.items() if stage.group == group}

    everything = set(ledger.stages)
    routine = everything - in_group(EXPERIMENTS)
    training = {name for name, stage in ledger.stages.items() if stage.pool}
    encoders = {name for name in training if name.endswith("_encoder")}
    predictions = {f"{question}_predictions" for question in settings.asked}
    selections = {
        EVERYTHING: (everything, "Brings every asset up to date."),
        ROUTINE: (routine, "Brings every asset up to date but the experiments."),
        EXPERIMENTS: (
            needed_for(in_group(EXPERIMENTS), set()),
            "Runs the papers' experiments and what they need.",
        ),
        "reddit": (
            routine - (in_group("sources") & {"tweet_files", "bluesky_files", "youtube_files"}),
            "Takes in what changed in raw/reddit/, and leaves the tweets as last read.",
        ),
        "tweets": (
            routine - {"reddit_files"},
            "Takes in what changed outside raw/reddit/, and leaves Reddit as last read.",
        ),
        "encoders": (
            needed_for(encoders, set()),
            "Trains the encoders, and nothing that they do not need.",
        ),
        "score_only": (
            needed_for(predictions | {"row_counts"}, without=training),
            "Labels all posts and replies with the models at hand, and trains nothing.",
        ),
    }
    return [
        dg.define_asset_job(name, sorted(selection), description=description)
        for name, (selection, description) in selections.items()
        if selection
    ]


def schedule(ledger: Ledger, settings: Automation) -> dg.ScheduleDefinition:
    status = dg.DefaultScheduleStatus
    try:
        return dg.ScheduleDefinition(
            name="rebuild",
            description="Rebuilds what is out of date, at the times in study.toml.",
            job_name=EVERYTHING if settings.experiments else ROUTINE,
            cron_schedule=settings.cron,
            execution_timezone=settings.timezone,
            default_status=status.RUNNING if settings.schedule else status.STOPPED,
            execution_fn=lambda context: _why_not_now(ledger, settings) or dg.RunRequest(),
        )
    except dg.DagsterInvalidDefinitionError as error:
        raise PipelineError(
            f"study.toml: automation: '{settings.cron}' must be a cron line such as '0 3 * * *', "
            f"and '{settings.timezone}' a time zone such as 'Europe/Berlin'."
        ) from error


def sensor(ledger: Ledger, settings: Automation) -> dg.SensorDefinition:
    status = dg.DefaultSensorStatus

    @dg.sensor(
        description="Rebuilds when raw/ has changed and no file is still being copied.",
        job_name=EVERYTHING if settings.experiments else ROUTINE,
        minimum_interval_seconds=min(settings.settle_seconds, _LONGEST_SENSOR_PAUSE),
        default_status=status.RUNNING if settings.sensor else status.STOPPED,
    )
    def new_files(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        state = value_digest([(str(file), stamp(file)) for file in raw_files(ledger.study)])
        # Without this, a file that fails the run would start one run after another.
        if state == context.cursor:
            return dg.SkipReason("Nothing in raw/ has changed since the last run from here.")
        if skip := _why_not_now(ledger, settings):
            return skip
        context.update_cursor(state)
        return dg.RunRequest()

    return new_files


def _why_not_now(ledger: Ledger, settings: Automation) -> dg.SkipReason | None:
    if is_busy(ledger.study):
        return dg.SkipReason("A run is under way.")
    for file in raw_files(ledger.study):
        # Copying tools may set the modification time back, but not the time of the last change.
        if 0 <= time.time() - file.stat().st_ctime < settings.settle_seconds:
            return dg.SkipReason(f"Waiting for {ledger.name_of(file)} to finish copying.")
    current = ledger.study.settings()
    skipped = None if settings.experiments and current.experiments.enabled else EXPERIMENTS
    if not ledger.out_of_date(current, skipped):
        return dg.SkipReason("Nothing has changed: every asset is up to date.")
    return None
