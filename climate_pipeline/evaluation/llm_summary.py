"""What a language model did for a question, and how well its student follows it."""

from typing import Any

import pandas as pd

from climate_pipeline.evaluation.choice import REGRESSION, SHIPPED, choose_model
from climate_pipeline.evaluation.metrics import scores
from climate_pipeline.models.llm.prompt import prompt_for
from climate_pipeline.models.llm.sample import is_complete
from climate_pipeline.questions import Question


def llm_summary_row(
    question: Question, model: str, answers: pd.DataFrame, scored: pd.DataFrame, seed: int
) -> dict[str, Any]:
    """`scored` has the candidates' predictions for the study's own examples."""
    row: dict[str, Any] = {
        "task": question.name,
        "model": model,
        "prompt": prompt_for(question),
        "drawn_from": answers["drawn_from"].iloc[0],
        "sent": len(answers),
        "no_label": answers["label"].isna().sum(),
    }
    if not is_complete(answers) and (len(scored) or question.shipped_as):
        row["student"], _ = choose_model(scored, question, seed)
        is_tested = (scored["model"] == row["student"]) & (scored["split"] == "test")
        tested = scored[is_tested & scored["provenance"].isin(answers["provenance"])]
        row["test_rows"] = len(tested)
        if len(tested):
            found = scores(tested, question, seed).set_index(["metric", "label"])
            accuracy = found.loc["accuracy", "all"]
            row |= {
                "agreement": accuracy["value"],
                "low": accuracy["low"],
                "high": accuracy["high"],
            }
            row["macro_f1"] = found.loc[("f1", "macro"), "value"]
    return row | {"statement": " ".join([_asked(row), *_taught(row)])}


def _asked(row: dict[str, Any]) -> str:
    part = "all" if row["sent"] == row["drawn_from"] else f"a sample of {row['sent']:,} of the"
    return (
        f"The labels for {row['task']} are model-labelled: the language model {row['model']} was "
        f"prompted with the codebook for {part} {row['drawn_from']:,} distinct texts, and gave no "
        f"label for {row['no_label']:,} of those."
    )


def _taught(row: dict[str, Any]) -> list[str]:
    if not (student := row.get("student")):
        is_rest = row["sent"] < row["drawn_from"]
        return ["The rest have no label, as those are too few to train a model on."] * int(is_rest)
    kind = "a regression on sentence embeddings" if student.endswith(REGRESSION) else "an encoder"
    who = (
        "the shipped model, as no model that learned from those labels was clearly better"
        if student == SHIPPED
        else f"{kind} that learned from those labels"
    )
    agreement = (
        f"On {row['test_rows']:,} held-out texts, it agrees with the language model in "
        f"{row['agreement']:.0%} of cases (95% interval {row['low']:.0%} to {row['high']:.0%}; "
        f"macro-F1 {row['macro_f1']:.0%})."
        if row["test_rows"]
        else "No held-out text shows how well it agrees with the language model."
    )
    return [f"The rest were labelled by {who}.", agreement]
