"""Settings for entities, sentiment, emotions and embeddings."""

from typing import Literal

from climate_pipeline.settings.section import Section, setting


class Ner(Section):
    """Named-entity recognition, which proposes the entity list."""

    model: str = setting("en_core_web_sm", "Fetched on first use; install any other yourself.")
    sample_size: int = setting(10_000, "Distinct texts that it reads.", ge=1)


class Entities(Section):
    """The entity list. entities.csv has the last word."""

    min_mentions: int = setting(3, "Times that NER must find a name.", ge=1)
    max_entities: int = setting(1500, "Most names taken from NER.", ge=0)


class Sentiment(Section):
    """Sentiment around each mention. Any model is a hub name, name@revision or a folder."""

    model: str = setting(
        "distilbert/distilbert-base-uncased-finetuned-sst-2-english",
        "A classifier with labels named positive and negative.",
    )
    window: int = setting(30, "Characters read on either side of a mention.", ge=1)


class Emotions(Section):
    """Emotions from the NRC lexicon."""

    preprocessing: Literal["words", "paper"] = setting(
        "words", '"words" looks words up as written; "paper" lemmatizes and stems, as SIMS does.'
    )


class Sentences(Section):
    """Sentence embeddings."""

    model: str = setting("sentence-transformers/paraphrase-MiniLM-L6-v2", "A Sentence-BERT model.")


class Tokens(Section):
    """Token embeddings, which SIMS reads."""

    model: str = setting("FacebookAI/roberta-base", "The paper uses vinai/bertweet-base.")
    text_tokens: int = setting(50, "Tokens kept of a post.", ge=3)
    affect_tokens: int = setting(30, "Tokens kept of its affect words.", ge=3)


class Themes(Section):
    """Clusters of posts with similar sentence embeddings."""

    count: int = setting(12, "Most themes. 0 turns them off.", ge=0, le=200)
