"""How often the 95% intervals hold the true share, over repeated audit samples of real corpora.

Each corpus's test rows, with the shipped model's probabilities, stand for a large study.

Usage: python benchmarks/intervals.py STUDY    (a study of the papers template that has been run)
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from climate_pipeline.findings.shares import Predicted, corrected_share, wilson
from climate_pipeline.schemas import LABELS

SAMPLES, SIZES, POSTS = 4000, (30, 100, 300), 100_000


def repeat(truth: np.ndarray, said: np.ndarray, size: int) -> dict[str, float]:
    whole = Predicted(POSTS, POSTS * said.mean(), POSTS * np.mean(said**2))
    samples = np.random.default_rng(size).integers(len(truth), size=(SAMPLES, size))
    ours = [corrected_share(truth[rows], said[rows], whole) for rows in samples]
    alone = [wilson(truth[rows].mean(), size) for rows in samples]
    return {
        "covered": np.mean([share.low <= truth.mean() <= share.high for share in ours]),
        "narrower": 1 - sum(s.high - s.low for s in ours) / sum(s.high - s.low for s in alone),
    }


def main(study: str) -> None:
    held_out = pd.read_parquet(Path(study, "output/held_out_predictions.parquet"))
    tested, results = held_out.query("model == 'shipped' and split == 'test'"), []
    for (task, corpus), rows in tested.groupby(["task", "corpus"]):
        probabilities = np.stack(rows["probabilities"])
        for number, label in enumerate(LABELS[task]):
            truth = (rows["label"] == label).to_numpy(float)
            counted = np.mean(probabilities.argmax(axis=1) == number)
            place = {"corpus": corpus, "label": label, "true": truth.mean(), "counted": counted}
            results += [
                place | {"labels": size} | repeat(truth, probabilities[:, number], size)
                for size in SIZES
            ]
    table = pd.DataFrame(results)
    print(table.round(3).to_string(index=False))
    summary = table.groupby(["corpus", "labels"]).agg({"covered": "min", "narrower": "mean"})
    print(summary.round(3).unstack().to_string())


if __name__ == "__main__":
    main(*sys.argv[1:])
