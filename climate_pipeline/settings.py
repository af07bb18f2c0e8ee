"""Every setting of a study. The descriptions become the comments in `study.toml`."""

from datetime import date
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from climate_pipeline.errors import suggestion

DEFAULT_TARGET = "climate change"

Corpus = Literal["debagreement", "debagreement-fifth", "waterloo", "climatestance", "semeval2016"]


def setting(default: Any, description: str, **limits: Any) -> Any:
    return Field(default, description=description, **limits)


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def refuse_unknown_keys(cls, values: Any) -> Any:
        for key in values if isinstance(values, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(f"unknown setting '{key}'. {suggestion(key, cls.model_fields)}")
        return values


class FileSettings(Section):
    """How to read a file that does not explain itself."""

    columns: dict[str, str] = {}
    labels: dict[str, str] = {}
    date_order: Literal["day-first", "month-first"] | None = None


class Filters(Section):
    """Which rows of raw/ to keep. Filters apply while reading, so a monthly dump is usable."""

    subreddits: list[str] = setting([], "Keep only these subreddits. Empty keeps all.")
    keywords: list[str] = setting([], "Keep posts with a word that starts with one of these.")
    since: date | None = setting(None, "First day to keep (UTC).", examples=["2020-01-01"])
    until: date | None = setting(None, "Last day to keep (UTC).", examples=["2020-12-31"])

    @model_validator(mode="after")
    def refuse_empty_period(self) -> Self:
        if self.since and self.until and self.since > self.until:
            raise ValueError("'since' is after 'until'")
        return self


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


class Training(Section):
    epochs: int

    @property
    def is_on(self) -> bool:
        return self.epochs > 0


class Gat(Training):
    """ClimateSent-GAT, trained once per corpus with agreement labels."""

    epochs: int = setting(500, "Most epochs. 0 turns the model off.", ge=0)
    patience: int = setting(20, "Epochs without a better validation score before stopping.", ge=1)
    learning_rate: float = setting(1e-3, "For Adam.", gt=0)
    weight_decay: float = setting(5e-4, "For Adam.", ge=0)
    heads: int = setting(8, "Attention heads of the first layer.", ge=1)
    head_channels: int = setting(64, "Channels of each of those heads.", ge=2)
    output_channels: int = setting(64, "Channels of the second layer.", ge=2)
    dropout: float = setting(0.3, "On the input of both layers.", ge=0, lt=1)


class Sims(Training):
    """SIMS, trained once per corpus with stance labels."""

    epochs: int = setting(20, "Most epochs. 0 turns the model off.", ge=0)
    patience: int = setting(5, "Epochs without a better validation score before stopping.", ge=1)
    learning_rate: float = setting(1e-3, "For Adam.", gt=0)
    batch_size: int = setting(32, "Posts per step.", ge=1)
    width: int = setting(128, "Size of the dense layers, the GRUs and the attention.", ge=2)
    emotion_weight: float = setting(0.5, "Share of the emotion loss.", ge=0)
    intensity_weight: float = setting(0.3, "Share of the intensity loss.", ge=0)


class Encoder(Training):
    """A LoRA adapter on a text encoder, trained on all corpora with labels for its task."""

    backbone: str = setting(
        "shipped", '"shipped" trains on from the shipped model; a model\'s name starts afresh.'
    )
    epochs: int = setting(3, "0 turns the model off.", ge=0)
    learning_rate: float = setting(3e-4, "Peak rate for AdamW.", gt=0)
    batch_size: int = setting(16, "Rows per step.", ge=1)
    rank: int = setting(16, "Rank of a new adapter.", ge=1)
    head_scale: float = setting(
        1, "Scales a new adapter's head, since an NLI head may start far too sure.", gt=0
    )
    rows_per_corpus: int = setting(
        10_000, "Most rows of one corpus per epoch, so that a large one drowns no other.", ge=1
    )


class Teacher(Encoder):
    """A larger encoder, trained first, from whose probabilities the encoder above learns too."""

    backbone: str = setting("cross-encoder/nli-deberta-v3-base", "The larger model.")
    epochs: int = setting(0, "0 turns the model off.", ge=0)


class Compute(Section):
    """Where models run."""

    device: Literal["auto", "cpu", "cuda", "mps"] = setting("auto", "auto, cpu, cuda or mps.")
    precision: Literal["auto", "fp32", "bf16"] = setting(
        "auto", "auto, fp32 or bf16. auto takes bf16 where the hardware has it."
    )


class Automation(Section):
    """Rebuilds while `climate-pipeline ui` is open. Both can be switched on in the UI too."""

    schedule: bool = setting(False, "Rebuild at the times below.")
    cron: str = setting("0 3 * * *", "Minute, hour, day, month, weekday.")
    timezone: str = setting("UTC", "A name such as Europe/Berlin.")
    sensor: bool = setting(False, "Rebuild when raw/ changes.")
    settle_seconds: int = setting(30, "How long raw/ must stay still before that.", ge=1)


class Settings(Section):
    format: Literal[1] = setting(1, "Version of this file's format and of entities.csv.")
    corpora: list[Corpus] = setting(
        [],
        "Public corpora to add: debagreement or debagreement-fifth, waterloo, climatestance, "
        "semeval2016.",
    )
    target: str = setting(DEFAULT_TARGET, "What a stance is taken towards.", min_length=1)
    languages: list[str] = setting(
        ["en"], "Posts marked as another language stay unlabelled. Empty labels all."
    )
    query_hashtags: list[str] = setting([], "Hashtags you collected by. No model sees them.")
    seed: int = setting(42, "Seeds the splits and all training.", ge=0, lt=2**31)
    filters: Filters = Filters()
    files: dict[str, FileSettings] = setting(
        {},
        "How to read files that do not explain themselves, by pattern within raw/.",
        examples=[
            '[files."tweets/wave*.csv"]\n'
            'columns = { text = "Inhalt", stance = "code" }\n'
            'labels = { "1" = "believe", "0" = "ambiguous", "-1" = "deny" }\n'
            'date_order = "day-first"'
        ],
    )
    ner: Ner = Ner()
    entities: Entities = Entities()
    sentiment: Sentiment = Sentiment()
    emotions: Emotions = Emotions()
    sentences: Sentences = Sentences()
    tokens: Tokens = Tokens()
    gat: Gat = Gat()
    sims: Sims = Sims()
    stance_encoder: Encoder = Encoder()
    stance_teacher: Teacher = Teacher()
    agreement_encoder: Encoder = Encoder()
    agreement_teacher: Teacher = Teacher()
    compute: Compute = Compute()
    automation: Automation = Automation()

    @model_validator(mode="after")
    def refuse_overlapping_corpora(self) -> Self:
        if {"debagreement", "debagreement-fifth"} <= set(self.corpora):
            raise ValueError("'debagreement' contains 'debagreement-fifth': list only one")
        return self
