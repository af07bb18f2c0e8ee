"""One schema per table. It types the Parquet file and documents its columns in the UI."""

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
HELD_OUT_FILE = "held_out.parquet"

TEXT, INTEGER, NUMBER, FLAG = pa.string(), pa.int64(), pa.float64(), pa.bool_()


def column(name: str, description: str, kind: pa.DataType = TEXT) -> pa.Field:
    return pa.field(name, kind, metadata={"description": description})


def columns_of(schema: pa.Schema, *names: str) -> list[pa.Field]:
    return [schema.field(name) for name in names]


def probability_columns(task: Task) -> list[str]:
    return [f"p_{label}" for label in LABELS[task]]


_uid = column("uid", "The post's key in this study.")
_pair_uid = column("uid", "The pair's key in this study.")
_row_uid = column("uid", "The key of the post (stance) or the pair (agreement).")
_id = column("id", "The post's id as its file gives it.")
_corpus = column("corpus", "'study' for raw/, or a public corpus.")
_platform = column("platform", "reddit or x.")
_community = column("community", "The subreddit.")
_thread = column("thread", "The submission or conversation.")
_time = column("time", "When it was posted.", pa.timestamp("ms", "UTC"))
_language = column("language", "The language as the platform marks it.")
_text = column("text", "The text, with escapes undone and mis-decoded characters repaired.")
_author = column("author", "A pseudonym keyed by secret.key.")
_file = column("file", "The input file.")
_line = column("line", "Its line or row there.", INTEGER)
_task = column("task", "stance or agreement.")
_target = column("target", "What a stance is taken towards.")
_label = column("label", "The label, as a word.")
_votes = column("votes", "The share of votes for that label.", NUMBER)
_provenance = column("provenance", "Who wrote or labelled the data, where that is stated.")
_split = column("split", "train, validation, test, or dropped to keep those three apart.")
_group = column("group", "The thread, or else the duplicate key. It decides the split.")
_entity = column("entity", "The entity's name.")
_model = column("model", "The model's name.")
_rows = column("rows", "How many rows.", INTEGER)
_reason = column("reason", "Why.")
_pair = [
    column("parent_uid", "The parent's key."),
    column("reply_uid", "The reply's key."),
    column("parent_text", "The parent's text."),
    column("reply_text", "The reply's text."),
]

POSTS = pa.schema([
    _uid, _id, _platform, _corpus, _community, _text, _author, _time, _language, _thread,
    column("parent_id", "The id of the post that it answers."),
    column("is_retweet", "Whether it repeats another post.", FLAG),
    column("thread_title", "The title of its submission, where its own row gives that."),
    _file, _line,
    column("extra", "The file's other columns, as JSON."),
])  # fmt: skip
RECORDS = pa.schema([
    *POSTS,
    column("status", "post, context (a parent only), label, audit, deleted, filtered or rejected."),
    column("rows", "How many input rows it accounts for.", INTEGER),
    _reason,
    column("ref", "The id by which replies refer to it."),
    column("native", "Whether that id comes straight from the platform.", FLAG),
    column("parent_ref", "The ref of its parent."),
    column("parent_uid", "Its parent's key, where the same row holds the parent."),
    column("stance", "Its stance label."), _target,
    column("agreement", "Its label as a reply."), _votes, _provenance,
    column("official_split", "The split that its corpus prescribes."),
])  # fmt: skip
REPLIES = pa.schema([
    _pair_uid, *_pair, _id, _platform, _corpus, _community, _thread, _time, _language,
    column("parent_author", "The parent's pseudonym."),
    column("reply_author", "The reply's pseudonym."),
])  # fmt: skip
ROW_COUNTS = pa.schema([
    _file,
    column("read", "Rows that became a post or a label.", INTEGER),
    column("duplicate", "Rows whose post was read before.", INTEGER),
    column("filtered", "Rows that the study's filters left out.", INTEGER),
    column("deleted", "Rows that are empty, deleted or removed.", INTEGER),
    column("rejected", "Rows listed in rejected_rows.", INTEGER),
    column("other_language", "Of the rows read, those left unlabelled for that.", INTEGER),
])  # fmt: skip
REJECTED_ROWS = pa.schema([_file, _line, _reason])
LABELLED = pa.schema([
    _row_uid, _task, _corpus, _target, _label, _votes, _provenance,
    column("official_split", "The split that its corpus prescribes."),
])  # fmt: skip
AUDIT_LABELS = pa.schema([
    _task, column("audit_key", "The row's key in the audit sample."), _target, _label, _file, _line,
])  # fmt: skip
SPLITS = pa.schema([
    _row_uid, _task, _corpus, _target, _split, _group,
    column("marks", "Its thread, posts and duplicate keys. None is on two sides.", pa.list_(TEXT)),
])  # fmt: skip
_example = [_row_uid, _corpus, _community, _target, _split, _group, _label, _votes, _provenance]
EXAMPLES: dict[Task, pa.Schema] = {
    "stance": pa.schema([*_example, _text]),
    "agreement": pa.schema([*_example, *_pair]),
}

