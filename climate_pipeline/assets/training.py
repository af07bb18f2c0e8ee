"""Assets for the models. Each writes a folder, with its predictions for held-out rows."""

from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow.parquet as pq

from climate_pipeline.assets.stage import NotApplicable, Stage, Step, stage
from climate_pipeline.models.baselines import baseline_predictions
from climate_pipeline.models.job import Outcome, too_few_labels
from climate_pipeline.models.model import SHIPPED, shipped_model, unseen
from climate_pipeline.models.predictor import Predictor
from climate_pipeline.models.schemas import HELD_OUT
from climate_pipeline.runtime.files import files_in, write_json
from climate_pipeline.runtime.parquet import write_table
from climate_pipeline.schemas import HELD_OUT_FILE, Task
from climate_pipeline.settings import Compute, Encoder, Gat, Settings, Sims, Teacher
from climate_pipeline.settings.models import Training
from climate_pipeline.study import Study

OUTCOME_FILE = "outcome.json"


def require_training(examples: Path, is_on: bool) -> None:
    """Leaves a model, or what only it would read, empty if it is not going to be trained."""
    if not is_on:
        raise NotApplicable("the model's epochs are set to 0")
    rows = pd.read_parquet(examples, columns=["split", "label"])
    if reason := "there are no labels" if rows.empty else too_few_labels(rows):
        raise NotApplicable(reason)


def _train(step: Step, examples: Path, settings: Training, **job: Any) -> None:
    require_training(examples, settings.is_on)
    train(step, examples, settings.model_dump(), **job)


def train(step: Step, examples: Path, settings: dict[str, Any], **job: Any) -> None:
    outcome: Outcome = step.train(
        name=step.name,
        examples=examples,
        settings=settings,
        output=step.output,
        previous=step.previous,
        checkpoints=step.checkpoints,
        cache=step.runtime.cache_folder,
        **job,
    )
    step.runtime.models_used.update(outcome.models_used)
    step.notes += outcome.skipped
    write_json(step.output / OUTCOME_FILE, outcome.model_dump())


def outcome_in(folder: Path) -> Outcome:
    file = folder / OUTCOME_FILE
    return Outcome.model_validate_json(file.read_bytes()) if file.exists() else Outcome()


def held_out(*folders: Path | None) -> pd.DataFrame:
    """The predictions for held-out rows of all models in these folders."""
    files = [file for folder in folders if folder for file in folder.glob(HELD_OUT_FILE)]
    return (pq.read_table(files) if files else HELD_OUT.empty_table()).to_pandas()


def _training_summary(folder: Path) -> dict[str, Any]:
    outcome = outcome_in(folder)
    scores = {f"validation macro-F1, {name}": score for name, score in outcome.trained.items()}
    facts = {"device": outcome.device, "backbones": ", ".join(outcome.models_used)}
    return scores | facts | {"provenance of the labels": outcome.provenance} if scores else {}


def _model(version: str = "1", **options: Any) -> Any:
    # The resource applies `seed` and `compute`. A stage lists them so as to depend on them.
    return stage("training", version=version, pool="gpu", summary=_training_summary, **options)


@_model("2")
def climatesent_gat(
    step: Step,
    agreement_examples: Path,
    reply_graph: Path,
    gat: Gat,
    query_hashtags: list[str],
    seed: int,
    compute: Compute,
) -> None:
    """ClimateSent-GAT: does a reply agree? One model per corpus."""
    job = {"features": reply_graph, "query_hashtags": query_hashtags}
    _train(step, agreement_examples, gat, trainer="gat", task="agreement", **job)


@_model("2")
def sims(
    step: Step,
    affect_examples: Path,
    token_embeddings: Path,
    sims: Sims,
    target: str,
    query_hashtags: list[str],
    seed: int,
    compute: Compute,
) -> None:
    """SIMS: does a post believe or deny? Emotions are its side tasks. One model per corpus."""
    job = {"features": token_embeddings, "target": target, "query_hashtags": query_hashtags}
    _train(step, affect_examples, sims, trainer="sims", task="stance", **job)


