"""Energy and CO2, worked out from a run's time and the figures in the settings."""

from typing import Any

import pandas as pd

from climate_pipeline.settings import Energy


def footprint(seconds: Any, energy: Energy) -> dict[str, Any]:
    kwh = seconds / 3600 * energy.watts / 1000
    return {"kwh": kwh, "co2_kg": kwh * energy.carbon_intensity}


def run_costs(runs: pd.DataFrame, energy: Energy) -> pd.DataFrame:
    """A run that several experiments share is counted once, under the first."""
    made = runs.dropna(subset="key").drop_duplicates("key")
    return made.assign(**footprint(made["seconds"], energy))
