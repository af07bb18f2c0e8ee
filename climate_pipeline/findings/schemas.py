"""The schemas of the findings' tables."""

import pyarrow as pa

from climate_pipeline.corpus.schemas import LABELLED, POSTS
from climate_pipeline.models.schemas import HELD_OUT
from climate_pipeline.schemas import (
    FLAG,
    INTEGER,
    LABELS,
    NUMBER,
    TEXT,
    column,
    columns_of,
    probability_columns,
)

CORRECTED, MODEL_COUNT = "corrected", "model count"

_uid, _task, _corpus, _label = columns_of(LABELLED, "uid", "task", "corpus", "label")
_model, _probabilities = columns_of(HELD_OUT, "model", "probabilities")
RETWEETS = column("retweets", "with or without.")
PERIOD = [
    column("period", "all, or its name. Undated posts are only in all."),
    column("start", "Its first moment, in UTC.", pa.timestamp("ms")),
    column("end", "The first moment after it.", pa.timestamp("ms")),
]

OBSERVATIONS = pa.schema([
    _task, _uid,
    column("post_uid", "The key of the post, or of the pair's reply."),
    column("parent_uid", "The key of the pair's parent."),
    *columns_of(POSTS, "corpus", "platform", "id", "parent_id", "author", "time", "is_retweet"),
    column("counted", "Whether shares count it: every pair, and the posts on topic.", FLAG),
    column("groups", "One per breakdown.", pa.list_(pa.struct({"by": TEXT, "group": TEXT}))),
    _label, _probabilities, _model,
    column("audit_key", "Its key in the audit sample, and its place in the draw."),
])  # fmt: skip
TRENDS = pa.schema([
    _task, _corpus,
    column("by", "all, platform, community or a column of yours."),
    column("group", "Its value. Past the 30 largest, (others)."),
    RETWEETS, *PERIOD, _label,
    column("share", "Of the denominator.", NUMBER),
    column("low", "Lower end of the 95% interval. A model count has none.", NUMBER),
    column("high", "Its upper end.", NUMBER),
    column("method", f"{CORRECTED} by audit labels, or {MODEL_COUNT}."),
    column("denominator", "On-topic posts for stance, replies for agreement.", INTEGER),
    column("audit_labels", "How many of those have a usable audit label.", INTEGER),
    column("model_count", "The share that the model gives this label.", NUMBER),
])  # fmt: skip
REPLY_NETWORK = pa.schema([
    column("source", "The pseudonym of who replies."),
    column("target", "The pseudonym of who is answered."),
    column("replies", "How many replies.", INTEGER),
    *(column(name, "Those with this label.", INTEGER) for name in LABELS["agreement"]),
    column("sign", "From -1, where all disagree, to 1, where all agree.", NUMBER),
])  # fmt: skip
SHAREABLE_LABELS = pa.schema([
    *columns_of(POSTS, "corpus", "platform", "id", "parent_id"),
    column("on_topic", "Whether stance shares count it.", FLAG),
    *(
        field
        for task in LABELS
        for field in (
            column(task, "The model's label."),
            *(column(name, "Its probability.", NUMBER) for name in probability_columns(task)),
        )
    ),
])  # fmt: skip
MODEL_QUALITY = pa.schema([
    _task, _corpus, _model, LABELLED.field("provenance"), _label,
    column("predicted", "The model's label."),
    column("bin", "The top probability, rounded down to a tenth.", NUMBER),
    column("confidence", "Its mean.", NUMBER),
    column("rows", "How many test rows.", INTEGER),
])  # fmt: skip
AUDIT_LABELS = pa.schema([
    _task, column("audit_key", "The row's key in the audit sample."),
    *columns_of(LABELLED, "target", "label"), *columns_of(POSTS, "file", "line"),
])  # fmt: skip
