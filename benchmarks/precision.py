"""Whether this machine's default precision scores as fp32 does, with the shipped models.

Usage: python benchmarks/precision.py STUDY [--rows N]    (a study with labels that has been run)
"""

from pathlib import Path

import pandas as pd
import typer
from timing import fp32

from climate_pipeline.models.label_numbers import confusion, label_numbers, macro_f1
from climate_pipeline.models.model import shipped_model
from climate_pipeline.models.predictor import Predictor
from climate_pipeline.questions import BUILT_IN
from climate_pipeline.runtime.context import Runtime


def main(study: Path, rows: int = 4500) -> None:
    """A half point of macro-F1 is within chance on fewer than about 4,000 rows."""
    for name, question in BUILT_IN.items():
        examples = pd.read_parquet(study / "output" / f"{name}_examples.parquet")
        # Examples are in the order of their uids, which is random.
        sample = examples[examples["split"] == "validation"][:rows]
        if sample.empty:
            continue
        exact, usual = (
            Predictor(shipped_model(question), runtime).probabilities(sample, question)
            for runtime in (fp32(), Runtime())
        )
        truth = label_numbers(sample, question)
        scores = [100 * macro_f1(confusion(truth, found)) for found in (exact, usual)]
        same = (exact.argmax(axis=1) == usual.argmax(axis=1)).mean()
        print(
            f"{name}, {len(sample):,} rows: macro-F1 {scores[0]:.1f} in fp32 and {scores[1]:.1f} "
            f"by default; {same:.1%} of labels the same; "
            f"probabilities at most {abs(exact - usual).max():.3f} apart"
        )


if __name__ == "__main__":
    typer.run(main)
