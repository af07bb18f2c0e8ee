"""Groups texts by their embeddings, and finds the words that set each group apart."""

import warnings
from collections.abc import Callable

import numpy as np
import pandas as pd

# k-means, started twice from almost the same posts, moves a third of them to other clusters. Wide
# clusters that start from seeded directions, and take few steps, change only as much as the posts.
_WIDTH, _STEPS, _START = 0.5, 10, 0.1

_WORD = r"(?u)\b[^\W\d_]{2,}\d?\b(?!['’]t)"
_CHAT = """
    actually ah aren bit com didn does doesn doing don going gonna got hey isn just know like ll
    lol lot oh ok okay pretty re really rt said say saying sure thing things think ve want way www
    yeah yes
"""
_FEWEST_TEXTS = 3
# Keeps out the words that the posts were collected by, which most themes have.
_LEAST_RATIO = 2


def fit_clusters(vectors: np.ndarray, count: int, seed: int) -> Callable[[np.ndarray], np.ndarray]:
    """A function that gives any vectors the numbers of their clusters."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.mixture import GaussianMixture
    from sklearn.preprocessing import normalize

    # What all posts have in common, their topic, tells none of them apart.
    centre = normalize(vectors).mean(axis=0)

    def directions(rows: np.ndarray) -> np.ndarray:
        return normalize(normalize(rows.astype(float)) - centre)

    points = directions(vectors)
    # Clusters part along the axes where the points vary more than a cluster is wide.
    variances = np.linalg.eigvalsh(np.cov(points.T))
    width = max(_WIDTH * variances[-count:].min(), 1e-6)
    start = np.random.default_rng(seed).normal(size=(count, points.shape[1]))
    mixture = GaussianMixture(
        count,
        covariance_type="spherical",
        reg_covar=width,
        max_iter=_STEPS,
        tol=0,
        means_init=_START * normalize(start),
        weights_init=np.full(count, 1 / count),
        precisions_init=np.full(count, 1 / (width + variances.mean())),
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        mixture.fit(points)
    return lambda rows: mixture.predict(directions(rows))


def distinctive_words(texts: pd.DataFrame, most: int) -> dict[int, list[str]]:
    """For each `cluster`, the words that many of its texts have, and few others."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    found = texts["text"].str.lower().astype(object).str.findall(_WORD).map(set).map(sorted)
    uses = texts.assign(word=found).explode("word").dropna(subset="word")
    uses = uses.loc[~uses["word"].isin([*ENGLISH_STOP_WORDS, *_CHAT.split()])]
    counts = uses.groupby(["cluster", "word"])["voice"].agg(["size", "nunique"]).reset_index()
    sizes = counts["cluster"].map(texts["cluster"].value_counts())
    totals = counts.groupby("word")["size"].transform("sum")
    inside, outside = counts["size"] / sizes, (totals - counts["size"]) / (len(texts) - sizes)
    # The word's part in the Kullback-Leibler divergence of the cluster from the whole.
    counts["score"] = inside * np.log(inside * len(texts) / totals)
    is_shared = (counts["size"] >= _FEWEST_TEXTS) & (counts["nunique"] > 1)
    ranked = counts.loc[is_shared & (inside >= _LEAST_RATIO * outside)].sort_values(
        ["score", "word"], ascending=[False, True]
    )
    ranked = ranked.assign(stem=ranked["word"].str.removesuffix("s"))
    best = ranked.drop_duplicates(["cluster", "stem"]).groupby("cluster").head(most)
    return best.groupby("cluster")["word"].agg(list).to_dict()
