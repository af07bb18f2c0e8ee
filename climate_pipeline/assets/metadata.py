"""What the UI shows of an asset. It is stored as JSON, so a skipped step can show it again."""

import base64
from pathlib import Path
from typing import Any

import dagster as dg
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from climate_pipeline.corpus.privacy import without_user_names
from climate_pipeline.report.charts import render
from climate_pipeline.report.plots import bars
from climate_pipeline.runtime.files import files_in
from climate_pipeline.runtime.parquet import query_frame

_PREVIEW_ROWS = 8
_PREVIEW_COLUMNS = 6
_PREVIEW_CHARACTERS = 160
_PREVIEW_ROWS_OF_A_QUESTION = 3
_FILES_LISTED = 50
# The user's own columns may hold anything, names included.
_NOT_PREVIEWED = ["extra", "marks", "groups"]


def column_schema(schema: pa.Schema) -> dg.TableSchema:
    return dg.TableSchema([
        dg.TableColumn(column.name, str(column.type), column.metadata[b"description"].decode())
        for column in schema
    ])  # fmt: skip


def table_summary(path: Path) -> dict[str, Any]:
    with pq.ParquetFile(path) as table:
        summary: dict[str, Any] = {"dagster/row_count": table.metadata.num_rows}
        if not (first := next(table.iter_batches(_PREVIEW_ROWS), None)):
            return summary
    rows = _of_each_question(path) if "task" in first.column_names else first.to_pandas()
    return summary | {"preview": preview(rows[_telling_columns(rows)])}


def file_list(path: Path) -> dict[str, Any]:
    files = files_in(path)[:_FILES_LISTED] if path.is_dir() else []
    names = [file.relative_to(path).as_posix() for file in files]
    sizes = [f"{file.stat().st_size / 1000:,.0f} kB" for file in files]
    return {"files": [{"file": n, "size": size} for n, size in zip(names, sizes, strict=True)]}


def preview(rows: pd.DataFrame) -> list[dict[str, Any]]:
    records = rows.drop(columns=_NOT_PREVIEWED, errors="ignore").to_dict("records")
    return [{name: _cell(name, value) for name, value in record.items()} for record in records]


def chart(png: bytes) -> str:
    return f"![chart](data:image/png;base64,{base64.b64encode(png).decode()})"


def bar_chart(values: pd.Series, title: str, intervals: pd.DataFrame | None = None) -> str:
    return chart(render(bars(values, title, intervals), "png"))


def dagster_metadata(metadata: dict[str, Any]) -> dict[str, Any]:
    # A table's cells are shown as plain text, so no post can load an image or forge a link.
    def value(key: str, stored: Any) -> Any:
        if key == "chart":
            return dg.MetadataValue.md(stored)
        if isinstance(stored, list):
            columns = dg.TableSchema([dg.TableColumn(name) for name in stored[0]])
            return dg.MetadataValue.table([dg.TableRecord(row) for row in stored], columns)
        return stored

    return {key: value(key, stored) for key, stored in metadata.items() if stored != []}


def _telling_columns(rows: pd.DataFrame) -> list[str]:
    """The UI has room for only a few. Ids, and columns that never vary, are left out first."""

    def dullness(name: str) -> tuple[bool, bool, bool]:
        values = rows[name].dropna().map(str)
        is_id = name.rpartition("_")[2] in ("id", "uid", "key", "author")
        return not name.endswith(("task", "text")), is_id, values.nunique() < 2

    shown = [name for name in rows if name not in _NOT_PREVIEWED and rows[name].notna().any()]
    best = sorted(shown, key=dullness)[:_PREVIEW_COLUMNS]
    return [name for name in shown if name in best]


def _of_each_question(path: Path) -> pd.DataFrame:
    tasks = query_frame("SELECT DISTINCT task FROM read_parquet($path) ORDER BY 1", path=path)
    sql = "FROM read_parquet($path) WHERE task IS NOT DISTINCT FROM $task LIMIT $rows"
    rows = max(_PREVIEW_ROWS_OF_A_QUESTION, _PREVIEW_ROWS // len(tasks))
    return pd.concat(query_frame(sql, path=path, task=task, rows=rows) for task in tasks["task"])


def _cell(name: str, value: Any) -> str:
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return ""
    text = f"{value:.4g}" if isinstance(value, float) else str(value)
    if name == "community" and text.lower().startswith("u_"):
        return "a user's profile"
    if name != "backbone":
        text = without_user_names(text)
    return text if len(text) <= _PREVIEW_CHARACTERS else text[:_PREVIEW_CHARACTERS] + "…"
