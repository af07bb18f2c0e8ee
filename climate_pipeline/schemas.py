"""What the tables' schemas are made of. A schema types a file and describes its columns."""

import pyarrow as pa

EMOTIONS = ("anger", "anticipation", "disgust", "fear", "joy", "sadness", "surprise", "trust")
OWN_CORPUS = "study"
TEXT, INTEGER, NUMBER, FLAG = pa.string(), pa.int64(), pa.float64(), pa.bool_()


def column(name: str, description: str, kind: pa.DataType = TEXT) -> pa.Field:
    return pa.field(name, kind, metadata={"description": description})


def columns_of(schema: pa.Schema, *names: str) -> list[pa.Field]:
    return [schema.field(name) for name in names]
