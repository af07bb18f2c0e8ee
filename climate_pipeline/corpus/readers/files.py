"""The one way in for a study's files and for `score`."""

import lzma
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path

import pyarrow as pa
from backports.zstd import ZstdError
from python_calamine import CalamineError

from climate_pipeline.corpus.readers.columns import HOW_TO_MAP
from climate_pipeline.corpus.readers.delimited import read_delimited
from climate_pipeline.corpus.readers.grid import Grid
from climate_pipeline.corpus.readers.json_values import json_grid, looks_like_json
from climate_pipeline.corpus.readers.labels import ANY_QUESTION, LabelReader
from climate_pipeline.corpus.readers.parquet import read_parquet
from climate_pipeline.corpus.readers.platforms import is_platform_json, read_platform_json
from climate_pipeline.corpus.readers.post import Row
from climate_pipeline.corpus.readers.sources import Source, sources
from climate_pipeline.corpus.readers.table import TableReader
from climate_pipeline.corpus.readers.workbook import read_workbook
from climate_pipeline.errors import PipelineError
from climate_pipeline.questions import BUILT_IN, Question
from climate_pipeline.settings import FileSettings

MAX_TEXT = 100_000
# Enough rows to call a file unreadable without reading all of it.
_EARLY_VERDICT_ROWS = 10_000
_DELIMITED = {".csv", ".tsv", ".tab", ".txt"}
_JSON = {".json", ".jsonl", ".ndjson"}
_DAMAGE = (
    EOFError, OSError, UnicodeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, ZstdError,
    CalamineError, pa.ArrowInvalid,
)  # fmt: skip


def read_file(
    path: Path,
    name: str,
    settings: FileSettings,
    platform: str | None = None,
    questions: Mapping[str, Question] = BUILT_IN,
) -> Iterator[Row]:
    """Every row of the file. A file that is damaged or mostly unreadable raises an error."""
    total, rejected, first_problem = 0, 0, ""
    try:
        for source in sources(path, name):
            for row in _rows(source, settings, platform, questions):
                if (post := row.post) and (
                    len(post.text or "") > MAX_TEXT
                    or (post.parent and len(post.parent.text or "") > MAX_TEXT)
                ):
                    row.post, row.problem = None, f"a text is over {MAX_TEXT:,} characters long"
                total += 1
                if row.problem:
                    rejected += 1
                    first_problem = first_problem or f"line {row.line}: {row.problem}"
                    if rejected == total == _EARLY_VERDICT_ROWS:
                        raise _unreadable(name, rejected, total, first_problem)
                yield row
    except _DAMAGE as error:
        raise PipelineError(f"{name} is cut short, damaged or locked: {error}") from error
    if 2 * rejected > total or not total:
        raise _unreadable(name, rejected, total, first_problem)


def _unreadable(name: str, rejected: int, total: int, first_problem: str) -> PipelineError:
    if rejected == total:
        return PipelineError(f"{name} holds no posts{first_problem and f' ({first_problem})'}.")
    return PipelineError(
        f"{name} is mostly unreadable: {rejected:,} of {total:,} rows, first at {first_problem}."
    )


def _rows(
    source: Source, settings: FileSettings, platform: str | None, questions: Mapping[str, Question]
) -> Iterator[Row]:
    stated = {field: name for field, name in settings.columns.items() if name}
    if _is_json(source) and not stated and is_platform_json(source):
        wants_labels = settings.columns.keys().isdisjoint([*questions, ANY_QUESTION])
        labels = LabelReader(source.name, settings.labels, questions)
        return read_platform_json(source, labels if wants_labels else None)
    tables = [
        TableReader(grid, settings, platform, questions) for grid in read_grids(source, stated)
    ]
    # A workbook's other sheets hold notes and codebooks.
    readable = [table for table in tables if table.has_text or table.has_labels]
    if tables and not readable and any(tables[0].grid.header):
        columns = ", ".join(f"'{name[:40]}'" for name in tables[0].grid.header[:20])
        raise PipelineError(
            f"{source.name} holds no posts: none of its columns ({columns}) has a usual name "
            f"for text. If one holds the text, say so with {HOW_TO_MAP.format('text', 'NAME')}."
        )
    return (row for table in readable or tables for row in table.rows() if readable or row.problem)


def read_grids(source: Source, stated: dict[str, str]) -> list[Grid]:
    if source.suffix == ".xlsx":
        return list(read_workbook(source, stated))
    if source.suffix == ".parquet":
        return [read_parquet(source)]
    if _is_json(source):
        return [json_grid(source)]
    if source.suffix in _DELIMITED or not source.suffix:
        return [read_delimited(source, stated)]
    raise PipelineError(
        f"{source.name} is in no format that can be read. Use CSV, TSV, JSON, JSON Lines, "
        "Parquet or xlsx, plain or as .gz, .zst, .bz2, .xz or .zip."
    )


def _is_json(source: Source) -> bool:
    # Reddit's dumps have no suffix but that of their compression.
    return source.suffix in _JSON or (source.suffix in {"", ".txt"} and looks_like_json(source))
