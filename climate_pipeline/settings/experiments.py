"""Settings for the papers' experiments."""

from typing import Literal

from pydantic import NonNegativeFloat

from climate_pipeline.settings.corpora import Corpus
from climate_pipeline.settings.section import Section, setting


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