CURATION = pa.schema([
    _entity,
    column("action", "keep, drop, add or merge."),
    column("into", "The entity that a merged name counts as."),
])  # fmt: skip
LEXICON = pa.schema([
    column("word", "An English word."),
    column("emotion", "One of the eight emotions."),
    column("intensity", "From 0 to 1.", NUMBER),
])  # fmt: skip
NAMED_ENTITIES = pa.schema([
    column("name", "The name as written."),
    column("category", "spaCy's category."),
    column("mentions", "Times found in the sample.", INTEGER),
])  # fmt: skip
ENTITIES = pa.schema([
    _entity,
    column("aliases", "The spellings that count as a mention.", pa.list_(TEXT)),
    column("source", "ner, core or user."),
    column("mentions", "Times that NER found it in the sample.", INTEGER),
])  # fmt: skip
SNIPPET_SENTIMENT = pa.schema([
    _uid, _entity,
    column("start", "Where the mention starts in the text that models read.", INTEGER),
    column("snippet", "The mention and the characters around it."),
    column("sentiment", "P(positive) minus P(negative): a direction, not a strength.", NUMBER),
])  # fmt: skip
PAIR_SENTIMENT = pa.schema([
    _pair_uid, _entity,
    column("parent_sentiment", "The mean over the parent's mentions; 0 with none.", NUMBER),
    column("reply_sentiment", "The mean over the reply's mentions; 0 with none.", NUMBER),
])  # fmt: skip
EMOTION_LABELS = pa.schema([
    _uid,
    column("affect_words", "Its words that are in the lexicon.", pa.list_(TEXT)),
    *(column(emotion, f"Whether a word carries {emotion}.", FLAG) for emotion in EMOTIONS),
    *(column(f"{emotion}_intensity", "The sum over its words.", NUMBER) for emotion in EMOTIONS),
])  # fmt: skip
AFFECT_EXAMPLES = pa.schema([*EXAMPLES["stance"], *EMOTION_LABELS.remove(0)])
SENTENCE_EMBEDDINGS = pa.schema([
    _uid, column("embedding", "The Sentence-BERT vector.", pa.list_(pa.float32())),
])  # fmt: skip

HELD_OUT = pa.schema([
    _model,
    column("backbone", "The pretrained model that it builds on."),
    _row_uid, _target,
    column("probabilities", "One per label, from yes to no.", pa.list_(NUMBER)),
])  # fmt: skip
HELD_OUT_LABELLED = pa.schema([
    _task, _corpus, _community, _split, _group, *HELD_OUT, _label, _votes, _provenance,
])  # fmt: skip
PREDICTIONS: dict[Task, pa.Schema] = {
    task: pa.schema([
        _row_uid, _id, _platform, _corpus, *([_target] if task == "stance" else _pair[:2]),
        column(task, "The most probable label; empty for another language or a bare link."),
        *(column(name, "Its probability.", NUMBER) for name in probability_columns(task)),
        _model,
    ])
    for task in LABELS
}  # fmt: skip

_scored = [
    _task, _corpus,
    column("subset", "all, or one subreddit or target."),
    _model,
    column("backbone", "The pretrained model that it builds on."),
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
