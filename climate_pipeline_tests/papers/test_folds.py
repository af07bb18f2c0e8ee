import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from climate_pipeline.corpus.duplicates import duplicate_key
from climate_pipeline.papers.budget import within_budget
from climate_pipeline.papers.folds import folds
from climate_pipeline.papers.runner import Variant
from climate_pipeline.settings import Experiments


@settings(max_examples=8)
@given(st.integers(0, 1000))
def test_folds_are_stratified_and_keep_threads_and_duplicates_together(seed):
    random = np.random.default_rng(seed)
    words = ["".join(random.choice(list("abcdefgh"), 8)) for _ in range(900)]
    rows = pd.DataFrame({
        "text": [f"RT @u{number}: {word}" for number, word in enumerate(random.choice(words, 300))],
        "group": random.integers(900, size=300).astype(str),
        "label": random.choice(["believe", "ambiguous", "deny"], 300, p=[0.6, 0.2, 0.2]),
    })  # fmt: skip
    assert not folds(rows.assign(group=rows["group"].str[-1]), 5, seed)
    found = folds(rows, 5, seed)
    assert (sum(fold["split"] == "test" for fold in found) == 1).all()
    for fold in found:
        for mark in (rows["group"], rows["text"].map(duplicate_key)):
            assert fold.groupby(mark)["split"].nunique().max() == 1
        tested = fold.query("split == 'test'")
        assert abs((tested["label"] == "deny").mean() - (rows["label"] == "deny").mean()) < 0.05


def test_the_small_budget_cuts_epochs_then_rows_and_never_the_test():
    rows = pd.DataFrame({"split": ["train"] * 300 + ["validation"] * 50 + ["test"] * 500})

    def cut(**changes):
        variant = Variant("SIMS", "sims", {"epochs": 20})
        variant, kept, _ = within_budget(variant, rows, Experiments(**changes), 0)
        return variant.settings["epochs"], *kept["split"].value_counts(sort=False)

    assert cut(rows_per_run=900) == (3, 300, 50, 500)
    assert cut(rows_per_run=120) == (1, 120, 20, 500)
    assert cut(rows_per_run=120, budget="full") == (20, 300, 50, 500)
