"""An experiment's table: each variant's scores, and its paired difference from another variant."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from climate_pipeline.evaluation.breakdown import is_headline, provenance, subsets
from climate_pipeline.evaluation.metrics import interval, score_draws
from climate_pipeline.papers.published import printed
from climate_pipeline.papers.schemas import COMPARISON
from climate_pipeline.papers.store import predictions_of
from climate_pipeline.questions import Question

NOT_RUN, WITHIN_NOISE = "not run", "within noise"
OTHER_PAPERS_SYSTEMS = (
    "Semi-Supervised (Model3)", "MT-LRM-BERT", "SP-MT", "ESD", "S-MDMT", "HAN", "AT-JSS-LEX",
)  # fmt: skip


def comparison(folder: Path, runs: pd.DataFrame, question: Question, seed: int) -> pd.DataFrame:
    experiment = runs["experiment"].iloc[0]
    tested = predictions_of(folder, runs).query("split == 'test'").sort_values(["uid", "target"])
    rows: list[dict] = []
    for corpus, own in runs.groupby("corpus"):
        # Without one of its folds or targets, a variant's score would compare with no other.
        failed = own.dropna(subset="not_run").groupby("variant")["not_run"].first()
        complete = tested[(tested["corpus"] == corpus) & ~tested["variant"].isin(failed.index)]
        scored = dict(list(complete.groupby("variant")))
        for variant, its_runs in own.groupby("variant", sort=False):
            place = {"corpus": corpus, "variant": variant, "subset": "all"}
            if variant not in scored:
                reason = failed.get(variant, "there are no test rows")
                rows.append(place | {"verdict": NOT_RUN, "note": reason})
                continue
            against = its_runs["against"].iloc[0]
            place |= {"backbone": its_runs["backbone"].iloc[0], "note": _budget(its_runs)}
            place["against"] = against if against in scored else None
            rows += [
                place | row for row in _scores(scored[variant], scored.get(against), question, seed)
            ]
        if experiment == "baselines":
            place = {"corpus": corpus, "subset": "all", "verdict": "not reproduced"}
            note = {"note": "a system of another paper"}
            rows += [place | note | {"variant": name} for name in OTHER_PAPERS_SYSTEMS]
    return _beside_the_paper(pd.DataFrame(rows).reindex(columns=COMPARISON.names), experiment)


def _scores(
    rows: pd.DataFrame, reference: pd.DataFrame | None, question: Question, seed: int
) -> Iterator[dict]:
    """Both are scored on the same resamples of the same groups, which pairs the draws."""
    references = {} if reference is None else dict(subsets(reference))
    for subset, part in subsets(rows):
        theirs = score_draws(references[subset], question, seed) if references else {}
        folds = [score_draws(fold, question, seed, 0) for _, fold in part.groupby("fold")]
        for (metric, label), draws in score_draws(part, question, seed).items():
            row = {"subset": subset, "metric": metric, "label": label, "rows": len(part)}
            row |= {"value": draws[0], "provenance": provenance(part) or None}
            row["low"], row["high"] = interval(draws[1:])
            if len(folds) > 1:
                row["spread"] = np.std([fold[metric, label][0] for fold in folds], ddof=1)
            if theirs:
                row |= _difference(draws - theirs[metric, label])
            if metric != "calibration_error":
                yield row


def _difference(draws: np.ndarray) -> dict:
    low, high = interval(draws[1:])
    return {
        "difference": draws[0],
        "difference_low": low,
        "difference_high": high,
        "verdict": "better" if low > 0 else "worse" if high < 0 else WITHIN_NOISE,
    }


def _budget(runs: pd.DataFrame) -> str:
    folds = runs["fold"].nunique()
    split = "one split" if folds == 1 else f"{folds} folds"
    cuts = list(dict.fromkeys(filter(None, runs["budget"])))
    return "; ".join([split, *(cuts if len(cuts) < 2 else ["fewer epochs or rows"])])


def _beside_the_paper(table: pd.DataFrame, experiment: str) -> pd.DataFrame:
    for value in printed("scores").query("experiment == @experiment").to_dict("records"):
        # An empty cell fits any row: most of the papers' figures are on data that no one else has.
        keys = [key for key in value if key in table and key != "paper" and pd.notna(value[key])]
        table.loc[(table[keys] == [value[key] for key in keys]).all(axis=1), "paper"] = value[
            "paper"
        ]
        # What was not run still shows the figure that it would stand beside.
        if (value["metric"], value["label"]) == ("f1", "macro"):
            missing = (table["verdict"] == NOT_RUN) & (table["variant"] == value["variant"])
            table.loc[missing, "paper"] = value["paper"]
    return table


def headline_rows(table: pd.DataFrame) -> pd.DataFrame:
    """Each variant's main score, and the variants that have none."""
    return table[is_headline(table) | table["metric"].isna()]
