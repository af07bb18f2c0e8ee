"""The entry point of a training process. Dagster Pipes starts it, but it needs no Dagster."""

import os
import shutil
import threading
import time
from pathlib import Path

import pandas as pd
from dagster_pipes import open_dagster_pipes

from climate_pipeline.errors import PipelineError
from climate_pipeline.evaluation.breakdown import provenance, with_labels
from climate_pipeline.evaluation.card import model_card
from climate_pipeline.models.fitting import train_calibrated
from climate_pipeline.models.job import Job, Outcome, Session, Unsound, too_few_labels
from climate_pipeline.models.lessons import LESSONS, teach
from climate_pipeline.models.model import load_model, shipped_model, unseen
from climate_pipeline.models.schemas import HELD_OUT
from climate_pipeline.models.targets import validation_score
from climate_pipeline.runtime.context import Runtime
from climate_pipeline.runtime.parquet import write_table
from climate_pipeline.runtime.progress import following, log
from climate_pipeline.schemas import HELD_OUT_FILE


def run_job(job: Job) -> Outcome:
    """Writes the job's models, and their predictions for held-out rows, to `job.output`."""
    if job.trainer == "experiments":
        from climate_pipeline.papers.run_experiments import run_experiments

        return run_experiments(job)
    runtime, examples = Runtime(job.compute, job.cache), pd.read_parquet(job.examples)
    outcome = Outcome(device=runtime.hardware.device.type, provenance=provenance(examples))
    if job.settings.get("backbone") == "shipped":
        fair = unseen(examples, shipped_model(job.task)).index
        examples = examples[(examples["split"] == "train") | examples.index.isin(fair)]
    # The papers' models do not read the target, so corpora that ask different things stay apart.
    parts = list(examples.groupby("corpus")) if job.trainer in ("gat", "sims") else [("", examples)]
    predictions = []
    job.output.mkdir(parents=True, exist_ok=True)
    for corpus, rows in parts:
        name = f"{job.name} on {corpus}" if corpus else job.name
        if reason := too_few_labels(rows):
            outcome.skipped.append(f"{name}: {reason}")
            continue
        if stated := provenance(rows):
            log.info(f"{name}: training on data marked '{stated}'")
        session = Session(job, name, rows, job.checkpoints / f"{name}.safetensors", runtime)
        try:
            held_out, outcome.trained[name] = _train(session, job.output / corpus)
            predictions.append(held_out)
        except Unsound as problem:
            outcome.problems.append(f"{name} was discarded: {problem}")
            if (job.previous / corpus / "model.json").exists():
                shutil.copytree(job.previous / corpus, job.output / corpus, dirs_exist_ok=True)
    write_table(job.output / HELD_OUT_FILE, predictions, HELD_OUT)
    outcome.models_used = sorted(runtime.models_used)
    return outcome


def _train(session: Session, folder: Path) -> tuple[pd.DataFrame, float]:
    """Saves a model, and gives its held-out predictions and its validation score."""
    job = session.job
    trained, probabilities = train_calibrated(session)
    model, rows = trained.model, trained.held_out
    validation = (rows["split"] == "validation").to_numpy()
    if len(set(probabilities[validation].argmax(axis=1))) == 1:
        raise Unsound("it predicts one class only")
    predictions = rows[["uid", "target"]].assign(
        model=job.name, backbone=model.description.backbone, probabilities=list(probabilities)
    )
    model.save(folder)
    scored = with_labels(predictions, rows)
    card = model_card(session.name, model, session.examples, scored, _notes(job), job.seed)
    (folder / "README.md").write_text(card, "utf-8")
    if job.trainer == "teacher":
        teach(model, session).to_parquet(folder / LESSONS)
    return predictions, validation_score(rows[validation], probabilities[validation], job.task)


def _notes(job: Job) -> list[str]:
    if job.trainer != "encoder" or not job.features or not (job.features / LESSONS).exists():
        return []
    extra = pd.read_parquet(job.features / LESSONS)["uid"].isna().sum()
    teacher = load_model(job.features).description.backbone
    return [
        f"Distilled from an adapter on {teacher}, on the training rows and on {extra:,} "
        "model-labelled rows made from the study's training texts"
    ]


def _end_with(parent: int) -> None:
    """A trainer that outlived a killed run would write beside the next run's."""
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)


def main() -> None:
    with open_dagster_pipes() as pipes, following(pipes.log.info):
        if parent := pipes.extras.get("parent"):
            threading.Thread(target=_end_with, args=[parent], daemon=True).start()
        try:
            outcome = run_job(Job.model_validate(pipes.get_extra("job")))
            pipes.report_custom_message({"outcome": outcome.model_dump()})
        except (PipelineError, OSError) as error:
            pipes.report_custom_message({"error": str(error)})


if __name__ == "__main__":
    main()
