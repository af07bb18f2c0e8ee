"""Every setting of a study. The descriptions become the comments in `study.toml`."""

from datetime import date
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    StringConstraints,
    model_validator,
)

from climate_pipeline.errors import suggestion

DEFAULT_TARGET = "climate change"

Corpus = Literal["debagreement", "debagreement-fifth", "waterloo", "climatestance", "semeval2016"]
Term = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
GatPart = Literal[
    "parent_embedding", "reply_embedding", "parent_sentiment", "reply_sentiment", "graph"
]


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
    without: list[GatPart] = setting([], f"Parts to leave out: {', '.join(get_args(GatPart))}.")


class Sims(Training):
    """SIMS, trained once per corpus with stance labels."""

    epochs: int = setting(20, "Most epochs. 0 turns the model off.", ge=0)
    patience: int = setting(5, "Epochs without a better validation score before stopping.", ge=1)
    learning_rate: float = setting(1e-3, "For Adam.", gt=0)
    batch_size: int = setting(32, "Posts per step.", ge=1)
    width: int = setting(128, "Size of the dense layers, the GRUs and the attention.", ge=2)
    emotion_weight: float = setting(0.5, "Share of the emotion loss.", ge=0)
    intensity_weight: float = setting(0.3, "Share of the intensity loss.", ge=0)
    side_tasks: list[Literal["emotion", "intensity"]] = setting(
        ["emotion", "intensity"], "What it learns beside stance."
    )
    inducer: bool = setting(True, "Convolve the text with its affect words.")
    task_attention: bool = setting(True, "Attend over each task's GRU state.")
    sharing: Literal["integration", "concatenation", "none"] = setting(
        "integration", "How a task gets the tasks' mean: integration, concatenation or none."
    )
    emotion_features: bool = setting(False, "Also read the emotions and intensities as inputs.")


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


class Findings(Section):
    """What the findings count."""

    topic_terms: list[Term] = setting(
        [
            "climate", "warming", "globalwarming", "greenhouse", "carbon", "co2", "emission",
            "fossil fuel", "ipcc", "net zero", "sea level", "paris agreement", "green new deal",
        ],
        "A post is on topic if a word in it or its thread's title starts so. Empty counts all.",
    )  # fmt: skip
    columns: list[Term] = setting([], 'Columns of yours to give the shares by, such as "party".')
    not_emotions: list[Term] = setting(
        ["change", "trump", "gore", "bush", "pope"],
        "Lexicon words that name the topic or a person. Entities' names are left out anyway.",
    )


class Audit(Section):
    """The random sample in output/audit/. Your labels for it correct the shares."""

    posts: int = setting(300, "On-topic posts to label.", ge=0, le=100_000)
    pairs: int = setting(300, "Pairs to label.", ge=0, le=100_000)


class Report(Section):
    """output/report.html."""

    example_posts: bool = setting(False, "Quote posts. A search for a quote finds its author.")


class Experiments(Section):
    """Both papers' experiments, on every labelled corpus. They take hours on a CPU."""

    enabled: bool = setting(False, "Make them part of a run.")
    budget: Literal["small", "full"] = setting(
        "small", '"full" gives every run all its rows and epochs, and every ablation all folds.'
    )
    rows_per_run: int = setting(
        9000, "Small budget: rows that an ablation or baseline sees over all its epochs.", ge=60
    )
    folds: int = setting(5, "Folds of the cross-validation.", ge=2, le=20)
    ablated_corpora: list[Corpus | Literal["study"]] = setting(
        ["climatestance", "study"], 'Where SIMS is cross-validated and ablated. "study" is raw/.'
    )
    sims_epochs: int = setting(20, "Most epochs of SIMS here. The rest is as in [sims].", ge=1)
    community: str = setting(
        "climate", "The subreddit of the entity tables and the leakage audit, if a corpus has it."
    )
    agreement_baselines: list[str] = setting(
        [
            "google-bert/bert-base-uncased",
            "FacebookAI/roberta-base",
            "climatebert/distilroberta-base-climate-f",
        ],
        "Backbones to fine-tune beside ClimateSent-GAT.",
    )
    stance_baselines: list[str] = setting(["FacebookAI/roberta-base"], "The same beside SIMS.")
    token_models: list[str] = setting(
        ["google-bert/bert-base-uncased", "vinai/bertweet-base"],
        "Backbones for SIMS to try beside the one in [tokens].",
    )
    agreement_backbone: str = setting(
        "cross-encoder/nli-MiniLM2-L6-H768", "Our encoder starts from this, with no adapter."
    )
    stance_backbone: str = setting("cross-encoder/nli-deberta-v3-small", "The same for stance.")
    search_trials: int = setting(0, "TPE trials over SIMS's rate, batch size and width.", ge=0)
    loss_weights: list[NonNegativeFloat] = setting(
        [], "A grid: each is tried as the emotion weight with each as the intensity weight."
    )


class Energy(Section):
    """Turns training time into energy and CO2. Nothing is measured or looked up."""

    watts: float = setting(50, "What your machine draws while it trains.", ge=0)
    carbon_intensity: float = setting(0.38, "Of your electricity, in kg of CO2 per kWh.", ge=0)


class Compute(Section):
    """Where models run."""

    device: Literal["auto", "cpu", "cuda", "mps"] = setting("auto", "auto, cpu, cuda or mps.")
    precision: Literal["auto", "fp32", "bf16"] = setting(
        "auto", "auto, fp32 or bf16. auto takes bf16 where the hardware has it."
    )


class Ray(Section):
    """A Ray cluster for the per-text stages and for training. It needs the extra `ray`."""

    address: str = setting("", 'Its head, as HOST:PORT or "auto". Empty uses this machine alone.')


class Automation(Section):
    """Rebuilds while `climate-pipeline ui` is open. Both can be switched on in the UI too."""

    schedule: bool = setting(False, "Rebuild at the times below.")
    cron: str = setting("0 3 * * *", "Minute, hour, day, month, weekday.")
    timezone: str = setting("UTC", "A name such as Europe/Berlin.")
    sensor: bool = setting(False, "Rebuild when raw/ changes.")
    settle_seconds: int = setting(30, "How long raw/ must stay still before that.", ge=1)
    experiments: bool = setting(False, "Let both bring the experiments up to date too.")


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
    findings: Findings = Findings()
    audit: Audit = Audit()
    report: Report = Report()
    experiments: Experiments = Experiments()
    energy: Energy = Energy()
    compute: Compute = Compute()
    ray: Ray = Ray()
    automation: Automation = Automation()

    @model_validator(mode="after")
    def refuse_overlapping_corpora(self) -> Self:
        if {"debagreement", "debagreement-fifth"} <= set(self.corpora):
            raise ValueError("'debagreement' contains 'debagreement-fifth': list only one")
        return self
