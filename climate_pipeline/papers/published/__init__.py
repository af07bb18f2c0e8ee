"""The figures that the papers print, each on its own data and split."""

from pathlib import Path

import pandas as pd


def printed(name: str) -> pd.DataFrame:
    return pd.read_csv(Path(__file__).with_name(f"{name}.csv"))
