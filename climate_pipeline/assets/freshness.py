"""Tells the UI and the automation what is out of date, quickly and without reading large files.

Dagster shows an asset as unsynced when its code version differs from that of its last
materialization. So the version is a number that goes up by one as soon as the asset's settings,
its files, its outputs or any asset above it differ from what they were then.
"""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from climate_pipeline.assets.graph import Graph
from climate_pipeline.assets.ledger import name_of
from climate_pipeline.assets.outputs import digests, existing, read_written
from climate_pipeline.errors import PipelineError
from climate_pipeline.runtime.files import value_digest, write_json
from climate_pipeline.study import Study

_MOST_BYTES_HASHED = 20_000_000


class Report(BaseModel):
    """An asset's last materialization. It is kept beside the history that it describes."""

    version: int = 0
    state: str = ""


def shown_versions(graph: Graph) -> dict[str, int]:
    # Read once: an asset that a run finishes meanwhile would otherwise go up by two.
    reports = _last_reports(graph)
    changed = _changed(graph, graph.assets, reports)
    return {name: report.version + (name in changed) for name, report in reports.items()}


def out_of_date(graph: Graph, selection: Collection[str]) -> set[str]:
    """The selected assets that a run may change. The others are taken as they were last built."""
    return _changed(graph, selection, _last_reports(graph))


def _changed(graph: Graph, selection: Collection[str], reports: dict[str, Report]) -> set[str]:
    reported = {name: report.state for name, report in reports.items()}
    states = reported.copy()
    for name in graph.assets:
        if name in selection:
            states[name] = _state(graph, name, inputs_at_a_glance(graph, name), states)
    return {name for name in graph.assets if states[name] != reported[name]}


def record_report(graph: Graph, asset: str, version: int, inputs: str) -> None:
    """`inputs` is the glance from before the asset was built, so a change meanwhile shows."""
    reported = {name: _last_report(graph, name).state for name in graph.parents[asset]}
    report = Report(version=version, state=_state(graph, asset, inputs, reported))
    write_json(_file(graph, asset), report.model_dump())


def inputs_at_a_glance(graph: Graph, asset: str) -> str:
    study, settings = graph.study, graph.settings
    return value_digest([
        (stage.name, stage.version, stage.settings_read(settings), _glance(study, files))
        for stage in graph.parts[asset]
        for files in [graph.ledger.files_read(stage, settings)]
    ])  # fmt: skip


def _state(graph: Graph, asset: str, inputs: str, states: dict[str, str]) -> str:
    study, outputs = graph.study, []
    for stage in graph.parts[asset]:
        files = existing(study, read_written(study, stage.name) or {})
        is_built = bool(graph.ledger.entry(stage.name)) and stage.path(study).exists()
        outputs.append((is_built, _glance(study, files)))
    return value_digest([inputs, outputs, {name: states[name] for name in graph.parents[asset]}])


def _glance(study: Study, files: list[Path]) -> dict[str, Any]:
    """Small files by their content, and large ones by their size and time."""
    names = [name_of(study, file) for file in files]
    for name, file in zip(names, files, strict=True):
        if file.is_symlink() and not file.exists():
            raise PipelineError(f"{name} is a link to {file.readlink()}, which is not there.")
    stamps = [(status.st_size, status.st_mtime_ns) for status in map(Path.stat, files)]
    is_small = sum(size for size, _ in stamps) <= _MOST_BYTES_HASHED
    return dict(zip(names, digests(study, files) if is_small else stamps, strict=True))


def _last_reports(graph: Graph) -> dict[str, Report]:
    return {name: _last_report(graph, name) for name in graph.assets}


def _last_report(graph: Graph, asset: str) -> Report:
    try:
        return Report.model_validate_json(_file(graph, asset).read_bytes())
    except FileNotFoundError, ValidationError:
        return Report()


def _file(graph: Graph, asset: str) -> Path:
    return graph.study.dagster_home / "reported" / f"{asset}.json"
