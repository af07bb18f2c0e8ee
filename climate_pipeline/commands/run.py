"""`climate-pipeline run`: materializes a study through Dagster and reports as it goes."""

import logging
from typing import Any

import dagster as dg

from climate_pipeline.assets.building import EMPTY
from climate_pipeline.assets.jobs import EVERYTHING
from climate_pipeline.assets.stage import EXPERIMENTS
from climate_pipeline.commands.instance import open_instance
from climate_pipeline.commands.summary import print_summary
from climate_pipeline.commands.terminal import say
from climate_pipeline.definitions import study_definitions
from climate_pipeline.errors import PipelineError, suggestion
from climate_pipeline.study import Study

_DAGSTERS_OWN = ("[pipes]", "Dependencies for step", "Skipping step", "op '")
_SECONDS_BETWEEN_LINES = 1


class Terminal(logging.Handler):
    """Shows of Dagster's log what a person wants to see. The whole log is in the UI."""

    def __init__(self) -> None:
        super().__init__()
        self.errors: list[str] = []
        self.unchanged: set[str] = set()
        self.built: set[str] = set()
        self.last_shown = 0.0
        self.was_interrupted = False

    def emit(self, record: logging.LogRecord) -> None:
        meta = getattr(record, "dagster_meta", {})
        event, message = meta.get("dagster_event"), meta.get("orig_message", "")
        if event is None:
            is_ours = record.levelno == logging.INFO and not message.startswith(_DAGSTERS_OWN)
            # The GAT finishes several epochs a second.
            if is_ours and record.created > self.last_shown + _SECONDS_BETWEEN_LINES:
                self.last_shown = record.created
                say(f"    {message}", "dim")
        elif event.is_step_materialization:
            self._materialized(event.materialization)
        elif event.event_type == dg.DagsterEventType.ASSET_CHECK_EVALUATION:
            check = event.event_specific_data
            if not check.passed:
                say(f"! {check.check_name}: {check.metadata['problems'].value}", "yellow")
        elif event.is_step_failure:
            self.errors.append(_cause(event))
        elif event.is_job_failure:
            reason = event.job_failure_data.failure_reason
            self.was_interrupted = bool(reason) and reason.name == "UNEXPECTED_TERMINATION"

    def _materialized(self, materialization: dg.AssetMaterialization) -> None:
        facts = {key: entry.value for key, entry in materialization.metadata.items()}
        name = materialization.asset_key.to_user_string()
        if not facts["recomputed"]:
            self.unchanged.add(name)
            return
        self.built.add(name)
        notes, count = str(facts.get("notes", "")), facts.get("dagster/row_count")
        worth_saying = [note for note in notes.splitlines() if not note.startswith(EMPTY)]
        if worth_saying or not (notes or count == 0):
            rows = "" if count is None else f"{count:,} rows"
            say(f"✓ {name:<24}{rows:>16}{facts['seconds']:>9.1f} s", "green")
        for note in worth_saying:
            say(f"    {note}")
        if "kept" in facts:
            say(f"! Files that you changed were in the way. They are now {facts['kept']}", "yellow")


def _cause(event: Any) -> str:
    failure = event.step_failure_data
    if failure.user_failure_data:
        return failure.user_failure_data.description
    return f"{event.step_key}: {(failure.error.cause or failure.error).message.strip()}"


def run_study(study: Study, job_name: str = EVERYTHING) -> None:
    # Dagster would warn in the terminal about each check that had nothing to check.
    logging.getLogger("dagster").addHandler(logging.NullHandler())
    terminal = Terminal()
    logger = logging.Logger("terminal")
    logger.addHandler(terminal)
    loggers = {"terminal": dg.LoggerDefinition(lambda context: logger)}
    definitions = study_definitions(study, loggers=loggers)
    names = [job.name for job in definitions.jobs or ()]
    if job_name == EXPERIMENTS and job_name not in names:
        raise PipelineError("Set enabled = true under [experiments] in study.toml first.")
    if job_name not in names:
        raise PipelineError(f"There is no job '{job_name}'. {suggestion(job_name, names)}")
    job = definitions.resolve_job_def(job_name)
    with open_instance(study) as instance:
        config: dict[str, Any] = {"loggers": {"terminal": {}}}
        result = job.execute_in_process(config, instance, raise_on_error=False)
    if terminal.was_interrupted:
        raise KeyboardInterrupt
    if not result.success:
        # One cause, such as a missing device, may fail many steps.
        raise PipelineError("\n".join(dict.fromkeys(terminal.errors)) or "The run did not finish.")
    assets = {key.to_user_string() for key in job.asset_layer.selected_asset_keys}
    if unchanged := terminal.unchanged & assets:
        say(f"{len(unchanged)} assets were up to date.")
    print_summary(study, terminal.built | terminal.unchanged)
