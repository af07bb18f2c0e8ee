"""A share that is right although the model errs: prediction-powered inference (PPI++).

The model's probabilities for all rows give a first figure, and a random sample with true labels
measures how far off it is. See Angelopoulos, Duchi and Zrnic (2023).
"""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

FEWEST_LABELS = 30
_Z = NormalDist().inv_cdf(0.975)
# Past one gap in four rows, the gaps widen an interval by more than the labels narrow it.
_LABELS_PER_GAP = 3


@dataclass(frozen=True)
class Predicted:
    """The model's probabilities of one label over all rows, the sample included."""

    count: int
    total: float
    squares: float


@dataclass(frozen=True)
class Share:
    value: float
    low: float
    high: float


def usable_length(is_labelled: np.ndarray) -> int:
    """How far down the rows, in the order of their draw, the labelling has got."""
    return int(np.cumsum([0, *np.where(is_labelled, 1, -_LABELS_PER_GAP)]).argmax())


def corrected_share(truth: np.ndarray, sampled: np.ndarray, predicted: Predicted) -> Share:
    """`truth` is 1, 0, or NaN for a sampled row without a label; `sampled` has its probabilities.

    Skipped rows may be the hard ones, and new rows may differ from the old. So the interval holds
    whatever their labels are.
    """

    def given(gaps: np.ndarray | int) -> Share:
        return _share(np.where(np.isnan(truth), gaps, truth), sampled, predicted)

    shares = given(sampled), given(0), given(1)
    return Share(shares[0].value, min(s.low for s in shares), max(s.high for s in shares))


def power_tuned(
    truth: np.ndarray, sampled: np.ndarray, predicted: Predicted
) -> tuple[float, float]:
    """The PPI++ estimate of a mean, and its variance."""
    count, others = len(truth), predicted.count - len(truth)
    spread = (predicted.squares - predicted.total**2 / predicted.count) / (predicted.count - 1)
    if not others or spread < 1e-9:
        return truth.mean(), truth.var() / count
    other_mean = (predicted.total - sampled.sum()) / others
    other_variance = (predicted.squares - sampled @ sampled) / others - other_mean**2
    covariance = np.mean((truth - truth.mean()) * (sampled - sampled.mean()))
    weight = np.clip(covariance / ((1 + count / others) * spread), 0, 1)
    errors = truth - weight * sampled
    variance = errors.var() / count + weight**2 * other_variance / others
    return errors.mean() + weight * other_mean, variance


def wilson(share: float, size: float) -> Share:
    pull = _Z**2 / size
    middle = (share + pull / 2) / (1 + pull)
    margin = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return Share(share, max(0, min(share, middle - margin)), min(1, max(share, middle + margin)))


def _share(truth: np.ndarray, sampled: np.ndarray, predicted: Predicted) -> Share:
    """Wilson's interval, on the number of labels that alone would be as precise."""
    share, variance = power_tuned(truth, sampled, predicted)
    count = len(truth)
    # A small sample may hold none of the model's misses, so both variances are given one.
    miss = 1 / count**2
    gain = (truth.var() / count + miss) / (variance + miss)
    return wilson(float(np.clip(share, 0, 1)), count * gain)
