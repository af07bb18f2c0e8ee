"""Carries out training runs. Each is stored under a hash of all that it read, and so made once."""

import hashlib
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import BaseModel

from climate_pipeline.errors import PipelineError
from climate_pipeline.models.fitting import train_calibrated
from climate_pipeline.models.job import Job, Session, Unsound, too_few_labels
from climate_pipeline.models.label_numbers import validation_score
from climate_pipeline.models.word_models import WORD_MODELS, word_model_probabilities
from climate_pipeline.papers.schemas import RUN_PREDICTIONS, RUNS
from climate_pipeline.papers.store import PREDICTIONS_FILE, RUNS_FILE
from climate_pipeline.runtime.context import Runtime
from climate_pipeline.runtime.files import remove, replacing, value_digest
from climate_pipeline.runtime.parquet import write_table

# Raise it when a change of code changes what a run gives.
VERSION = "2"


@dataclass(frozen=True)
class Features:
    version: Any
    write: Callable[[pd.DataFrame, Path], pd.DataFrame]
    """Fills a folder for these rows, and gives them back numbered as the folder has them."""


@dataclass(frozen=True)
class Variant:
    name: str
    trainer: str
    settings: dict[str, Any] = field(default_factory=dict)
    against: str | None = None
    """The variant that it is compared with."""
    features: Callable[[], Features] | None = None
    seed_shift: int = 0

    def reseeded(self) -> Variant:
        """The same again: what chance alone does to a training, which no bootstrap shows."""
        return replace(self, name=f"{self.name}, another seed", against=self.name, seed_shift=1)


class Record(BaseModel):
    key: str | None = None
    backbone: str | None = None
    train_rows: int | None = None
    seconds: float | None = None
    validation: float | None = None
    not_run: str | None = None


class Runner:
    def __init__(self, job: Job, runtime: Runtime) -> None:
        self.job, self.runtime = job, runtime
        self.runs: list[dict[str, Any]] = []

    def run(
        self, experiment: str, variant: Variant, rows: pd.DataFrame, fold: int = 0, cut: str = ""
    ) -> Record:
        """`cut` says what the budget took away. A variant out of reach is listed as not run."""
        corpus = rows["corpus"].iloc[0]
        name = f"{experiment} on {corpus}, {variant.name}" + f", fold {fold}" * bool(fold)
        try:
            record = self._record(name, variant, rows)
        except (PipelineError, Unsound) as problem:
            record = Record(not_run=str(problem))
        self.note(experiment, corpus, variant, record, fold, cut)
        return record

    def note(
        self,
        experiment: str,
        corpus: str,
        variant: Variant,
        record: Record,
        fold: int = 0,
        cut: str = "",
    ) -> None:
        place = {"experiment": experiment, "corpus": corpus, "fold": fold, "budget": cut}
        self.runs.append(
            place | {"variant": variant.name, "against": variant.against} | dict(record)
        )

    def folder(self, key: str) -> Path:
        return self.job.checkpoints / key

    def publish(self) -> None:
        runs = pd.DataFrame(self.runs, columns=RUNS.names)
        write_table(self.job.output / RUNS_FILE, runs, RUNS)
        files = (self.folder(key) / PREDICTIONS_FILE for key in runs["key"].dropna().unique())
        write_table(
            self.job.output / PREDICTIONS_FILE, map(pd.read_parquet, files), RUN_PREDICTIONS
        )

    def _record(self, name: str, variant: Variant, rows: pd.DataFrame) -> Record:
        if reason := too_few_labels(rows):
            raise Unsound(reason)
        job = self.job.model_copy(update={"seed": self.job.seed + variant.seed_shift})
        settings = dict(variant.settings)
        if "backbone" in settings:
            settings["backbone"] = self.runtime.pretrained(settings["backbone"]).name
        features = variant.features() if variant.features else None
        key = value_digest([
            VERSION, variant.trainer, settings, features and features.version, _digest(rows),
            job.seed, job.query_hashtags, job.compute.precision,
        ])  # fmt: skip
        file = self.folder(key) / "record.json"
        if not file.exists():
            unfinished = self.folder(f"{key}.unfinished")
            (unfinished / "features").mkdir(parents=True, exist_ok=True)
            changes = {"trainer": variant.trainer, "settings": settings}
            job = job.model_copy(
                update=changes | {"network_inputs": features and unfinished / "features"}
            )
            session = Session(job, name, rows, unfinished / "checkpoint.safetensors", self.runtime)
            with replacing(file.parent) as draft:
                draft.mkdir()
                record = _train(session, features, key, draft)
                (draft / file.name).write_text(record.model_dump_json(), "utf-8")
            remove(unfinished)
        return Record.model_validate_json(file.read_bytes())


def _train(session: Session, features: Features | None, key: str, folder: Path) -> Record:
    job, started, backbone, others = session.job, time.monotonic(), "", {}
    if features:
        session.examples = features.write(session.examples, session.network_inputs)
    rows = session.side("validation", "test")
    if job.trainer in WORD_MODELS:
        probabilities = word_model_probabilities(session)
    else:
        trained, probabilities = train_calibrated(session)
        backbone = trained.model.description.backbone
        others = {name: list(values) for name, values in trained.side_outputs.items()}
        if job.trainer == "encoder":
            trained.model.save(folder)
    predictions = rows.assign(
        key=key,
        probabilities=list(probabilities),
        seen=rows["uid"].isin(session.side("train")["uid"]),
        **dict.fromkeys(["emotion", "intensity", "attention"]) | others,
    )
    write_table(folder / PREDICTIONS_FILE, predictions, RUN_PREDICTIONS)
    validation = (rows["split"] == "validation").to_numpy()
    return Record(
        key=key,
        backbone=backbone,
        train_rows=len(session.side("train")),
        seconds=round(time.monotonic() - started, 1),
        validation=validation_score(rows[validation], probabilities[validation], job.question),
    )


def _digest(rows: pd.DataFrame) -> str:
    return hashlib.sha256(rows.to_csv(index=False).encode()).hexdigest()
