"""The one way in for a study's files, for `inspect` and for `score`."""

import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from compression.zstd import ZstdError
from fnmatch import fnmatch
from pathlib import Path

import pyarrow as pa
from python_calamine import CalamineError

from climate_pipeline.corpus.readers.audit_sheet import audit_rows, is_audit_sheet
from climate_pipeline.corpus.readers.dates import is_date
from climate_pipeline.corpus.readers.delimited import read_delimited
from climate_pipeline.corpus.readers.grid import Grid
from climate_pipeline.corpus.readers.json_layouts import json_layout, json_rows
from climate_pipeline.corpus.readers.json_values import json_grid, looks_like_json
from climate_pipeline.corpus.readers.names import HOW_TO_MAP
from climate_pipeline.corpus.readers.parquet import read_parquet
from climate_pipeline.corpus.readers.post import FileReading, Request, Row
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
_JSON = {".json", ".jsonl", ".ndjson", ".js"}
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
    *,
    kept_columns: Sequence[str] = (),
    report: Callable[[FileReading], None] = lambda reading: None,
    max_lines: int | None = None,
) -> Iterator[Row]:
    """Every row of the file. A file that is damaged or mostly unreadable raises an error.

    `report` is told how each table in the file is understood.
    """
    readings: list[FileReading] = []

    def note(reading: FileReading) -> None:
        readings.append(reading)
        report(reading)

    request = Request(settings, platform, questions, kept_columns, note)
    total, rejected, first_problem = 0, 0, ""
    try:
        for source in sources(path, name, max_lines):
            for row in _rows(source, request):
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
    if 2 * rejected > total or not (total or any(reading.is_companion for reading in readings)):
        raise _unreadable(name, rejected, total, first_problem)


def settings_for(name: str, files: Mapping[str, FileSettings]) -> FileSettings:
    """The settings of the first pattern that fits a file's name within raw/."""
    return next((files[key] for key in files if fnmatch(name, key)), FileSettings())


def _unreadable(name: str, rejected: int, total: int, first_problem: str) -> PipelineError:
    if rejected == total:
        return PipelineError(f"{name} holds no posts{first_problem and f' ({first_problem})'}.")
    return PipelineError(
        f"{name} is mostly unreadable: {rejected:,} of {total:,} rows, first at {first_problem}."
    )


def _rows(source: Source, request: Request) -> Iterator[Row]:
    stated = {field: name for field, name in request.settings.columns.items() if name}
    if _is_json(source) and not stated and (layout := json_layout(source)):
        return json_rows(source, layout, request)
    return _table_rows(_grids(source, stated), request)


def _table_rows(grids: list[Grid], request: Request) -> Iterator[Row]:
    passed_over = []
    for grid in grids:
        if is_audit_sheet(grid, request):
            yield from audit_rows(grid, request)
        elif (table := TableReader(grid, request)).is_readable():
            request.report(table.reading)
            yield from table.rows()
        else:
            # A workbook's other sheets hold notes and codebooks.
            request.report(FileReading(grid.name, "no posts or labels", columns=grid.own_names()))
            passed_over.append(grid)
    if grids and passed_over == grids:
        if any(grids[0].header):
            raise _no_text(grids[0])
        broken = (cells for cells in grids[0].rows() if cells.problem)
        yield from (Row(grids[0].name, cells.line, problem=cells.problem) for cells in broken)


def _no_text(grid: Grid) -> PipelineError:
    if any(
        is_date(name, strictly=True) or "://" in name or len(name.split()) > 6
        for name in grid.header
    ):
        return PipelineError(
            f"{grid.name} has no header: its first row looks like a post. Add a row above it "
            "that names the columns, such as id, date and text."
        )
    columns = ", ".join(f"'{name[:40]}'" for name in grid.header[:20])
    return PipelineError(
        f"{grid.name} holds no posts: none of its columns ({columns}) has a usual name "
        f"for text. If one holds the text, say so with {HOW_TO_MAP.format('text', 'NAME')}."
    )


def _grids(source: Source, stated: dict[str, str]) -> list[Grid]:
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
