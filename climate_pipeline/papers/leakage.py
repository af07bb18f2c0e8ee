"""The leakage audit: one row per pair and entity, as in the paper, split by row and by thread.

It is a diagnostic. Nothing but its own table reads these runs.
"""

import numpy as np
import pandas as pd

from climate_pipeline.evaluation.metrics import scores
from climate_pipeline.features.graph import Arrays
from climate_pipeline.questions import AGREEMENT

BY_ROW, BY_THREAD = "rows at random", "by thread"
_PRINTED_F1 = 0.78


def row_level_splits(rows: pd.DataFrame, seed: int) -> dict[str, pd.DataFrame]:
    sides = ["train", "validation", "test"]
    drawn = np.random.default_rng(seed).choice(sides, len(rows), p=[0.7, 0.15, 0.15])
    return {BY_ROW: rows.assign(split=drawn), BY_THREAD: rows}


def entity_graph(graph: Arrays, rows: pd.DataFrame) -> Arrays:
    """Two nodes per row, with its comments' embeddings and their sentiment on its entity."""
    sentiment = rows[["parent_sentiment", "reply_sentiment"]].fillna(0).to_numpy("f4")
    return {
        "embedding": graph["embedding"][graph["edge_index"][:, rows["edge"]].T.ravel()],
        "sentiment": np.ascontiguousarray(sentiment.reshape(-1, 1)),
        "edge_index": np.arange(2 * len(rows)).reshape(-1, 2).T.copy(),
    }


def audit_table(tested: pd.DataFrame, seed: int) -> list[pd.DataFrame]:
    return [
        scores(rows, AGREEMENT, seed)
        .query("metric == 'f1' and label == 'macro'")
        .assign(
            corpus=corpus,
            split=split,
            seen=rows["seen"].mean(),
            paper=_PRINTED_F1 if split == BY_ROW else np.nan,
        )
        for (corpus, split), rows in tested.groupby(["corpus", "variant"], sort=False)
    ]
