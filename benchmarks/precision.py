"""Whether this machine's default precision scores as fp32 does, with the shipped models.

Usage: python benchmarks/precision.py STUDY [--rows N]    (a study with labels that has been run)
"""

from pathlib import Path

import numpy as np
import pandas as pd
import typer
from sklearn.linear_model import LogisticRegression
from timing import fp32

from climate_pipeline.features.sentences import SentenceEmbedder
from climate_pipeline.models.label_numbers import confusion, label_numbers, macro_f1
from climate_pipeline.models.model import shipped_model
from climate_pipeline.models.predictor import Predictor
from climate_pipeline.questions import BUILT_IN, STANCE, Question
from climate_pipeline.runtime.context import Runtime
from climate_pipeline.settings import Sentences


def _examples(study: Path, question: Question, split: str, rows: int) -> pd.DataFrame:
    examples = pd.read_parquet(study / "output" / f"{question.name}_examples.parquet")
    # Examples are in the order of their uids, which is random.
    is_wanted = examples["target"].str.casefold() == question.target.casefold()
    return examples[(examples["split"] == split) & (is_wanted | (not question.target))][:rows]


def _show(name: str, truth: np.ndarray, exact: np.ndarray, usual: np.ndarray) -> None:
    scores = [100 * macro_f1(confusion(truth, found)) for found in (exact, usual)]
    same = (exact.argmax(axis=1) == usual.argmax(axis=1)).mean()
    print(
        f"{name}, {len(truth):,} rows: macro-F1 {scores[0]:.1f} in fp32 and {scores[1]:.1f} "
        f"by default; {same:.1%} of labels the same; "
        f"probabilities {abs(exact - usual).mean():.3f} apart on average",
        flush=True,
    )


def _embeddings(train: pd.DataFrame, sample: pd.DataFrame) -> None:
    """Judged by a regression for stance that was fitted to embeddings in fp32."""
    exact, usual = (SentenceEmbedder(Sentences().model, runtime) for runtime in (fp32(), Runtime()))
    regression = LogisticRegression(alpha=10, class_weight="balanced", max_iter=1000)
    regression.fit(exact.embed(train["text"]), label_numbers(train, STANCE))
    found = (regression.predict_proba(each.embed(sample["text"])) for each in (exact, usual))
    _show("sentence embeddings", label_numbers(sample, STANCE), *found)


def main(study: Path, rows: int = 4500) -> None:
    """A half point of macro-F1 is within chance on fewer than about 4,000 rows."""
    for name, question in BUILT_IN.items():
        if (sample := _examples(study, question, "validation", rows)).empty:
            continue
        found = (
            Predictor(shipped_model(question), runtime).probabilities(sample, question)
            for runtime in (fp32(), Runtime())
        )
        _show(name, label_numbers(sample, question), *found)
        if question == STANCE:
            _embeddings(_examples(study, question, "train", rows), sample)


if __name__ == "__main__":
    typer.run(main)
