"""How often the 95% intervals hold the true share, over repeated audits of real posts.

Each corpus's held-out rows, with the shipped model's probabilities, are resampled into a study of
20,000 posts. A second study has so few posts of the question's headline label that they are 1%.

Usage: python benchmarks/intervals.py STUDY    (a study with labelled corpora that has been run)
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from statsmodels.stats.proportion import proportion_confint

from climate_pipeline.questions import BUILT_IN
from climate_pipeline_tests.findings.repeated import repeated_audits

AUDITS, SIZES, POSTS, RARE = 1000, (100, 300), 20_000, 0.01


def measure(truth: np.ndarray, probabilities: np.ndarray, label: int, size: int) -> dict:
    strata, share = probabilities.argmax(axis=1), truth.mean()
    found = repeated_audits(truth, probabilities[:, label], strata, size, AUDITS)
    hits = np.random.default_rng(0).binomial(size, share, AUDITS)
    low, high = proportion_confint(hits, size, method="wilson")
    return {
        "true": share,
        "counted": np.mean(strata == label),
        "labels": size,
        "covered": np.mean((found["low"] <= share) & (share <= found["high"])),
        "narrower": 1 - (found["high"] - found["low"]).mean() / (high - low).mean(),
    }


def main(study: str) -> None:
    held_out = pd.read_parquet(Path(study, "output/held_out_predictions.parquet"))
    random, results = np.random.default_rng(0), []
    for (task, corpus), rows in held_out.query("model == 'shipped'").groupby(["task", "corpus"]):
        if not (question := BUILT_IN[task]).headline:
            continue
        truth = (rows["label"] == question.headline).to_numpy(float)
        probabilities = np.stack(rows["probabilities"])
        for share in (truth.mean(), RARE):
            chances = np.where(truth, share / truth.sum(), (1 - share) / (1 - truth).sum())
            posts = random.choice(len(rows), POSTS, p=chances)
            label = question.labels.index(question.headline)
            place = {"corpus": corpus, "label": question.headline, "rows": len(rows)}
            results += [
                place | measure(truth[posts], probabilities[posts], label, size) for size in SIZES
            ]
    print(pd.DataFrame(results).round(3).to_string(index=False))


if __name__ == "__main__":
    main(*sys.argv[1:])