@_model("2")
def stance_teacher(
    step: Step,
    stance_examples: Path,
    agreement_examples: Path,
    stance_teacher: Teacher,
    target: str,
    query_hashtags: list[str],
    seed: int,
    compute: Compute,
) -> None:
    """A larger stance encoder whose probabilities the small one learns from. Off by default."""
    job = {"features": agreement_examples, "target": target, "query_hashtags": query_hashtags}
    _train(step, stance_examples, stance_teacher, trainer="teacher", task="stance", **job)


@_model()
def agreement_teacher(
    step: Step,
    agreement_examples: Path,
    agreement_teacher: Teacher,
    query_hashtags: list[str],
    seed: int,
    compute: Compute,
) -> None:
    """A larger agreement encoder whose probabilities the small one learns from. Off by default."""
    job = {"query_hashtags": query_hashtags}
    _train(step, agreement_examples, agreement_teacher, trainer="teacher", task="agreement", **job)


def shipped_files(task: Task) -> list[Path]:
    return [file for file in files_in(SHIPPED / task) if file.suffix != ".md"]


def _start_files(task: Task) -> Any:
    def files(study: Study, settings: Settings) -> list[Path]:
        starts_shipped = getattr(settings, f"{task}_encoder").backbone == "shipped"
        return shipped_files(task) if starts_shipped else []

    return files


@_model(files=_start_files("stance"))
def stance_encoder(
    step: Step,
    stance_examples: Path,
    stance_teacher: Path | None,
    stance_encoder: Encoder,
    target: str,
    query_hashtags: list[str],
    seed: int,
    compute: Compute,
) -> None:
    """An adapter that reads a post and a target, trained on all stance labels."""
    job = {"features": stance_teacher, "target": target, "query_hashtags": query_hashtags}
    _train(step, stance_examples, stance_encoder, trainer="encoder", task="stance", **job)


@_model(files=_start_files("agreement"))
def agreement_encoder(
    step: Step,
    agreement_examples: Path,
    agreement_teacher: Path | None,
    agreement_encoder: Encoder,
    query_hashtags: list[str],
    seed: int,
    compute: Compute,
) -> None:
    """An adapter that reads a parent and a reply, trained on all agreement labels."""
    job = {"features": agreement_teacher, "query_hashtags": query_hashtags}
    _train(step, agreement_examples, agreement_encoder, trainer="encoder", task="agreement", **job)


@stage("training", version="1")
def baselines(
    step: Step, stance_examples: Path, agreement_examples: Path, query_hashtags: list[str]
) -> None:
    """What the majority class and TF-IDF with logistic regression predict for held-out rows."""
    tasks: dict[Task, Path] = {"stance": stance_examples, "agreement": agreement_examples}
    predictions = [
        part
        for task, examples in tasks.items()
        for part in baseline_predictions(pd.read_parquet(examples), task, query_hashtags)
    ]
    if not predictions:
        raise NotApplicable("there are too few labels")
    write_table(step.output / HELD_OUT_FILE, predictions, HELD_OUT)


def _shipped(task: Task) -> Stage:
    @stage(
        "training",
        name=f"shipped_{task}",
        description=f"What the shipped {task} model predicts for held-out rows that it never saw.",
        version="1",
        reads={"examples": f"{task}_examples"},
        files=lambda study, settings: shipped_files(task),
    )
    def build(step: Step, examples: Path, query_hashtags: list[str], compute: Compute) -> None:
        model = shipped_model(task)
        held_out = pd.read_parquet(examples).query("split != 'train'")
        if held_out.empty:
            raise NotApplicable("there are no held-out labels")
        rows = unseen(held_out, model)
        if seen := len(held_out) - len(rows):
            step.notes.append(f"It is not scored on {seen:,} rows that it was trained on.")
        probabilities = Predictor(model, step.runtime, query_hashtags).probabilities(rows)
        predictions = rows.assign(
            model="shipped", backbone=model.description.backbone, probabilities=list(probabilities)
        )
        write_table(step.output / HELD_OUT_FILE, predictions, HELD_OUT)

    return build


shipped_stance, shipped_agreement = _shipped("stance"), _shipped("agreement")


def stages(settings: Settings) -> list[Stage]:
    return [
        climatesent_gat,
        sims,
        stance_teacher,
        agreement_teacher,
        stance_encoder,
        agreement_encoder,
        baselines,
        shipped_stance,
        shipped_agreement,
    ]
