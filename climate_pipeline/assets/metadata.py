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

_PREVIEW_ROWS = 8
_PREVIEW_CHARACTERS = 160
# The user's own columns may hold anything, names included.
_NOT_PREVIEWED = ["extra", "marks", "groups"]


def column_schema(schema: pa.Schema) -> dg.TableSchema:
    return dg.TableSchema([
        dg.TableColumn(column.name, str(column.type), column.metadata[b"description"].decode())
        for column in schema
    ])  # fmt: skip


def table_summary(path: Path) -> dict[str, Any]:
    with pq.ParquetFile(path) as table:
        first = next(table.iter_batches(_PREVIEW_ROWS), None)
        summary: dict[str, Any] = {"dagster/row_count": table.metadata.num_rows}
    return summary | ({"preview": preview(first.to_pandas())} if first else {})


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


def _cell(name: str, value: Any) -> str:
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return ""
    text = f"{value:.4g}" if isinstance(value, float) else str(value)
    if name == "community" and text.lower().startswith("u_"):
        return "a user's profile"
    if name != "backbone":
        text = without_user_names(text)
    return text if len(text) <= _PREVIEW_CHARACTERS else text[:_PREVIEW_CHARACTERS] + "…"
