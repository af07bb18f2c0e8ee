"""Declares an asset as a plain function.

Its parameters are all that it may read, and so all that can make it out of date: one annotated
`Path` names an upstream asset, `step` is the `Step`, and any other names a setting. An upstream
asset annotated `Path | None` arrives as None if the study's settings switch it off.
"""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from pydantic_core import to_jsonable_python

from climate_pipeline.report.charts import Chart
from climate_pipeline.runtime.context import Runtime
from climate_pipeline.settings import Settings
from climate_pipeline.study import Study

Charts = Callable[[pd.DataFrame], Iterable[Chart]]

EXPERIMENTS = "experiments"
"""The name of a group, of its module and of its job."""

_NOT_INPUTS = ("step", "gathered", "return")
_GROUPS_IN_OWN_FOLDER = (EXPERIMENTS, "findings")


class NotApplicable(Exception):
    """The asset is left empty, for this reason."""


@dataclass
class Step:
    name: str
    study: Study
    runtime: Runtime
    output: Path
    """Where an asset writes its folder or file. One with a schema returns its rows instead."""
    previous: Path
    checkpoints: Path
    """Kept until the step succeeds, for a run that resumes it."""
    train: Callable[..., Any]
    models_of: Callable[[str], list[str]]
    """The pretrained models that another asset ran."""
    notes: list[str] = field(default_factory=list)
    """What the user should be told, in the terminal and the UI."""


@dataclass(frozen=True)
class Stage:
    name: str
    group: str
    version: str
    description: str
    build: Callable[..., Any]
    schema: pa.Schema | None
    upstream: dict[str, str]
    optional: set[str]
    settings: dict[str, str]
    files: Callable[[Study, Settings], list[Path]]
    summary: Callable[[Path], dict[str, Any]]
    charts: Charts | None
    place: str | None
    pool: str | None
    resources: Mapping[str, Any]

    def path(self, study: Study) -> Path:
        if self.place:
            return study.output / self.place
        if self.schema:
            folder = self.group if self.group in _GROUPS_IN_OWN_FOLDER else ""
            return study.output / folder / f"{self.name}.parquet"
        return study.output / ("models" if self.group == "training" else self.group) / self.name

    def chart_folder(self, study: Study) -> Path:
        return study.charts / self.name

    def settings_read(self, settings: Settings) -> dict[str, Any]:
        return to_jsonable_python({name: settings.at(name) for name in self.settings.values()})


def stage(
    group: str,
    schema: pa.Schema | None = None,
    *,
    version: str,
    name: str | None = None,
    description: str | None = None,
    reads: Mapping[str, str] = {},
    files: Callable[[Study, Settings], list[Path]] = lambda study, settings: [],
    summary: Callable[[Path], dict[str, Any]] = lambda path: {},
    charts: Charts | None = None,
    place: str | None = None,
    gathers: Sequence[str] = (),
    pool: str | None = None,
    resources: Mapping[str, Any] = {},
) -> Callable[[Callable[..., Any]], Stage]:
    """Raise `version` whenever a change of code changes the asset's content.

    `reads` points a parameter at another name than its own, `files` lists the files that it reads
    outside the graph, `summary` gives metadata from the finished output, and `charts` draws its
    table. `place` is its file or folder in output/, and `gathers` names the optional upstream
    assets that `**gathered` takes. A stage with a `pool` trains, through `step.train`. `resources`
    gives Dagster resources by the parameter that takes them; they make nothing out of date.
    """

    def declare(build: Callable[..., Any]) -> Stage:
        kinds = inspect.get_annotations(build)
        kinds = {key: kind for key, kind in kinds.items() if key not in (*_NOT_INPUTS, *resources)}
        kinds |= dict.fromkeys(gathers, Path | None)
        upstream = {key for key, kind in kinds.items() if kind in (Path, Path | None)}
        return Stage(
            name or build.__name__,
            group,
            version,
            description or inspect.getdoc(build) or "",
            build,
            schema,
            upstream={key: reads.get(key, key) for key in kinds if key in upstream},
            optional={key for key in upstream if kinds[key] is not Path},
            settings={key: reads.get(key, key) for key in kinds if key not in upstream},
            files=files,
            summary=summary,
            charts=charts,
            place=place,
            pool=pool,
            resources=resources,
        )

    return declare
