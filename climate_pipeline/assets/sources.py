"""Assets for what comes from outside: the user's files, the public corpora and the lexicon."""

import os
import shutil
from collections.abc import Callable, Iterable
from fnmatch import fnmatch
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from climate_pipeline.assets.ledger import digests
from climate_pipeline.assets.metadata import preview
from climate_pipeline.assets.stage import NotApplicable, Stage, Step, stage
from climate_pipeline.corpus.platforms import PLATFORMS, UNSORTED, Platform, platform_of_folder
from climate_pipeline.corpus.public import CORPORA
from climate_pipeline.corpus.readers.files import read_file
from climate_pipeline.corpus.readers.post import Row
from climate_pipeline.corpus.readers.sources import is_data
from climate_pipeline.corpus.records import Recorder
from climate_pipeline.corpus.schemas import RECORDS
from climate_pipeline.features.curation import read_curation
from climate_pipeline.features.lexicon import load_lexicon
from climate_pipeline.features.schemas import CURATION, LEXICON
from climate_pipeline.questions import Question
from climate_pipeline.runtime.files import files_in, remove, replacing, value_digest
from climate_pipeline.runtime.parquet import query_frame, write_table
from climate_pipeline.schemas import OWN_CORPUS
from climate_pipeline.settings import FileSettings, Filters, Settings
from climate_pipeline.study import Study

_READING_VERSION = "3"


def raw_files(study: Study) -> list[Path]:
    """Follows links to folders, as large dumps often live on another disk."""
    found = (
        Path(folder, name)
        for folder, _, names in os.walk(study.raw, followlinks=True)
        for name in names
    )
    return sorted(file for file in found if is_data(file.relative_to(study.raw)))


def record_files(*folders: Path | None) -> list[Path]:
    return [file for folder in folders if folder for file in files_in(folder)]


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
        files=lambda study, settings: [*own_files(study), study.secret_file()],
        summary=_records_summary,
    )
    def build(
        step: Step, files: dict[str, FileSettings], filters: Filters, asked: dict[str, Question]
    ) -> None:
        study, paths, shards = step.study, own_files(step.study), []
        for path, digest in zip(paths, digests(study, paths), strict=True):
            inside = path.relative_to(study.raw).as_posix()
            settings = next((files[key] for key in files if fnmatch(inside, key)), FileSettings())
            rows = partial(
                read_file, path, f"raw/{inside}", settings, _platform(study, path), asked
            )
            version = [digest, settings.model_dump(), repr(asked)]
            shards.append(_recorded(step, OWN_CORPUS, inside, version, rows, filters))
        _publish(step, shards, "there are no such files")

    return build


@stage(
    "sources",
    version=_READING_VERSION,
    files=lambda study, settings: [study.secret_file()],
    summary=_records_summary,
)
def public_corpora(step: Step, corpora: list[str]) -> None:
    """One record per row of the public corpora in study.toml, downloaded and verified."""
    shards = [
        _recorded(step, name, file.name, file.checksum, partial(corpus.rows, file), Filters())
        for name, corpus in CORPORA.items()
        if name in corpora
        for file in corpus.files
    ]
    _publish(step, shards, "study.toml lists no corpora")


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


def _recorded(
    step: Step,
    corpus: str,
    name: str,
    version: Any,
    rows: Callable[[], Iterable[Row]],
    filters: Filters,
) -> Path:
    """A file's records. It is read again only if it, or the way to read it, has changed."""
    secret = step.study.secret()
    key = [_READING_VERSION, corpus, name, version, filters.model_dump(mode="json"), secret.hex()]
    shard = step.study.cache / "records" / step.name / f"{value_digest(key)}.parquet"
    if not shard.exists():
        batches = Recorder(corpus, secret, filters).batches(rows())
        with replacing(shard) as draft:
            write_table(draft, batches, RECORDS)
    return shard


def _publish(step: Step, shards: list[Path], why_empty: str) -> None:
    for stale in set(files_in(step.study.cache / "records" / step.name)) - set(shards):
        remove(stale)
    for number, shard in enumerate(shards):
        shutil.copyfile(shard, step.output / f"{number:06}.parquet")
    if not shards:
        write_table(step.output / "empty.parquet", [], RECORDS)
        raise NotApplicable(why_empty)
    step.notes += step.study.key_notes()


def stages(settings: Settings) -> list[Stage]:
    return [*map(_platform_files, PLATFORMS.values()), public_corpora, entity_curation, nrc_lexicon]
