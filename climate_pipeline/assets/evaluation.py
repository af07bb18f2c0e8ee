"""Assets that score every model on held-out rows."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from climate_pipeline.assets.metadata import bar_chart, preview
from climate_pipeline.assets.stage import NotApplicable, Stage, stage
from climate_pipeline.assets.training import held_out, teachers, trained_models
from climate_pipeline.assets.yardsticks import yardsticks
from climate_pipeline.evaluation.breakdown import headline, per_subset, with_labels
from climate_pipeline.evaluation.choice import ANSWERS, LLM
from climate_pipeline.evaluation.metrics import confusion_rows, coverage_rows, scores
from climate_pipeline.evaluation.schemas import CONFUSION, COVERAGE, EVALUATION
from climate_pipeline.models.schemas import HELD_OUT_LABELLED
from climate_pipeline.questions import Question
from climate_pipeline.runtime.parquet import Rows
from climate_pipeline.settings import Settings


def _given_answers(predictions: Path, question: Question, labelled: pd.DataFrame) -> pd.DataFrame:
    """Those of a column or a language model, as a model's predictions for the labelled rows."""
    rows = pd.read_parquet(predictions, filters=[("model", "in", [ANSWERS, LLM])])
    rows = rows[rows["uid"].isin(labelled["uid"])]
    probabilities = pd.Series(
        list(rows[question.probability_columns].to_numpy()), rows.index, object
    )
    return rows[["model", "uid"]].assign(target=question.target, probabilities=probabilities)


def _held_out_predictions(settings: Settings) -> Stage:
    models = {
        name: [
            model.name
            for model in yardsticks(question)
            + trained_models(question, settings)
            + teachers(question, settings)
        ]
        for name, question in settings.asked.items()
    }

    given = {
        name: f"{name}_predictions"
        for name, question in settings.asked.items()
        if question.answers or settings.llm.answers(question)
    }
    scored = [asset for name in models for asset in (f"{name}_examples", *models[name])]

    @stage("results", HELD_OUT_LABELLED, version="2", gathers=[*scored, *given.values()])
    def held_out_predictions(**gathered: Path | None) -> Rows:
        """One row per model and validation or test row, with its true label: all that is scored."""
        parts = []
        for task, names in models.items():
            if examples := gathered[f"{task}_examples"]:
                labelled, found = pd.read_parquet(examples), [held_out(*map(gathered.get, names))]
                if answers := gathered.get(given.get(task, "")):
                    found.append(_given_answers(answers, settings.asked[task], labelled))
                parts.append(with_labels(pd.concat(found), labelled).assign(task=task))
        if not any(map(len, parts)):
            raise NotApplicable("no labelled rows are held out")
        return parts

    return held_out_predictions


def _scores_summary(path: Path) -> dict[str, Any]:
    rows = headline(pd.read_parquet(path))
    if rows.empty:
        return {}
    # The data's provenance is part of each name, so a score is never shown without it.
    data = rows["corpus"] + (" (" + rows["provenance"] + ")").where(
        rows["corpus"] == "study"
    ).fillna("")
    names = rows["task"] + " F1, " + rows["model"] + ", " + data
    columns = ["task", "corpus", "model", "value", "low", "high", "rows", "provenance"]
    bars = rows.set_index(["task", "corpus", "model"])
    title = "\n".join(["Test F1 with 95% intervals", *dict.fromkeys(data[data != rows["corpus"]])])
    return dict(zip(names, rows["value"].round(4), strict=True)) | {
        "preview": preview(rows[columns]),
        "chart": bar_chart(bars["value"], title, bars),
    }


def _measured(
    name: str,
    description: str,
    schema: pa.Schema,
    measure: Callable[[pd.DataFrame, Question, int], pd.DataFrame],
    **options: Any,
) -> Stage:
    @stage("results", schema, name=name, description=description, version="1", **options)
    def build(held_out_predictions: Path, asked: dict[str, Question], seed: int) -> Rows:
        scored = pd.read_parquet(held_out_predictions)
        if scored.empty:
            raise NotApplicable("no labelled rows are held out")
        return per_subset(scored, asked, lambda rows, question: measure(rows, question, seed))

    return build


evaluation = _measured(
    "evaluation",
    "One row per model, corpus, split and metric, with a bootstrap interval over groups.",
    EVALUATION,
    scores,
    summary=_scores_summary,
)
confusion = _measured(
    "confusion",
    "One row per cell of each model's confusion matrix.",
    CONFUSION,
    lambda rows, question, seed: confusion_rows(rows, question),
)
coverage = _measured(
    "coverage",
    "One row per model and tenth: its accuracy when only its most confident rows are kept.",
    COVERAGE,
    lambda rows, question, seed: coverage_rows(rows, question),
)


def stages(settings: Settings) -> list[Stage]:
    return [_held_out_predictions(settings), evaluation, confusion, coverage]
