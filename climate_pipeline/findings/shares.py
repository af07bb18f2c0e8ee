"""A share, or its trend, that is right although the model errs: prediction-powered inference.

The model's probabilities for all rows give a first figure, and a random sample with true labels
measures how far off it is. See PPI++ by Angelopoulos, Duchi and Zrnic (2023). The sample is drawn
apart from each stratum, which is a label of the model's, and weighted by the strata's sizes.
"""

from dataclasses import dataclass

import numpy as np

FEWEST_LABELS = 30
# If more than a quarter of the sampled rows are left blank, the share is not corrected: the
# blanks would widen its interval by more than the labels narrow it.
MOST_BLANK = 0.25


@dataclass(frozen=True)
class Rows:
    """Sums over the rows of a stratum or of its part in one period, or single sampled rows."""

    stratum: np.ndarray
    """Numbered from 0."""
    time: np.ndarray
    """From 0 for the first period to 1 for the last."""
    count: np.ndarray
    applies: np.ndarray
    """The model's probability that the question applies, say that a post is on topic."""
    hit: np.ndarray
    """Its probability that the question applies and that the answer is the label."""


@dataclass(frozen=True)
class Truth:
    """What the coders said about each sampled row, or NaN where they have not said."""

    applies: np.ndarray
    hit: np.ndarray


@dataclass(frozen=True)
class Corrected:
    value: float
    lowest: float
    highest: float
    """The value if all blank rows went one way or the other."""
    variance: float
    """What comes of labelling only a sample. The chance in which posts exist is not in it."""
    effective_labels: float
    """How many equally weighted labels the sample is worth."""

    @property
    def size(self) -> float:
        """How many labels alone, drawn at random, would give a share this precise."""
        spread = self.value * (1 - self.value) + 1 / self.effective_labels
        return spread / self.variance if self.variance else np.inf


def usable_length(is_labelled: np.ndarray) -> int:
    """How far down the rows, in the order of their draw, the labelling has got."""
    return int(np.cumsum([0, *np.where(is_labelled, MOST_BLANK, MOST_BLANK - 1)]).argmax())


def weights(everything: Rows, sample: Rows) -> np.ndarray:
    """How many rows each sampled row stands for."""
    sizes = np.bincount(everything.stratum, everything.count)
    drawn = np.bincount(sample.stratum, sample.count, len(sizes))
    return sample.count * sizes[sample.stratum] / drawn[sample.stratum]


def corrected(everything: Rows, sample: Rows, truth: Truth, is_trend: bool = False) -> Corrected:
    """The share among the rows that the question applies to, or its change over the periods.

    Skipped rows may be the hard ones, and new rows may differ from the old. So `lowest` and
    `highest` allow for any labels that they may have.
    """
    is_blank, weight = np.isnan(truth.hit), weights(everything, sample)
    likely = np.where(np.isnan(truth.applies), sample.applies, truth.applies)
    at_most = np.nan_to_num(truth.applies, nan=1)
    usual = np.nansum(weight * truth.hit) / (weight * likely)[~is_blank].sum()
    guess = np.full(len(weight), usual)
    if everything.hit.any():
        np.divide(sample.hit, sample.applies, out=guess, where=sample.applies > 0)
    raises = sample.time > np.average(sample.time, weights=weight * likely) if is_trend else True

    def given(applies: np.ndarray, share: np.ndarray | bool) -> tuple[float, float]:
        filled = Truth(applies, np.where(is_blank, applies * share, truth.hit))
        return _estimate(everything, sample, filled, is_trend)

    found = [given(likely, guess)]
    if is_blank.any():
        found += [given(at_most, raises), given(at_most, np.logical_not(raises))]
    values = np.clip([value for value, _ in found], -1 if is_trend else 0, 1)
    effective = (weight @ likely) ** 2 / (weight**2 @ likely**2)
    return Corrected(values[0], values.min(), values.max(), found[0][1], effective)


def _estimate(everything: Rows, sample: Rows, truth: Truth, is_trend: bool) -> tuple[float, float]:
    """A weighted regression on the sample, moved by what the model says of the other rows.

    The share is the regression's constant, and the trend its slope on time.
    """
    weight = weights(everything, sample)
    terms, all_terms = (
        np.vander(rows.time, 1 + is_trend, increasing=True) for rows in (sample, everything)
    )
    inverse = np.linalg.pinv(terms.T * (weight * truth.applies) @ terms)
    fit = inverse @ terms.T @ (weight * truth.hit)

    def pull(terms: np.ndarray, rows: Rows | Truth) -> np.ndarray:
        """How far each row moves the estimate."""
        return terms @ inverse[-1] * (rows.hit - terms @ fit * rows.applies)

    drawn = np.bincount(sample.stratum)[sample.stratum]
    # A stratum that was labelled in full adds no doubt.
    doubt = weight * np.maximum(weight - 1, 0)

    def spread(values: np.ndarray) -> np.ndarray:
        """The variance of the values' weighted total is the sum of the squares of these."""
        means = np.bincount(sample.stratum, values)[sample.stratum] / drawn
        return (values - means * (drawn > 1)) * np.sqrt(doubt * drawn / np.maximum(drawn - 1, 1))

    true, said = pull(terms, truth), pull(terms, sample)
    # The model counts for as much as it helps within the strata, and never for more than 1.
    apart, said_apart = spread(true), spread(said)
    trust = np.clip(apart @ said_apart / max(said_apart @ said_apart, 1e-18), 0, 1)
    value = fit[-1] + trust * (pull(all_terms, everything).sum() - weight @ said)
    # A small sample may hold none of the model's misses, so the variance is given one.
    miss = np.average(doubt * (terms @ inverse[-1]) ** 2, weights=weight)
    return value, np.sum((apart - trust * said_apart) ** 2) + miss
