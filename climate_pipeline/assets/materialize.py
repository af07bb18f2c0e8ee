"""Makes a stage into a Dagster asset that skips unchanged work, which Dagster itself does not."""

import inspect
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import dagster as dg
import pandas as pd

from climate_pipeline.assets.ledger import Entry, Ledger, Provenance, digests
from climate_pipeline.assets.metadata import chart, column_schema, dagster_metadata, table_summary
from climate_pipeline.assets.resources import StudyResource, TrainingResource
from climate_pipeline.assets.stage import NotApplicable, Stage, Step
from climate_pipeline.errors import USER_ERRORS, PipelineError
from climate_pipeline.report.charts import save_charts, saved_charts
from climate_pipeline.runtime.context import Runtime
from climate_pipeline.runtime.files import remove, replacing, value_digest, write_json
from climate_pipeline.runtime.parquet import write_table
from climate_pipeline.runtime.progress import following
from climate_pipeline.settings import Settings
from climate_pipeline.study import Study

_CHARTS_SHOWN = 12
_TRACED_GROUPS = ("results", "experiments", "findings")


def as_asset(stage: Stage, ledger: Ledger, settings: Settings) -> dg.AssetsDefinition:
    @dg.asset(
        name=stage.name,
        group_name=stage.group,
        description=stage.description,
        deps=ledger.upstream(stage.name),
        code_version=shown_version(stage, ledger.study, settings),
        metadata={"dagster/column_schema": column_schema(stage.schema)} if stage.schema else {},
        kinds={"parquet"} if stage.schema else {"pytorch"} if stage.pool else set(),
        pool=stage.pool,
    )
    def asset(
        context: dg.AssetExecutionContext, study: StudyResource, training: TrainingResource
    ) -> dg.MaterializeResult:
        train = partial(training.run, context, study.settings)
        try:
            with following(context.log.info):
                return _materialize(stage, ledger, study.settings, train)
        except USER_ERRORS as error:
            raise dg.Failure(str(error), allow_retries=False) from None

    return asset


def shown_version(stage: Stage, study: Study, settings: Settings) -> str:
    """Dagster marks an asset as out of date only for its code version, so inputs go in there."""
    sizes = {file: file.stat().st_size for file in stage.files(study, settings)}
    # Hashing a dump here would hold up the UI.
    small = [file for file, size in sizes.items() if size <= 10**7]
    hashes = dict(zip(small, digests(study, small), strict=True))
    files = [(file.name, hashes.get(file, size)) for file, size in sizes.items()]
    if not (stage.settings or files):
        return stage.version
    return f"{stage.version}+{value_digest([stage.settings_read(settings), files])[:8]}"


def _materialize(
    stage: Stage, ledger: Ledger, settings: Settings, train: Callable[..., Any]
) -> dg.MaterializeResult:
    started = time.monotonic()
    inputs = ledger.inputs(stage, settings)
    fingerprint = ledger.fingerprint(stage, inputs)
    work: dict[str, Any] = {"recomputed": False}
    if not (entry := ledger.current(stage, fingerprint)):
        entry, computed = _build(stage, ledger, settings, train, inputs, fingerprint)
        work = {"recomputed": True, "seconds": round(time.monotonic() - started, 1)} | computed
    metadata = entry.metadata | work | {"path": stage.path(ledger.study)}
    if stage.pool and work["recomputed"]:
        metadata |= settings.energy.footprint(work["seconds"])
    if charts := saved_charts(stage.chart_folder(ledger.study))[:_CHARTS_SHOWN]:
        metadata["chart"] = "\n\n".join(chart(saved.file.read_bytes()) for saved in charts)
    if stage.group in _TRACED_GROUPS:
        provenance = metadata["provenance"] = ledger.provenance(stage.name).model_dump()
        write_json(ledger.study.output / "provenance" / f"{stage.name}.json", provenance)
    if entry.notes:
        metadata["notes"] = "\n".join(entry.notes)
    return dg.MaterializeResult(
        metadata=dagster_metadata(metadata), data_version=dg.DataVersion(entry.data_version)
    )


def _build(
    stage: Stage,
    ledger: Ledger,
    settings: Settings,
    train: Callable[..., Any],
    inputs: Provenance,
    fingerprint: str,
) -> tuple[Entry, dict[str, Any]]:
    study, path = ledger.study, stage.path(ledger.study)
    runtime = Runtime(settings.compute, study.cache / "texts", settings.ray.address)
    attempts = study.cache / "checkpoints" / stage.name
    for attempt in attempts.glob("*"):
        if attempt.name != fingerprint:
            remove(attempt)
    with replacing(path) as draft:
        step = Step(
            stage.name, study, runtime, draft, path, attempts / fingerprint, train, ledger.models_of
        )
        if not path.suffix:
            draft.mkdir()
        try:
            rows = stage.build(**_arguments(stage, ledger, settings, step))
        except NotApplicable as reason:
            rows = []
            step.notes.append(f"Empty: {reason}.")
        if stage.schema:
            write_table(draft, rows, stage.schema)
        metadata = (table_summary(draft) if stage.schema else {}) | stage.summary(draft)
        if stage.charts:
            table = pd.read_parquet(draft)
            with replacing(stage.chart_folder(study)) as folder:
                save_charts(stage.charts(table) if len(table) else (), folder)
    entry = Entry(
        fingerprint=fingerprint,
        data_version=str(ledger.data_version(stage.name)),
        notes=step.notes,
        metadata=metadata,
        provenance=inputs.model_copy(update={"models": sorted(runtime.models_used)}),
    )
    ledger.record(stage.name, entry)
    remove(attempts)
    return entry, {"new texts": runtime.store.count()} if runtime.models_used else {}


def _arguments(stage: Stage, ledger: Ledger, settings: Settings, step: Step) -> dict[str, Any]:
    arguments = {key: settings.at(name) for key, name in stage.settings.items()}
    for key, name in stage.upstream.items():
        path = ledger.stages[name].path(ledger.study) if name in ledger.stages else None
        arguments[key] = path if path and path.exists() else None
        if not arguments[key] and key not in stage.optional:
            raise PipelineError(f"{stage.name} needs {name}: materialize that first.")
    return arguments | (
        {"step": step} if "step" in inspect.signature(stage.build).parameters else {}
    )
