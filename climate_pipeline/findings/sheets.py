"""The sheets that users label: the first rows of a fixed random order, with no model's guess."""

import shutil
from itertools import count
from pathlib import Path

import orjson
import pandas as pd

from climate_pipeline.runtime.files import file_digest, files_in, write_json
from climate_pipeline.runtime.parquet import query_frame
from climate_pipeline.runtime.spreadsheet import write_csv
from climate_pipeline.schemas import TEXT_COLUMNS, Task

_AS_WRITTEN = ".written.json"

# Rows that have a label stay on the sheet, so a new sheet can replace the old one in raw/.
_SHEET = """
WITH drawn AS (
    SELECT audit_key, uid FROM read_parquet($observations) WHERE task = $task AND counted
    ORDER BY audit_key LIMIT $size
),
audited AS (SELECT audit_key, target, label FROM read_parquet($audit) WHERE task = $task),
rows AS (
    SELECT * FROM (SELECT audit_key, $target AS target FROM drawn)
    FULL JOIN audited USING (audit_key, target)
),
keys AS (SELECT audit_key, uid FROM read_parquet($observations) SEMI JOIN rows USING (audit_key))
SELECT audit_key, {texts}, target, label
FROM rows LEFT JOIN (FROM read_parquet($table) JOIN keys USING (uid)) USING (audit_key)
ORDER BY target != $target, audit_key, target
"""


def sheet(
    task: Task, size: int, target: str, observations: Path, audit: Path, table: Path
) -> pd.DataFrame:
    rows = query_frame(
        _SHEET.format(texts=", ".join(TEXT_COLUMNS[task])),
        task=task,
        size=size,
        target=target if task == "stance" else "",
        observations=observations,
        audit=audit,
        table=table,
    )
    return rows.drop(columns=[] if task == "stance" else "target").rename(columns={"label": task})


def write_sheets(sheets: dict[Task, pd.DataFrame], folder: Path, previous: Path) -> list[str]:
    """Keeps whatever the user changed or added in the previous folder, and gives its names."""
    record = previous / _AS_WRITTEN
    ours = orjson.loads(record.read_bytes()) if record.exists() else {}
    if previous.exists():
        shutil.copytree(previous, folder, dirs_exist_ok=True)
    for file in files_in(folder):
        if ours.get(file.name) == file_digest(file):
            file.unlink()
    kept, written = [file.name for file in files_in(folder)], {}
    for task, rows in sheets.items():
        if len(rows):
            names = (f"{task}-{number}.csv".replace("-1.", ".") for number in count(1))
            name = next(name for name in names if not (folder / name).exists())
            write_csv(folder / name, [rows])
            written[name] = file_digest(folder / name)
    write_json(folder / _AS_WRITTEN, written)
    return kept
