"""The folder in which a paper's runs are published."""

from pathlib import Path

import pandas as pd

RUNS_FILE, PREDICTIONS_FILE = "runs.parquet", "predictions.parquet"


def runs_of(folder: Path, experiment: str) -> pd.DataFrame:
    return pd.read_parquet(folder / RUNS_FILE).query("experiment == @experiment")


def predictions_of(folder: Path, runs: pd.DataFrame) -> pd.DataFrame:
    """The held-out predictions of these runs, beside their corpus, variant and fold."""
    predictions = pd.read_parquet(folder / PREDICTIONS_FILE)
    return runs[["key", "corpus", "variant", "fold"]].merge(predictions, on="key")
