"""The schemas of the experiments' tables."""

import pyarrow as pa

from climate_pipeline.models.schemas import HELD_OUT, HELD_OUT_LABELLED
from climate_pipeline.questions import AGREEMENT
from climate_pipeline.schemas import FLAG, INTEGER, NUMBER, column, columns_of

_corpus, _uid, _label = columns_of(HELD_OUT_LABELLED, "corpus", "uid", "label")
_key = column("key", "A hash of all that the run read.")
_experiment = column("experiment", "The table that the run is for.")
_variant = column("variant", "The model, or the change to it.")
_against = column("against", "The variant that it is compared with.")
_fold = column("fold", "The fold that is tested; 0 for the study's own split.", INTEGER)
_backbone = column("backbone", "The pretrained model that it builds on.")
_budget = column("budget", "What the budget cut.")
_train_rows = column("train_rows", "Rows that it was trained on.", INTEGER)
_seconds = column("seconds", "Its time, with any features that it was first to need.", NUMBER)
_validation = column("validation", "Macro-F1 on validation rows.", NUMBER)
_entity = column("entity", "The entity's name.")
_pairs = column("pairs", "How many labelled pairs.", INTEGER)
_rows = column("rows", "How many rows.", INTEGER)
_attention = column("attention", "The reply's to its parent, over heads and layers.", NUMBER)
_shares = [column(label, "Its share of the pairs.", NUMBER) for label in AGREEMENT.labels]
_sentiments = [
    column(f"{side}_sentiment", f"The mean where the {side} mentions it, from -1 to 1.", NUMBER)
    for side in ("parent", "reply")
]
_interval = [
    column("low", "Lower end of the 95% bootstrap interval over groups.", NUMBER),
    column("high", "Its upper end.", NUMBER),
]
_paper = column("paper", "What the paper prints, on its own data and split.", NUMBER)


def _printed(*fields: pa.Field) -> list[pa.Field]:
    return [column(f"paper_{field.name}", "As the paper prints it.", NUMBER) for field in fields]


RUNS = pa.schema([
    _experiment, _corpus, _variant, _against, _fold, _budget, _key, _backbone, _train_rows,
    _seconds, _validation, column("not_run", "Why it could not be run."),
])  # fmt: skip
RUN_PREDICTIONS = pa.schema([
    _key,
    *columns_of(HELD_OUT_LABELLED, "uid", "target", "community", "split", "group", "provenance"),
    _label, HELD_OUT.field("probabilities"),
    column("seen", "Whether its post or pair is also in training.", FLAG),
    column("emotion", "The emotion head's logits.", pa.list_(NUMBER)),
    column("intensity", "The intensity head's outputs.", pa.list_(NUMBER)),
    _attention,
])  # fmt: skip
COMPARISON = pa.schema([
    _corpus, column("subset", "all, or one subreddit or target."), _variant, _backbone,
    column("metric", "precision, recall, f1 or accuracy."),
    column("label", "A class, or macro, weighted, polar (the mean of yes and no) or all."),
    column("value", "On the test rows of all folds together, from 0 to 1.", NUMBER), *_interval,
    column("spread", "The standard deviation over the folds.", NUMBER),
    _paper, _against,
    column("difference", "Its value minus that variant's, on the same rows.", NUMBER),
    column("difference_low", "Lower end of the paired 95% interval.", NUMBER),
    column("difference_high", "Its upper end.", NUMBER),
    column("verdict", "better, worse, within noise, not run or not reproduced."),
    _rows, column("note", "Its folds and what the budget cut, or why it has no score."),
    HELD_OUT_LABELLED.field("provenance"),
])  # fmt: skip
CORPUS_STATISTICS = pa.schema([
    _corpus, column("community", "all, or one subreddit."), _pairs, *_shares,
    *_printed(_pairs, *_shares),
])  # fmt: skip
LEAKAGE_AUDIT = pa.schema([
    _corpus, column("split", "How the rows, one per pair and entity, were divided."), _rows,
    column("seen", "The share of test rows whose pair is also in training.", NUMBER),
    column("value", "Macro-F1 on test rows. Inflated wherever `seen` is above 0.", NUMBER),
    *_interval, _paper,
])  # fmt: skip
ATTENTION = pa.schema([_corpus, _uid, _label, _attention])
LABELLED_MENTIONS = pa.schema([_uid, _entity, *_sentiments])
ENTITY_ATTENTION = pa.schema([
    _corpus, _label, _entity, _pairs,
    column("share", "The share of its held-out pairs with that label.", NUMBER), _attention,
])  # fmt: skip
ENTITY_LABELS = pa.schema([
    _corpus, _entity, _pairs, *_shares,
    column("parents", "Pairs whose parent mentions it.", INTEGER),
    column("replies", "Pairs whose reply mentions it.", INTEGER),
    *_sentiments, *_printed(*_shares, *_sentiments),
])  # fmt: skip
EMOTIONS_BY_STANCE = pa.schema([
    _corpus, _label, column("emotion", "One of the eight emotions."), _rows,
    column("share", "The share of posts with a word for it.", NUMBER),
    column("low", "The share with an intensity under 0.3.", NUMBER),
    column("moderate", "From 0.3 to 0.8.", NUMBER),
    column("high", "Over 0.8.", NUMBER),
])  # fmt: skip
SIDE_TASKS = pa.schema([
    _corpus, _variant, column("head", "emotion or intensity."),
    column("metric", "Macro-F1 over the emotions, or the mean squared error."),
    column("value", "On test rows.", NUMBER),
    column("constant", "The same for the best answer that ignores the post.", NUMBER), _rows,
])  # fmt: skip
SEARCH = pa.schema([_corpus, column("variant", "Settings for [sims]."), _validation, _budget])
COSTS = pa.schema([
    _experiment, _corpus, _variant, _fold, _backbone, _train_rows, _seconds,
    column("kwh", "That time at energy.watts.", NUMBER),
    column("co2_kg", "That energy at energy.carbon_intensity.", NUMBER),
])  # fmt: skip
