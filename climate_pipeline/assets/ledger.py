"""What each asset was last built from. It lives with the outputs, so a study can move."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, TypeAdapter, ValidationError

from climate_pipeline.assets.outputs import (
    Written,
    digests,
    existing,
    name_in_output,
    read_written,
    save_written,
)
from climate_pipeline.assets.stage import Stage
from climate_pipeline.runtime.files import files_in, value_digest, write_json
from climate_pipeline.runtime.hub import local_model_files
from climate_pipeline.settings import Settings
from climate_pipeline.study import TEMPLATES, Study

_MOST_ADDED_FILES = 20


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
        except FileNotFoundError, ValidationError:
            return None

    def record(self, name: str, entry: Entry) -> None:
        write_json(self._file(name), entry.model_dump())

    def forget(self, name: str) -> None:
        self._file(name).unlink(missing_ok=True)

    def files_read(self, stage: Stage, settings: Settings) -> list[Path]:
        """Those outside the graph, with the files of any model that a setting gives as a folder."""
        models = local_model_files(stage.settings_read(settings))
        return [*stage.files(self.study, settings), *models]

    def inputs(self, stage: Stage, settings: Settings) -> Provenance:
        files = self.files_read(stage, settings)
        names = [name_of(self.study, file) for file in files]
        return Provenance(
            files=dict(zip(names, digests(self.study, files), strict=True)),
            settings=stage.settings_read(settings),
            code_versions={stage.name: stage.version},
        )

    def fingerprint(self, stage: Stage, inputs: Provenance) -> str:
        upstream = {name: self.data_version(name) for name in self.upstream(stage.name)}
        return value_digest([inputs.model_dump(), upstream])

    def data_version(self, name: str) -> str | None:
        """A hash of the stage's files as they are now, so a damaged or deleted one is noticed."""
        stage = self.stages[name]
        if not stage.path(self.study).exists():
            return None
        files = existing(self.study, self.written(name))
        return self._version(stage, list(zip(files, digests(self.study, files), strict=True)))

    def written(self, name: str) -> Written:
        if (written := read_written(self.study, name)) is None:
            written = self._recover_written(self.stages[name])
            save_written(self.study, name, written)
        return written

    def current(self, stage: Stage, fingerprint: str) -> Entry | None:
        entry = self.entry(stage.name)
        stored = entry and (entry.fingerprint, entry.data_version)
        return entry if stored == (fingerprint, self.data_version(stage.name)) else None

    def is_current(self, name: str, settings: Settings) -> bool:
        stage = self.stages[name]
        return bool(self.current(stage, self.fingerprint(stage, self.inputs(stage, settings))))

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

    def _version(self, stage: Stage, files: list[tuple[Path, str]]) -> str:
        def name(file: Path) -> str:
            if file.parent == stage.chart_folder(self.study):
                return f"charts/{file.name}"
            return Path(os.path.relpath(file, stage.path(self.study))).as_posix()

        return value_digest({name(f): digest for f, digest in files if not f.name.startswith(".")})

    def _recover_written(self, stage: Stage) -> Written:
        """For a study that has no list of a stage's files, such as one from an earlier release.

        A stage writes its files at one go, so the user's are older or newer. The entry's data
        version confirms which are left when those are taken away.
        """
        study, entry, path = self.study, self.entry(stage.name), stage.path(self.study)
        files = files_in(path) + files_in(stage.chart_folder(study))
        files.sort(key=lambda file: file.stat().st_mtime_ns)
        found = list(zip(files, digests(study, files), strict=True))
        # The audit sheets' data version covers the user's files too, but they have their own list.
        for own_list in path.glob(".written.json"):
            sheets: dict[str, str] = {}
            with suppress(ValidationError):
                sheets = TypeAdapter(dict[str, str]).validate_json(own_list.read_bytes())
            ours = [(file, digest) for file, digest in found if sheets.get(file.name) == digest]
            ours.append((own_list, digests(study, [own_list])[0]))
            return {name_in_output(study, file): [digest] for file, digest in ours}
        for older in range(_MOST_ADDED_FILES):
            for newer in range(min(_MOST_ADDED_FILES, len(found) - older)):
                ours = found[older : len(found) - newer]
                if entry and self._version(stage, ours) == entry.data_version:
                    return {name_in_output(study, file): [digest] for file, digest in ours}
        # Other stages would read these if they stayed. With no digest, they are set aside.
        made = (file for file in files if file.suffix in (".parquet", ".safetensors", ".json"))
        return {name_in_output(study, file): [] for file in made}

    def _ancestors(self, name: str) -> set[str]:
        found, waiting = set[str](), {name}
        while waiting:
            found |= waiting
            waiting = set[str]().union(*map(self.upstream, waiting)) - found
        return found

    def _file(self, name: str) -> Path:
        return self.study.output / ".ledger" / f"{name}.json"


def name_of(study: Study, file: Path) -> str:
    """A file's path within the study, or within the package if it is shipped."""
    inside = study.root if file.is_relative_to(study.root) else TEMPLATES.parent
    return (file.relative_to(inside) if file.is_relative_to(inside) else file).as_posix()
