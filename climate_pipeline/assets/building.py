"""Brings one stage up to date. It skips unchanged work, which Dagster itself does not."""

import inspect
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from climate_pipeline.assets.ledger import Entry, Ledger, Provenance, name_of
from climate_pipeline.assets.metadata import chart, file_list, table_summary
from climate_pipeline.assets.outputs import publish, stamp
from climate_pipeline.assets.stage import EXPERIMENTS, NotApplicable, Stage, Step
from climate_pipeline.errors import PipelineError
from climate_pipeline.report.charts import save_charts, saved_charts
from climate_pipeline.runtime.context import Runtime
from climate_pipeline.runtime.files import remove, replacing, write_json
from climate_pipeline.runtime.parquet import write_table
from climate_pipeline.settings import Settings

EMPTY = "Empty: "
"""How the note of a stage that did not apply begins."""

_CHARTS_SHOWN = 12
_TRACED_GROUPS = ("results", EXPERIMENTS, "findings")


class Builder:
    def __init__(
        self,
        ledger: Ledger,
        settings: Settings,
        train: Callable[..., Any],
        resources: Mapping[str, Any],
    ) -> None:
        self.ledger, self.study, self.settings = ledger, ledger.study, settings
        self.train, self.resources = train, resources

    def bring_up_to_date(self, stage: Stage) -> dict[str, Any]:
        """Returns what the UI shows of the stage."""
        started = time.monotonic()
        stamps = {file: stamp(file) for file in self.ledger.files_read(stage, self.settings)}
        inputs = self.ledger.inputs(stage, self.settings)
        fingerprint = self.ledger.fingerprint(stage, inputs)
        work: dict[str, Any] = {"recomputed": False}
        if not (entry := self.ledger.current(stage, fingerprint)):
            entry, computed = self._build(stage, inputs, fingerprint, stamps)
            work = {"recomputed": True, "seconds": round(time.monotonic() - started, 1)} | computed
            if stage.pool:
                work |= self.settings.energy.footprint(work["seconds"])
        facts = {"notes": "\n".join(entry.notes)} if entry.notes else {}
        metadata = facts | entry.metadata | work | {"path": stage.path(self.study)}
        if charts := saved_charts(stage.chart_folder(self.study))[:_CHARTS_SHOWN]:
            metadata["chart"] = "\n\n".join(chart(saved.file.read_bytes()) for saved in charts)
        if stage.group in _TRACED_GROUPS:
            provenance = metadata["provenance"] = self.ledger.provenance(stage.name).model_dump()
            write_json(self.study.output / "provenance" / f"{stage.name}.json", provenance)
        return metadata

    def _build(
        self, stage: Stage, inputs: Provenance, fingerprint: str, stamps: dict[Path, Any]
    ) -> tuple[Entry, dict[str, Any]]:
        study, ledger, path = self.study, self.ledger, stage.path(self.study)
        runtime = Runtime(self.settings.compute, study.cache / "texts", self.settings.ray.address)
        attempts = study.cache / "checkpoints" / stage.name
        for attempt in attempts.glob("*"):
            if attempt.name != fingerprint:
                remove(attempt)
        finished = study.output / f".{stage.name}.draft"
        with replacing(finished) as draft:
            output = draft / path.relative_to(study.output)
            (output.parent if path.suffix else output).mkdir(parents=True)
            checkpoints = attempts / fingerprint
            step = Step(
                stage.name, study, runtime, output, path, checkpoints, self.train, ledger.models_of
            )
            metadata = self._write(stage, step, draft)
            self._require_unchanged(stage, stamps)
        kept = publish(study, stage.name, finished, ledger.written(stage.name))
        remove(finished)
        if not path.suffix:
            path.mkdir(parents=True, exist_ok=True)
        entry = Entry(
            fingerprint=fingerprint,
            data_version=str(ledger.data_version(stage.name)),
            notes=step.notes,
            metadata=metadata,
            provenance=inputs.model_copy(update={"models": sorted(runtime.models_used)}),
        )
        ledger.record(stage.name, entry)
        remove(attempts)
        work: dict[str, Any] = {"new texts": runtime.store.count()} if runtime.models_used else {}
        if kept:
            work["kept"] = ", ".join(name_of(study, file) for file in kept)
        return entry, work

    def _write(self, stage: Stage, step: Step, draft: Path) -> dict[str, Any]:
        try:
            rows = stage.build(**self._arguments(stage, step))
        except NotApplicable as reason:
            rows = []
            step.notes.insert(0, f"{EMPTY}{reason}.")
        if stage.schema:
            write_table(step.output, rows, stage.schema)
        if stage.charts:
            table = pd.read_parquet(step.output)
            folder = draft / stage.chart_folder(self.study).relative_to(self.study.output)
            folder.parent.mkdir(exist_ok=True)
            save_charts(stage.charts(table) if len(table) else (), folder)
        general = table_summary(step.output) if stage.schema else file_list(step.output)
        return general | stage.summary(step.output)

    def _require_unchanged(self, stage: Stage, stamps: dict[Path, Any]) -> None:
        """Otherwise the result would be recorded as coming from files that it did not come from."""
        now = {file: stamp(file) for file in self.ledger.files_read(stage, self.settings)}
        if changed := [file for file in now | stamps if now.get(file) != stamps.get(file)]:
            name = name_of(self.study, changed[0])
            raise PipelineError(f"{name} changed while {stage.name} was being built. Run again.")

    def _arguments(self, stage: Stage, step: Step) -> dict[str, Any]:
        arguments = {key: self.settings.at(name) for key, name in stage.settings.items()}
        arguments |= {key: self.resources[key] for key in stage.resources}
        stages = self.ledger.stages
        for key, name in stage.upstream.items():
            path = stages[name].path(self.study) if name in stages else None
            arguments[key] = path if path and path.exists() else None
            if not arguments[key] and key not in stage.optional:
                raise PipelineError(f"{stage.name} needs {name}: materialize that first.")
        if "step" in inspect.signature(stage.build).parameters:
            arguments["step"] = step
        return arguments
