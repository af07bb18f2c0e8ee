"""Finds who answers a question outside a run: in a model's folder, or as a study chose."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import pandas as pd

from climate_pipeline.errors import PipelineError, suggestion
from climate_pipeline.evaluation.choice import LLM, REGRESSION, SHIPPED, STUDENT
from climate_pipeline.models.labelling import ModelLabeller
from climate_pipeline.models.model import Model, load_model, shipped_model
from climate_pipeline.models.predictor import Predictor
from climate_pipeline.questions import BUILT_IN, Question
from climate_pipeline.runtime.context import Runtime
from climate_pipeline.runtime.files import files_in
from climate_pipeline.schemas import OWN_CORPUS
from climate_pipeline.settings import Settings
from climate_pipeline.settings.study_file import read_settings

_STUDY_FILE = "study.toml"


def corpus_model(folder: Path, corpus: str) -> Model:
    """The papers' assets hold one model for each corpus, and the others one for all."""
    return load_model(folder / corpus if (folder / corpus).exists() else folder)


def is_outdated(folder: Path | None, question: Question) -> bool:
    """Whether the folder holds a model that was trained for other labels or another target."""
    if not (folder and (folder / "model.json").exists()):
        return False
    own = load_model(folder).description.answering(question)
    return not own or (own.labels, own.target) != (question.labels, question.target)


def files_behind(folder: Path) -> list[Path]:
    """Those that decide what a model's folder, or a study's, answers."""
    if not (folder / _STUDY_FILE).is_file():
        return files_in(folder)
    return [folder / _STUDY_FILE, *sorted(folder.glob("output/*_predictions.parquet"))]


@dataclass
class StoredModels:
    folder: Path | None
    """A study's or a model's. Without one, the shipped models answer."""
    runtime: Runtime
    _predictors: dict[str, Predictor] = field(default_factory=dict)

    def labeller(self, task: str) -> ModelLabeller:
        if self._settings:
            if not (question := self._settings.asked.get(task)):
                hint = suggestion(task, self._settings.asked)
                raise PipelineError(f"The study in {self.folder} has no question '{task}'. {hint}")
        elif self._model:
            own = {q.name: q for q in self._model.description.questions if q.about != "mentions"}
            if not (question := own.get(task)):
                raise PipelineError(
                    f"The model in {self.folder} labels {', '.join(own)}, not {task}."
                )
        elif not (question := BUILT_IN.get(task)):
            raise PipelineError(
                f"There is no task '{task}'. {suggestion(task, BUILT_IN)} "
                "A study's own question needs --model with the study's folder."
            )
        return self._labeller(question)

    def _labeller(self, question: Question) -> ModelLabeller:
        known = self._settings.asked if self._settings else BUILT_IN
        if unknown := question.only.keys() - known.keys():
            raise PipelineError(
                f"{question.name} depends on the study's question {min(unknown)}. "
                "Give --model the study's folder."
            )
        model = self._answering(question).without_mentions()
        # Questions that one model answers share a predictor, and so one pass over the texts.
        hashtags = self._settings.query_hashtags if self._settings else []
        predictor = Predictor(model, self.runtime, hashtags)
        predictor = self._predictors.setdefault(model.version, predictor)
        conditions = [self._labeller(known[name]) for name in question.only]
        return ModelLabeller(predictor, question, conditions)

    def _answering(self, question: Question) -> Model:
        if self.folder and self._settings:
            return _chosen(self.folder, question)
        is_own = self._model and self._model.description.answering(question)
        return self._model if self._model and is_own else shipped_model(question)

    @cached_property
    def _settings(self) -> Settings | None:
        file = self.folder and self.folder / _STUDY_FILE
        return read_settings(file) if file and file.is_file() else None

    @cached_property
    def _model(self) -> Model | None:
        return load_model(self.folder.resolve()) if self.folder else None


def _chosen(study: Path, question: Question) -> Model:
    """The model that labelled the study's own posts. Nothing is ever sent to a language model."""
    name, predictions = question.name, study / "output" / f"{question.name}_predictions.parquet"
    if question.answers:
        raise PipelineError(
            f"The study takes {name} from the column '{question.answers}', so it has no model "
            "that could label other posts."
        )
    used = set()
    if predictions.exists():
        rows = pd.read_parquet(
            predictions, columns=["model"], filters=[("corpus", "==", OWN_CORPUS)]
        )
        used = set(rows["model"].dropna())
    fallback = SHIPPED if question.shipped_as else f"{name}{STUDENT * (LLM in used)}{REGRESSION}"
    if (chosen := min(used - {LLM}, default=fallback)) == SHIPPED:
        return shipped_model(question)
    folder = study / "output" / "models" / chosen
    if not any(folder.rglob("model.json")):
        raise PipelineError(
            f"The study has no model for {name} yet. Add training labels or an [llm], and run it."
        )
    if is_outdated(folder, question):
        raise PipelineError(f"{name} has changed since its model was trained. Run the study again.")
    return corpus_model(folder, OWN_CORPUS)
