"""Assets for what a trained model must beat on held-out rows: baselines and the shipped model."""

from pathlib import Path

import pandas as pd

from climate_pipeline.assets.stage import NotApplicable, Stage, Step, stage
from climate_pipeline.assets.training import examples_for, own_rows
from climate_pipeline.evaluation.choice import FEW_LABELS, SHIPPED
from climate_pipeline.models.baselines import baseline_predictions
from climate_pipeline.models.model import shipped_files, shipped_model
from climate_pipeline.models.predictor import Predictor
from climate_pipeline.models.schemas import HELD_OUT, HELD_OUT_FILE
from climate_pipeline.questions import Question
from climate_pipeline.runtime.parquet import write_table
from climate_pipeline.settings import Compute, Settings


def _reads(question: Question) -> dict[str, str]:
    return {"question": f"asked.{question.name}", "examples": f"{question.name}_examples"}


def _baselines(question: Question) -> Stage:
    @stage("training", name=f"{question.name}_baselines", version="2", reads=_reads(question))
    def build(step: Step, question: Question, examples: Path, query_hashtags: list[str]) -> None:
        """What the majority class and TF-IDF with logistic regression predict for held-out rows."""
        parts = list(baseline_predictions(pd.read_parquet(examples), question, query_hashtags))
        if not parts:
            raise NotApplicable("there are too few labels")
        write_table(step.output / HELD_OUT_FILE, parts, HELD_OUT)

    return build


def _shipped(question: Question, examples: str) -> Stage:
    @stage(
        "training",
        name=f"shipped_{question.name}",
        version="3",
        reads=_reads(question) | {"examples": examples},
        files=lambda study, settings: shipped_files(question),
    )
    def build(
        step: Step, question: Question, examples: Path, query_hashtags: list[str], compute: Compute
    ) -> None:
        """What the shipped model predicts for unseen held-out rows, or all if labels are few."""
        labelled = pd.read_parquet(examples)
        is_own = own_rows(labelled, question)
        held_out = labelled[(labelled["split"] != "train") | (is_own & (is_own.sum() < FEW_LABELS))]
        if held_out.empty:
            raise NotApplicable("there are no held-out labels")
        model = shipped_model(question)
        rows = held_out[~model.has_seen(held_out, question)]
        if seen := len(held_out) - len(rows):
            step.notes.append(f"It is not scored on {seen:,} rows that it was trained on.")
        probabilities = Predictor(model, step.runtime, query_hashtags).probabilities(rows, question)
        predictions = rows.assign(
            model=SHIPPED, backbone=model.description.backbone, probabilities=list(probabilities)
        )
        write_table(step.output / HELD_OUT_FILE, predictions, HELD_OUT)

    return build


def yardsticks(question: Question, examples: str = "") -> list[Stage]:
    """`examples` names the asset that the shipped model is judged on, if it is not the usual."""
    shipped = _shipped(question, examples or _reads(question)["examples"])
    return [_baselines(question), *([shipped] if question.shipped_as else [])]


def stages(settings: Settings) -> list[Stage]:
    return [
        stage
        for question in settings.asked.values()
        for stage in yardsticks(question, examples_for(question, settings))
    ]
