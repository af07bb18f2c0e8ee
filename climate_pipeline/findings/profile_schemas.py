"""The schemas of the tables about entities, themes and emotions."""

import pyarrow as pa

from climate_pipeline.corpus.schemas import POSTS
from climate_pipeline.findings.schemas import PERIOD, RETWEETS
from climate_pipeline.questions import SENTIMENT, STANCE
from climate_pipeline.schemas import EMOTIONS, INTEGER, NUMBER, TEXT, column, columns_of

_uid, _corpus = columns_of(POSTS, "uid", "corpus")
_entity = column("entity", "The entity's name.")
_theme = column("theme", "The theme's name, made of its most distinctive words.")
_THEME_WORDS = "The theme's distinctive words, the most distinctive first."
_MODEL_COUNT = "Model count, as a share of those."

POST_ENTITIES = pa.schema([
    _uid, _entity,
    column("mentions", "Times that the post mentions it.", INTEGER),
    column("sentiment", "negative or positive if more mentions lean that way, or else neutral."),
])  # fmt: skip
ENTITY_PROFILES = pa.schema([
    _corpus, RETWEETS, _entity,
    column("mentions", "Times that on-topic posts mention it.", INTEGER),
    column("authors", "The known authors of those posts.", INTEGER),
    column("posts", "On-topic posts that mention it.", INTEGER),
    column("on_topic_posts", "The same as posts.", INTEGER),
    *(column(name, _MODEL_COUNT, NUMBER) for name in (*STANCE.labels, *SENTIMENT.labels)),
    column("denial_rank", "1 for the most denial, allowing for few posts.", INTEGER),
    column("pairs", "Pairs in which either side mentions it.", INTEGER),
    column("disagreement", _MODEL_COUNT, NUMBER),
    column("contested_rank", "1 for the most disagreement, allowing for few pairs.", INTEGER),
    column("sentiment", "The positive share minus the negative one. Not a strength.", NUMBER),
    column("parent_sentiment", "The same in the pairs' parents.", NUMBER),
    column("reply_sentiment", "The same in their replies.", NUMBER),
    *(column(name, "The share of its posts with a word for it.", NUMBER) for name in EMOTIONS),
])  # fmt: skip
POST_THEMES = pa.schema([_uid, _theme, column("theme_words", _THEME_WORDS)])
THEMES = pa.schema([
    _corpus, _theme, column("words", _THEME_WORDS), *PERIOD,
    column("denominator", "On-topic posts that have a theme, retweets included.", INTEGER),
    column("share", "The share of those that have this theme.", NUMBER),
    column("posts", "Their number.", INTEGER),
    column(STANCE.headline, _MODEL_COUNT, NUMBER),
    column("pairs", "Pairs whose reply has this theme.", INTEGER),
    column("disagreement", _MODEL_COUNT, NUMBER),
])  # fmt: skip
POST_EMOTIONS = pa.schema([
    _uid,
    column("words", "How many words its author wrote.", INTEGER),
    *(column(f"{name}_words", f"How many of them carry {name}.", INTEGER) for name in EMOTIONS),
    *(column(name, "The sum over its distinct words, if any.", NUMBER) for name in EMOTIONS),
    column("felt_words", "Its words that carry an emotion, as often as written.", pa.list_(TEXT)),
])  # fmt: skip
EMOTION_PROFILES = pa.schema([
    _corpus, RETWEETS, column("stance", "all, or the model's label."), *PERIOD,
    column("emotion", "One of the eight emotions."),
    column("rate", "The share of words that carry it.", NUMBER),
    column("emotion_words", "Their number.", INTEGER),
    column("words", "All words that the posts' authors wrote.", INTEGER),
    column("top_words", "The commonest words that carry it. Only for the period all."),
    column("share", "The share of posts with a word for it. Long posts raise it.", NUMBER),
    column("intensity", "Its mean intensity in those posts.", NUMBER),
    column("denominator", "On-topic posts.", INTEGER),
])  # fmt: skip
