"""Energy and CO2, worked out from a run's time and the figures in the settings."""

import pandas as pd

from climate_pipeline.settings import Energy


def run_costs(runs: pd.DataFrame, energy: Energy) -> pd.DataFrame:
    """A run that several experiments share is counted once, under the first."""
    made = runs.dropna(subset="key").drop_duplicates("key")
    return made.assign(**energy.footprint(made["seconds"]))
