"""The schemas of the models' scores."""

import pyarrow as pa

from climate_pipeline.models.schemas import HELD_OUT_LABELLED
from climate_pipeline.schemas import (
    INTEGER,
    NUMBER,
    column,
    columns_of,
)

_task, _corpus, _label, _provenance, _model, _backbone = columns_of(
    HELD_OUT_LABELLED, "task", "corpus", "label", "provenance", "model", "backbone"
)
_rows = column("rows", "How many rows.", INTEGER)

_scored = [
    _task, _corpus,
    column("subset", "all, or one subreddit or target."),
    _model,
    _backbone,
    column("split", "validation or test."),
    _provenance,
]  # fmt: skip
EVALUATION = pa.schema([
    *_scored,
    column("metric", "precision, recall, f1, accuracy or calibration_error."),
    column("label", "A class, or macro, weighted, polar (the mean of yes and no) or all."),
    column("value", "From 0 to 1.", NUMBER),
    column("low", "Lower end of the 95% bootstrap interval over groups.", NUMBER),
    column("high", "Its upper end.", NUMBER),
    _rows,
])  # fmt: skip
CONFUSION = pa.schema([*_scored, _label, column("predicted", "The model's label."), _rows])
COVERAGE = pa.schema([
    *_scored,
    column("coverage", "The share of rows kept, most confident first.", NUMBER),
    column("confidence", "The lowest top probability among them.", NUMBER),
    column("accuracy", "Accuracy on them.", NUMBER),
])  # fmt: skip
