"""The schemas of the features' tables."""

import pyarrow as pa

from climate_pipeline.schemas import (
    EMOTIONS,
    FLAG,
    INTEGER,
    NUMBER,
    TEXT,
    column,
)

_uid = column("uid", "The post's key in this study.")
_pair_uid = column("uid", "The pair's key in this study.")
_entity = column("entity", "The entity's name.")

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
    column("name", "The name as written, without 'the' or a possessive."),
    column("category", "spaCy's category."),
    column("mentions", "Times found in the sample.", INTEGER),
    column("authors", "Authors who write it there, or texts if authors are unknown.", INTEGER),
    column("is_word", "Whether it is also an everyday word, as US and Shell are.", FLAG),
])  # fmt: skip
ENTITIES = pa.schema([
    _entity,
    column(
        "aliases",
        "The spellings that count as a mention. One in quotes counts only as written, and one "
        "after ! is a longer name that does not count.",
        pa.list_(TEXT),
    ),
    column("source", "ner, core or user."),
    column("mentions", "Times that NER found it in the sample.", INTEGER),
])  # fmt: skip
SNIPPET_SENTIMENT = pa.schema([
    _uid, _entity,
    column("start", "Where the mention starts in the text that models read.", INTEGER),
    column("snippet", "The mention and the characters around it."),
    column("sentiment", "P(positive) minus P(negative): a direction, not a strength.", NUMBER),
    column("label", "The author's attitude to the entity: negative, neutral or positive."),
])  # fmt: skip
PAIR_SENTIMENT = pa.schema([
    _pair_uid, _entity,
    column("parent_sentiment", "The mean over the parent's mentions; 0 with none.", NUMBER),
    column("reply_sentiment", "The mean over the reply's mentions; 0 with none.", NUMBER),
])  # fmt: skip
EMOTION_LABELS = pa.schema([
    _uid,
    column("affect_words", "Its words that are in the lexicon.", pa.list_(TEXT)),
    column("affect_counts", "How often it has each of those.", pa.list_(INTEGER)),
    column("words", "How many words its author wrote.", INTEGER),
    *(column(emotion, f"Whether a word carries {emotion}.", FLAG) for emotion in EMOTIONS),
    *(column(f"{emotion}_intensity", "The sum over its words.", NUMBER) for emotion in EMOTIONS),
])  # fmt: skip
SENTENCE_EMBEDDINGS = pa.schema([
    _uid, column("embedding", "The Sentence-BERT vector.", pa.list_(pa.float32())),
])  # fmt: skip
