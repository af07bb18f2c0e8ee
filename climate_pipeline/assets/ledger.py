"""What each asset was last built from. It lives with the outputs, so a study can move."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from climate_pipeline.assets.stage import Stage
from climate_pipeline.runtime.cache import Store, remembered
from climate_pipeline.runtime.files import file_digest, files_in, value_digest, write_json
from climate_pipeline.settings import Settings
from climate_pipeline.study import TEMPLATES, Study


class Provenance(BaseModel):
    """All that went into an asset, from the raw files on."""

    files: dict[str, str] = {}
    settings: dict[str, Any] = {}
    models: list[str] = []
    code_versions: dict[str, str] = {}


class Entry(BaseModel):
    format: Literal[1] = 1
    fingerprint: str
    data_version: str
    notes: list[str]
    metadata: dict[str, Any]
    provenance: Provenance
    """Its own share only."""


class Ledger:
    def __init__(self, study: Study, stages: Iterable[Stage]) -> None:
        self.study, self.stages = study, {stage.name: stage for stage in stages}

    def upstream(self, name: str) -> set[str]:
        """The stages that it reads, without the optional ones that this study does not have."""
        stage = self.stages[name]
        return {
            other
            for key, other in stage.upstream.items()
            if other in self.stages or key not in stage.optional
        }

    def entry(self, name: str) -> Entry | None:
        try:
            return Entry.model_validate_json(self._file(name).read_bytes())
        except (FileNotFoundError, ValidationError):
            return None

    def record(self, name: str, entry: Entry) -> None:
        write_json(self._file(name), entry.model_dump())

    def inputs(self, stage: Stage, settings: Settings) -> Provenance:
        files = stage.files(self.study, settings)
        return Provenance(
            files=dict(zip(map(self.name_of, files), digests(self.study, files), strict=True)),
            settings=stage.settings_read(settings),
            code_versions={stage.name: stage.version},
        )

    def fingerprint(self, stage: Stage, inputs: Provenance) -> str:
        upstream = {name: self.data_version(name) for name in self.upstream(stage.name)}
        return value_digest([inputs.model_dump(), upstream])

    def data_version(self, name: str) -> str | None:
        """A hash of the output as it is on disk, so a damaged or deleted one is noticed."""
        stage = self.stages[name]
        path = stage.path(self.study)
        if not path.exists():
            return None
        files = files_in(path)
        names = [file.relative_to(path).as_posix() for file in files]
        charts = files_in(stage.chart_folder(self.study))
        files, names = files + charts, names + [f"charts/{chart.name}" for chart in charts]
        return value_digest(dict(zip(names, digests(self.study, files), strict=True)))

    def current(self, stage: Stage, fingerprint: str) -> Entry | None:
        entry = self.entry(stage.name)
        stored = entry and (entry.fingerprint, entry.data_version)
        return entry if stored == (fingerprint, self.data_version(stage.name)) else None

    def out_of_date(self, settings: Settings, skipped_group: str | None = None) -> list[str]:
        """The assets whose own inputs changed. Those below them may follow."""
        return [
            name
            for name, stage in self.stages.items()
            if stage.group != skipped_group
            and not self.current(stage, self.fingerprint(stage, self.inputs(stage, settings)))
        ]

    def provenance(self, name: str) -> Provenance:
        whole = Provenance()
        for entry in filter(None, map(self.entry, sorted(self._ancestors(name)))):
            whole.files |= entry.provenance.files
            whole.settings |= entry.provenance.settings
            whole.code_versions |= entry.provenance.code_versions
            whole.models = sorted({*whole.models, *entry.provenance.models})
        return whole

    def models_of(self, name: str) -> list[str]:
        entry = self.entry(name) if name in self.stages else None
        return entry.provenance.models if entry else []

    def name_of(self, file: Path) -> str:
        inside = self.study.root if file.is_relative_to(self.study.root) else TEMPLATES.parent
        return file.relative_to(inside).as_posix()

    def _ancestors(self, name: str) -> set[str]:
        return {name}.union(*map(self._ancestors, self.upstream(name)))

    def _file(self, name: str) -> Path:
        return self.study.output / ".ledger" / f"{name}.json"


def digests(study: Study, files: list[Path]) -> list[str]:
    """A file is hashed again only after it was touched, since dumps take minutes."""
    found = remembered(
        Store(),
        study.cache / "digests.sqlite",
        [(str(file), *stamp(file)) for file in files],
        lambda new: [file_digest(Path(path)).encode() for path, *_ in new],
        "Checking files",
    )
    return [digest.decode() for digest in found]


def stamp(file: Path) -> tuple[int, int, int]:
    status = file.stat()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns
