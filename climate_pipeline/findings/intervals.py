"""Intervals for shares and their differences, after Korn and Graubard.

A share of clustered or corrected rows gets the interval of a plain count of as many independent
rows as would be just as precise. The functions take a table with a row per share:

- `share`, and `lowest` and `highest`, between which blank audit rows leave it
- `effective_rows` and `freedom`: what the rows are worth, and the degrees of freedom of that figure
- `effective_labels`: what the audit is worth, or infinity for a model count
"""

import numpy as np
import pandas as pd

Level = float | np.ndarray


def critical_value(alpha: Level, freedom: pd.Series | float = np.inf) -> np.ndarray:
    """With a single cluster there is no freedom, and the interval takes in every value."""
    from scipy.stats import t

    return t.isf(np.divide(alpha, 2), np.maximum(freedom, 0.2))


def share_interval(
    shares: pd.DataFrame, alpha: Level = 0.05, method: str = "wilson"
) -> tuple[np.ndarray, np.ndarray]:
    from statsmodels.stats.proportion import proportion_confint

    widening = (critical_value(alpha, shares["freedom"]) / critical_value(alpha)) ** 2
    size = 1 / (widening / shares["effective_rows"] + 1 / shares["effective_labels"]).to_numpy()
    lowest, highest = shares["lowest"].to_numpy(), shares["highest"].to_numpy()
    low = proportion_confint(lowest * size, size, alpha, method)[0]
    high = proportion_confint(highest * size, size, alpha, method)[1]
    return np.clip(low, 0, lowest), np.clip(high, highest, 1)


def difference_interval(
    first: pd.DataFrame, second: pd.DataFrame, alpha: Level
) -> tuple[np.ndarray, np.ndarray]:
    """Newcombe's way to join two intervals, row by row.

    It takes Clopper and Pearson's, because Wilson's is too short at the strict levels that many
    tests call for, when a small group holds two or three rows of a rare label.
    """
    (low, high), (other_low, other_high) = (
        share_interval(shares, alpha, "beta") for shares in (first, second)
    )
    (least, most), (other_least, other_most) = (
        shares[["lowest", "highest"]].to_numpy().T for shares in (first, second)
    )
    return (
        least - other_most - np.hypot(least - low, other_high - other_most),
        most - other_least + np.hypot(high - most, other_least - other_low),
    )
