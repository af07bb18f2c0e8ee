"""What the SIMS paper reports of emotions: by stance, and as side tasks."""

import numpy as np
import pandas as pd

from climate_pipeline.features.emotions import INTENSITIES
from climate_pipeline.schemas import EMOTIONS

_LOW, _HIGH = 0.3, 0.8


def emotions_by_stance(rows: pd.DataFrame) -> pd.DataFrame:
    """Table 1 and its supplement. The three intensities add up to the share with the emotion."""
    parts = []
    for emotion, name in zip(EMOTIONS, INTENSITIES, strict=True):
        present, intensity = rows[emotion], rows[name]
        groups = rows[["corpus", "label"]].assign(
            share=present,
            low=present & (intensity < _LOW),
            moderate=present & intensity.between(_LOW, _HIGH),
            high=intensity > _HIGH,
        ).groupby(["corpus", "label"])  # fmt: skip
        parts.append(groups.mean().assign(rows=groups.size(), emotion=emotion).reset_index())
    return pd.concat(parts).sort_values(["corpus", "label"], kind="stable")


def side_task_scores(tested: pd.DataFrame) -> pd.DataFrame:
    """Each head against the lexicon's labels, beside the best that one answer for all can do."""
    found = []
    for (corpus, variant), rows in tested.groupby(["corpus", "variant"], sort=False):
        place = {"corpus": corpus, "variant": variant, "rows": len(rows)}
        if rows["emotion"].notna().all():
            true, said = rows[list(EMOTIONS)].to_numpy(bool), np.stack(rows["emotion"]) > 0
            scores = {"value": _macro_f1(true, said), "constant": _macro_f1(true, true | True)}
            found.append(place | {"head": "emotion", "metric": "macro-F1"} | scores)
        if rows["intensity"].notna().all():
            true = rows[INTENSITIES].to_numpy()
            error = np.mean((true - np.stack(rows["intensity"])) ** 2)
            scores = {"value": error, "constant": true.var(axis=0).mean()}
            found.append(place | {"head": "intensity", "metric": "mean squared error"} | scores)
    return pd.DataFrame(found)


def _macro_f1(true: np.ndarray, said: np.ndarray) -> float:
    return np.mean(2 * (true & said).sum(0) / np.maximum(1, true.sum(0) + said.sum(0)))
