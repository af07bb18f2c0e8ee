"""Cuts a run down to the study's budget, and says what was cut."""

from dataclasses import replace

import pandas as pd

from climate_pipeline.papers.runner import Variant
from climate_pipeline.settings import Encoder, Experiments

OUR_ENCODER = "our encoder"
_TRAINING_ROWS_PER_VALIDATION_ROW = 6
_RECIPE = Encoder(epochs=3, learning_rate=5e-4, head_scale=0.25, rows_per_corpus=2**31)


def within_budget(
    variant: Variant, rows: pd.DataFrame, settings: Experiments, seed: int
) -> tuple[Variant, pd.DataFrame, str]:
    """Fewer epochs first, then fewer rows. Test rows are never cut."""
    if settings.budget == "full":
        return variant, rows, ""
    most, cuts = settings.rows_per_run, []
    count = (rows["split"] == "train").sum()
    if (epochs := max(1, most // max(1, count))) < variant.settings.get("epochs", 0):
        cuts.append(f"{epochs} of {variant.settings['epochs']} epochs")
        variant = replace(variant, settings=variant.settings | {"epochs": int(epochs)})
    sizes = {"train": most, "validation": most // _TRAINING_ROWS_PER_VALIDATION_ROW}
    for side, size in sizes.items():
        if len(part := rows[rows["split"] == side]) > size:
            cuts.append(f"{size:,} of {len(part):,} {side} rows")
            rows = rows.drop(part.sample(len(part) - size, random_state=seed).index)
    return variant, rows, ", ".join(cuts)


def fine_tuned(task: str, settings: Experiments, against: str) -> list[Variant]:
    """The listed backbones and ours, each bare and all with one recipe."""
    backbones = {f"fine-tuned {name}": name for name in getattr(settings, f"{task}_baselines")}
    backbones[OUR_ENCODER] = getattr(settings, f"{task}_backbone")
    return [
        Variant(name, "encoder", _RECIPE.model_dump() | {"backbone": backbone}, against)
        for name, backbone in backbones.items()
    ]
