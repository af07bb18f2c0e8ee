"""Stratified cross-validation that keeps threads and duplicates in one fold."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.model_selection import StratifiedGroupKFold

from climate_pipeline.corpus.duplicates import duplicate_key

_VALIDATION_PARTS = 7


def folds(rows: pd.DataFrame, count: int, seed: int) -> list[pd.DataFrame]:
    """The rows, split anew for each fold, or nothing if they are too few for that.

    A fold's validation rows come out of its training part.
    """
    rows = rows.assign(group=_linked(rows))
    if rows.groupby("label")["group"].nunique().max() < 3 * max(count, _VALIDATION_PARTS):
        return []
    found = []
    for rest, test in _parts(rows, count, seed):
        _, validation = next(_parts(rows.iloc[rest], _VALIDATION_PARTS, seed))
        sides = np.full(len(rows), "train", dtype=object)
        sides[test], sides[rest[validation]] = "test", "validation"
        found.append(rows.assign(split=sides))
    return found


def _parts(rows: pd.DataFrame, count: int, seed: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    splitter = StratifiedGroupKFold(count, shuffle=True, random_state=seed)
    return splitter.split(rows, rows["label"], rows["group"])


def _linked(rows: pd.DataFrame) -> np.ndarray:
    """One name for all rows that a chain of shared groups and duplicate keys joins."""
    ends, names = pd.factorize(pd.concat([rows["group"], rows["text"].map(duplicate_key)]))
    links = coo_array((np.ones(len(rows)), np.split(ends, 2)), shape=(len(names),) * 2)
    return connected_components(links, directed=False)[1][ends[: len(rows)]].astype(str)
