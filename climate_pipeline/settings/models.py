"""Settings for training."""

from typing import Literal, get_args

from pydantic import PositiveInt

from climate_pipeline.settings.section import Section, setting

GatPart = Literal[
    "parent_embedding", "reply_embedding", "parent_sentiment", "reply_sentiment", "graph"
]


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
        "shipped",
        'Trains on from "shipped" or a trained model\'s folder. A hub name starts afresh.',
    )
    epochs: int = setting(3, "0 turns the model off.", ge=0)
    learning_rate: float = setting(3e-4, "Peak rate for AdamW.", gt=0)
    batch_size: int = setting(16, "Rows per step.", ge=1)
    rank: int = setting(
        16, "Rank of the adapter. One that is trained on keeps its own if larger.", ge=1
    )
    head_scale: float = setting(
        1, "Scales a new adapter's head, since an NLI head may start far too sure.", gt=0
    )
    rows_per_corpus: int = setting(
        10_000, "Most rows of one corpus per epoch, so that a large one drowns no other.", ge=1
    )
    rows_of: dict[str, PositiveInt] = setting(
        {},
        'Rows per epoch of a named "corpus" or "corpus/community". More than it has repeats.',
        examples=["rows_of = { waterloo = 5000 }"],
    )
    validation_rows: int = setting(2000, "Most validation rows of one corpus.", ge=50)
    training_tokens: int = setting(256, "Tokens read of a row while training.", ge=16, le=256)
    also: list[Literal["topic", "claim", "sentiment"]] = setting(
        [], "Other questions about posts that it learns to answer in the same pass."
    )


class Teacher(Encoder):
    """A larger encoder, trained first, from whose probabilities the encoder above learns too."""

    backbone: str = setting("cross-encoder/nli-deberta-v3-base", "The larger model.")
    epochs: int = setting(0, "0 turns the model off.", ge=0)
    new_texts: int = setting(
        3000,
        "Most texts that it labels for the encoder: training posts, and sentences of them.",
        ge=0,
    )
