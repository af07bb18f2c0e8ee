"""The entry point of a training process. Dagster Pipes starts it, but it needs no Dagster."""

import os
import re
import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pandas as pd
import psutil
from dagster_pipes import open_dagster_pipes

from climate_pipeline.errors import PipelineError
from climate_pipeline.evaluation.breakdown import provenance
from climate_pipeline.evaluation.card import write_card
from climate_pipeline.models.distillation import TEACHER_LABELS, teacher_labels
from climate_pipeline.models.fitting import add_calibration, train_calibrated
from climate_pipeline.models.job import Job, Outcome, Session, Unsound, too_few_labels
from climate_pipeline.models.label_numbers import validation_score
from climate_pipeline.models.model import load_model, starting_model
from climate_pipeline.models.predictor import Predictor
from climate_pipeline.models.schemas import HELD_OUT, HELD_OUT_FILE
from climate_pipeline.questions import Question
from climate_pipeline.runtime.context import Runtime
from climate_pipeline.runtime.memory import collect_garbage_rarely
from climate_pipeline.runtime.parquet import write_table
from climate_pipeline.runtime.progress import following, log
from climate_pipeline.settings import Encoder

_PAPERS_MODELS = ("gat", "sims")


def run_job(job: Job) -> Outcome:
    """Writes the job's models, and their predictions for held-out rows, to `job.output`."""
    if job.trainer == "experiments":
        from climate_pipeline.papers.run_experiments import run_experiments

        return run_experiments(job)
    runtime, examples = Runtime(job.compute, job.cache), _examples(job.examples, job.question, job)
    side = [(question, _examples(file, question, job)) for question, file in job.side_examples]
    side = [(question, rows) for question, rows in side if not too_few_labels(rows)]
    outcome = Outcome(device=runtime.hardware.device.type, provenance=provenance(examples))
    predictions = []
    job.output.mkdir(parents=True, exist_ok=True)
    for folder, question, rows in _models(job, examples):
        name = f"{job.name} on {folder}" if folder else job.name
        if reason := too_few_labels(rows):
            outcome.skipped.append(f"{name}: {reason}")
            continue
        if stated := provenance(rows):
            log.info(f"{name}: training on data marked '{stated}'")
        part, checkpoint = job.model_copy(update={"question": question}), f"{name}.safetensors"
        session = Session(part, name, rows, job.checkpoints / checkpoint, runtime, side)
        try:
            held_out, outcome.trained[name] = _train(session, job.output / folder)
            predictions.append(held_out)
        except Unsound as problem:
            outcome.problems.append(f"{name} was discarded: {problem}")
            if (job.previous / folder / "model.json").exists():
                shutil.copytree(job.previous / folder, job.output / folder, dirs_exist_ok=True)
    write_table(job.output / HELD_OUT_FILE, predictions, HELD_OUT)
    outcome.models_used = sorted(runtime.models_used)
    return outcome


def _examples(file: Path, question: Question, job: Job) -> pd.DataFrame:
    """For an encoder, without surplus validation rows, or held-out rows that its start saw."""
    rows = pd.read_parquet(file)
    if job.trainer in _PAPERS_MODELS:
        return rows
    settings = Encoder(**job.settings)
    if start := starting_model(settings.backbone, job.question):
        rows = rows[(rows["split"] == "train") | ~start.has_seen(rows, question)]
    # Rows are in the order of their uids, which is random.
    place = rows.groupby(["corpus", "split"]).cumcount()
    return rows[(rows["split"] != "validation") | (place < settings.validation_rows)]


def _models(job: Job, examples: pd.DataFrame) -> Iterator[tuple[str, Question, pd.DataFrame]]:
    """Each model's folder, question and rows. The papers' models read no target."""
    if job.trainer not in _PAPERS_MODELS:
        yield "", job.question, examples
        return
    targets = examples.groupby("corpus")["target"].nunique()
    for (corpus, target), rows in examples.groupby(["corpus", "target"]):
        is_main = targets[corpus] == 1 or target == job.question.target
        folder = corpus if is_main else re.sub(r"\W+", "-", f"{corpus} {target}")[:80]
        yield folder, replace(job.question, target=target), rows


def _train(session: Session, folder: Path) -> tuple[pd.DataFrame, float]:
    """Saves a model, and gives its held-out predictions and its validation score."""
    job = session.job
    trained, probabilities = train_calibrated(session)
    model, rows = trained.model, trained.held_out
    validation = (rows["split"] == "validation").to_numpy()
    if len(set(probabilities[validation].argmax(axis=1))) == 1:
        raise Unsound("it predicts one class only")
    answers = [(job.question, session.examples, probabilities)]
    predictor = Predictor(model, session.runtime)
    for question, examples in session.side_examples:
        logits = predictor.logits(examples[examples["split"] != "train"], question)
        answers.append((question, examples, add_calibration(model, question, logits, examples)))
    model.save(folder)
    write_card(folder, session.name, model, answers, _notes(job), job.seed)
    if job.trainer == "teacher":
        teacher_labels(model, session).to_parquet(folder / TEACHER_LABELS)
    predictions = rows[["uid", "target"]].assign(
        model=job.name, backbone=model.description.backbone, probabilities=list(probabilities)
    )
    return predictions, validation_score(rows[validation], probabilities[validation], job.question)


def _notes(job: Job) -> list[str]:
    if not job.teacher:
        return []
    extra = pd.read_parquet(job.teacher / TEACHER_LABELS, columns=["uid"])["uid"].isna().sum()
    return [
        f"Distilled from an adapter on {load_model(job.teacher).description.backbone}, on the "
        f"training rows and on {extra:,} model-labelled rows made from the study's training texts"
    ]


def _end_with(run: psutil.Process) -> None:
    """A trainer that outlived a killed run would write beside the next run's.

    The run need not be its parent: on Windows, a launcher stands between them.
    """
    with suppress(psutil.NoSuchProcess):
        while run.is_running() and run.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.2)
    os._exit(1)


def main() -> None:
    collect_garbage_rarely()
    # The run says that it was stopped, so the trainer need not.
    with open_dagster_pipes() as pipes, following(pipes.log.info), suppress(KeyboardInterrupt):
        if parent := pipes.extras.get("parent"):
            threading.Thread(target=_end_with, args=[psutil.Process(parent)], daemon=True).start()
        try:
            outcome = run_job(Job.model_validate(pipes.get_extra("job")))
            pipes.report_custom_message({"outcome": outcome.model_dump()})
        except (PipelineError, OSError) as error:
            pipes.report_custom_message({"error": str(error)})


if __name__ == "__main__":
    main()
