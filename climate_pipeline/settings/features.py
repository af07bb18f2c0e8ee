"""Settings for entities, sentiment, emotions and embeddings."""

from typing import Literal

from climate_pipeline.settings.section import Section, setting

_PAPERS_CLASSIFIER = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"


class Ner(Section):
    """Named-entity recognition, which proposes the entity list."""

    model: str = setting(
        "en_core_web_sm",
        "An installed spaCy model or its folder. The default is fetched if missing.",
    )
    sample_size: int = setting(10_000, "Distinct texts that it reads.", ge=1)


class Entities(Section):
    """The entity list. entities.csv has the last word."""

    min_mentions: int = setting(
        3, "Times that NER must find a name, in any of its spellings.", ge=1
    )
    max_entities: int = setting(1500, "Most names taken from NER.", ge=0)


class Sentiment(Section):
    """The author's attitude to each entity that a post mentions."""

    model: str = setting(
        "shipped",
        '"shipped" reads the whole post. Any other is a classifier with labels named positive '
        "and negative: a hub name, name@revision or a folder.",
    )
    window: int = setting(
        30, "Characters that such a classifier reads on either side of a mention.", ge=1
    )

    @property
    def snippet_model(self) -> str:
        """The classifier for snippets. ClimateSent-GAT needs one, and defaults to its paper's."""
        return _PAPERS_CLASSIFIER if self.model == "shipped" else self.model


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
