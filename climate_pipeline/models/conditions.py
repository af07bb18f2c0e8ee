"""Marks the rows that meet a question's `only`, by the answers to other questions."""

from collections.abc import Mapping
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from climate_pipeline.questions import Question
from climate_pipeline.runtime.parquet import query, write_table

_MET = 'SELECT uid FROM read_parquet($answers_{0}) WHERE "{1}" = $label_{0}'


def with_applies(
    table: Path, question: Question, predictions: Mapping[str, Path], folder: Path
) -> Path:
    """A copy of `table` in `folder` that has gained the column `applies`.

    A reply meets a condition on posts as the post that it is.
    """
    keys = ["uid", "reply_uid"] if question.about == "replies" else ["uid"]
    tests, values = [], dict[str, object]()
    for number, (other, label) in enumerate(question.only.items()):
        tests.append(" OR ".join(f"{key} IN ({_MET.format(number, other)})" for key in keys))
        values |= {f"answers_{number}": predictions[other], f"label_{number}": label}
    sql = f"""
        SELECT *, ({") AND (".join(tests)}) AS applies FROM read_parquet($table)
        ORDER BY file_row_number
    """
    folder.mkdir(parents=True, exist_ok=True)
    schema = pq.read_schema(table).append(pa.field("applies", pa.bool_()))
    write_table(folder / table.name, query(sql, table=table, **values), schema)
    return folder / table.name
