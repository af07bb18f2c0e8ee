"""Assets for what comes from outside: the user's files, the public corpora and the lexicon."""

import os
import shutil
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from pydantic_core import to_jsonable_python

from climate_pipeline.assets.metadata import preview
from climate_pipeline.assets.outputs import digests, stamp
from climate_pipeline.assets.stage import NotApplicable, Stage, Step, stage
from climate_pipeline.corpus.platforms import PLATFORMS, UNSORTED, Platform, platform_of_folder
from climate_pipeline.corpus.public import CORPORA
from climate_pipeline.corpus.public.model_labelled import LABELS_FOLDER
from climate_pipeline.corpus.readers.files import read_file, settings_for
from climate_pipeline.corpus.readers.labels import what_is_read
from climate_pipeline.corpus.readers.post import FileReading, Row
from climate_pipeline.corpus.readers.sources import is_data
from climate_pipeline.corpus.records import Recorder
from climate_pipeline.corpus.schemas import RECORDS
from climate_pipeline.errors import PipelineError
from climate_pipeline.features.curation import read_curation
from climate_pipeline.features.lexicon import load_lexicon
from climate_pipeline.features.schemas import CURATION, LEXICON
from climate_pipeline.questions import Question
from climate_pipeline.runtime.files import files_in, remove, replacing, value_digest
from climate_pipeline.runtime.parquet import query_frame, row_count, write_table
from climate_pipeline.schemas import OWN_CORPUS
from climate_pipeline.settings import FileSettings, Filters, Settings
from climate_pipeline.study import Study

_READING_VERSION = "5"


def raw_files(study: Study) -> list[Path]:
    """Follows links to folders, as large dumps often live on another disk."""
    found = (
        Path(folder, name)
        for folder, _, names in os.walk(study.raw, followlinks=True)
        for name in names
    )
    return sorted(file for file in found if is_data(file.relative_to(study.raw)))


def record_files(*folders: Path | None) -> list[Path]:
    """Without any files that the user has saved beside them."""
    shards = "[0-9]" * 6 + ".parquet"
    return [file for folder in folders if folder for file in sorted(folder.glob(shards))]


def _records_summary(folder: Path) -> dict[str, Any]:
    sql = "SELECT file, sum(rows)::BIGINT AS rows FROM read_parquet($records) GROUP BY 1 ORDER BY 1"
    files = query_frame(sql, records=record_files(folder))
    return {"dagster/row_count": int(files["rows"].sum()), "files": preview(files.head(50))}


def _platform_files(platform: Platform) -> Stage:
    rest = " and the rest of raw/" if platform is UNSORTED else ""

    def own_files(study: Study) -> list[Path]:
        return [
            file
            for file in raw_files(study)
            if (_platform(study, file) or UNSORTED.name) == platform.name
        ]

    @stage(
        "sources",
        name=platform.asset,
        description=f"One record per row of the files in raw/{platform.folder}/{rest}.",
        version=_READING_VERSION,
        reads={"bots": "reading.bots"},
        files=lambda study, settings: [*own_files(study), study.secret_file()],
        summary=_records_summary,
    )
    def build(
        step: Step,
        files: dict[str, FileSettings],
        filters: Filters,
        asked: dict[str, Question],
        kept_columns: list[str],
        bots: list[str],
    ) -> None:
        study, shards = step.study, []
        secret, paths = study.secret(), own_files(study)
        stamps = list(map(stamp, paths))
        for path, stamped, digest in zip(paths, stamps, digests(study, paths), strict=True):
            inside = path.relative_to(study.raw).as_posix()
            settings, name = settings_for(inside, files), f"raw/{inside}"
            readings: list[FileReading] = []
            rows = read_file(
                path,
                name,
                settings,
                _platform(study, path),
                asked,
                kept_columns=kept_columns,
                report=readings.append,
            )
            rows = chain(rows, _refuse_if_changed(path, name, stamped))
            records = Recorder(OWN_CORPUS, secret, filters, bots).batches(rows, readings)
            key = [name, digest, settings, filters, what_is_read(asked), kept_columns, bots]
            shards.append(_cached(step, [secret.hex(), key], records))
        _publish(step, shards)

    return build


@stage(
    "sources",
    version=_READING_VERSION,
    files=lambda study, settings: [study.secret_file(), *sorted(LABELS_FOLDER.glob("*.csv"))],
    summary=_records_summary,
)
def public_corpora(step: Step, corpora: list[str]) -> None:
    """One record per row of the public corpora in study.toml, downloaded and verified."""
    secret = step.study.secret()
    shards = [
        _cached(
            step,
            [secret.hex(), name, corpus.version, file.name, file.checksum],
            Recorder(name, secret, Filters()).batches(corpus.rows(file)),
        )
        for name, corpus in CORPORA.items()
        if name in corpora
        for file in corpus.files
    ]
    _publish(step, shards)


def _curation_file(study: Study, settings: Settings | None = None) -> list[Path]:
    return files_in(study.root / "entities.csv")


@stage("sources", CURATION, version="1", files=_curation_file)
def entity_curation(step: Step) -> list[pd.DataFrame]:
    """One row per line of entities.csv: what to keep, drop, add or merge."""
    return [read_curation(file) for file in _curation_file(step.study)]


@stage("sources", LEXICON, version="1")
def nrc_lexicon() -> pd.DataFrame:
    """One row per word and emotion of the NRC lexicon. For research only; do not pass it on."""
    return load_lexicon()


def _platform(study: Study, file: Path) -> str | None:
    return platform_of_folder(file.relative_to(study.raw).parts[0])


def _refuse_if_changed(path: Path, name: str, stamped: object) -> Iterator[Row]:
    """Runs after the last row, so that an edit is never cached under the earlier content."""
    if stamp(path) != stamped:
        raise PipelineError(f"{name} changed while it was being read. Run again.")
    yield from ()


def _cached(step: Step, key: Any, records: Iterable[pa.RecordBatch]) -> Path:
    """A file's records. It is read again only if it, or the way to read it, has changed."""
    digest = value_digest([_READING_VERSION, to_jsonable_python(key)])
    shard = step.study.cache / "records" / step.name / f"{digest}.parquet"
    if not _is_whole(shard):
        with replacing(shard) as draft:
            write_table(draft, records, RECORDS)
    return shard


def _is_whole(shard: Path) -> bool:
    """Parquet ends with its table of contents, so a file that is cut short does not open."""
    try:
        row_count(shard)
    except OSError, pa.ArrowInvalid:
        return False
    return True


def _publish(step: Step, shards: list[Path]) -> None:
    for stale in set(files_in(step.study.cache / "records" / step.name)) - set(shards):
        remove(stale)
    for number, shard in enumerate(shards):
        shutil.copyfile(shard, step.output / f"{number:06}.parquet")
    if not shards:
        write_table(step.output / "000000.parquet", [], RECORDS)
        raise NotApplicable("there are no such files")
    step.notes += step.study.key_notes()


def stages(settings: Settings) -> list[Stage]:
    public = [public_corpora] if settings.corpora else []
    return [*map(_platform_files, PLATFORMS.values()), *public, entity_curation, nrc_lexicon]
