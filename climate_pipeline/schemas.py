"""What the tables' schemas are made of. A schema types a file and describes its columns."""

from typing import Literal

import pyarrow as pa

Task = Literal["stance", "agreement"]
# Both run from yes to no, which lets one model serve both tasks.
LABELS: dict[Task, tuple[str, ...]] = {
    "stance": ("believe", "ambiguous", "deny"),
    "agreement": ("agree", "neutral", "disagree"),
}
TEXT_COLUMNS: dict[Task, list[str]] = {
    "stance": ["text"],
    "agreement": ["parent_text", "reply_text"],
}
EMOTIONS = ("anger", "anticipation", "disgust", "fear", "joy", "sadness", "surprise", "trust")
OWN_CORPUS = "study"
TEXT, INTEGER, NUMBER, FLAG = pa.string(), pa.int64(), pa.float64(), pa.bool_()


def column(name: str, description: str, kind: pa.DataType = TEXT) -> pa.Field:
    return pa.field(name, kind, metadata={"description": description})


def columns_of(schema: pa.Schema, *names: str) -> list[pa.Field]:
    return [schema.field(name) for name in names]


def probability_columns(task: Task) -> list[str]:
    return [f"p_{label}" for label in LABELS[task]]
