"""The schemas of what models learn from and what they predict."""

import pyarrow as pa

from climate_pipeline.corpus.schemas import LABELLED, POSTS, REPLIES
from climate_pipeline.features.schemas import EMOTION_LABELS
from climate_pipeline.questions import STANCE, Question
from climate_pipeline.schemas import (
    FLAG,
    NUMBER,
    TEXT,
    column,
    columns_of,
)

_row_uid, _task, _corpus, _target, _label, _votes, _provenance = columns_of(
    LABELLED, "uid", "task", "corpus", "target", "label", "votes", "provenance"
)
_id, _platform, _community, _text = columns_of(POSTS, "id", "platform", "community", "text")
_pair = columns_of(REPLIES, "parent_uid", "reply_uid", "parent_text", "reply_text")
_split = column("split", "train, validation, test, or dropped to keep those three apart.")
_group = column("group", "The thread, or else the duplicate key. It decides the split.")
_model = column("model", "The model's name.")

SPLITS = pa.schema([
    _row_uid, _task, _corpus, _target, _split, _group,
    column("marks", "Its thread, posts and duplicate keys. None is on two sides.", pa.list_(TEXT)),
])  # fmt: skip
_example = [_row_uid, _corpus, _community, _target, _split, _group, _label, _votes, _provenance]


def examples_schema(question: Question) -> pa.Schema:
    return pa.schema([*_example, *(_pair if question.about == "replies" else [_text])])


AFFECT_EXAMPLES = pa.schema([*examples_schema(STANCE), *EMOTION_LABELS.remove(0)])
COLUMN_ANSWERS = pa.schema([*columns_of(POSTS, "uid"), _label])
HELD_OUT_FILE = "held_out.parquet"
HELD_OUT = pa.schema([
    _model,
    column("backbone", "The pretrained model that it builds on."),
    _row_uid, _target,
    column("probabilities", "One per label, in the question\'s order.", pa.list_(NUMBER)),
])  # fmt: skip
HELD_OUT_LABELLED = pa.schema([
    _task, _corpus, _community, _split, _group, *HELD_OUT, _label, _votes, _provenance,
])  # fmt: skip


def predictions_schema(question: Question) -> pa.Schema:
    return pa.schema([
        _row_uid, _id, _platform, _corpus,
        *([_target] if question.target else []),
        *(_pair[:2] if question.about == "replies" else []),
        column(question.name, "The most probable label. Empty where the question does not apply."),
        *(column(name, "Its probability.", NUMBER) for name in question.probability_columns),
        _model,
        column("is_asked", "Whether it has a readable text that meets `mentions`.", FLAG),
    ])  # fmt: skip
