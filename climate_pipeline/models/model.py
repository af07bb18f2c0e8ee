"""A trained model as it is stored: safetensors plus JSON, and nothing that can run."""

import hashlib
import json
import os
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
import safetensors.numpy
from pydantic import BaseModel

from climate_pipeline.corpus.duplicates import opening
from climate_pipeline.errors import PipelineError
from climate_pipeline.models.calibration import Calibration
from climate_pipeline.questions import BUILT_IN, Question
from climate_pipeline.runtime.files import files_in, value_digest

Kind = Literal["encoder", "gat", "regression", "sims"]

SHIPPED_VARIABLE = "CLIMATE_PIPELINE_MODELS"
FORMAT = 2
MENTION_HEAD = "mention_head"
_SHIPPED_FOR = {"posts": "stance", "mentions": "stance", "replies": "agreement"}


class Description(BaseModel):
    """The content of model.json."""

    format: int = FORMAT
    kind: Kind
    questions: list[Question]
    """What it answers, in the order of its outputs."""
    backbone: str
    settings: dict[str, Any]
    """All that its kind needs to build the network and its inputs again."""
    query_hashtags: list[str] = []
    calibrations: dict[str, Calibration] = {}
    """By question."""

    def answering(self, question: Question) -> Question | None:
        """Its own question whose outputs answer `question`, label for label."""
        for own in self.questions:
            if (own.name, own.labels) == (question.name, question.labels):
                return own
        return next((own for own in self.questions if own.name == question.shipped_as), None)


@dataclass
class Model:
    description: Description
    weights: dict[str, np.ndarray]
    seen: np.ndarray
    """Short hashes of the openings of its training texts."""

    @cached_property
    def version(self) -> str:
        """Changes whenever the logits would."""
        weights = hashlib.sha256(safetensors.numpy.save(self.weights)).hexdigest()
        return value_digest([weights, self.description.backbone, self.description.settings])

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "model.json").write_text(self.description.model_dump_json(indent=2), "utf-8")
        (folder / "model.safetensors").write_bytes(safetensors.numpy.save(self.weights))
        (folder / "seen.safetensors").write_bytes(safetensors.numpy.save({"keys": self.seen}))

    def without_mentions(self) -> Model:
        """It gives the other answers faster, as these need the last state of one token only."""
        kept = [own for own in self.description.questions if own.about != "mentions"]
        weights = {name: value for name, value in self.weights.items() if MENTION_HEAD not in name}
        return Model(self.description.model_copy(update={"questions": kept}), weights, self.seen)

    def has_seen(self, rows: pd.DataFrame, question: Question) -> np.ndarray:
        """For each row, whether it was trained on a text of it, and so cannot be judged on it."""
        return np.asarray(np.isin(text_hashes(rows, question), self.seen).any(axis=1))


def load_model(folder: Path) -> Model:
    """Takes a model's folder, or a folder that holds exactly one."""
    found = sorted([*folder.glob("model.json"), *folder.glob("*/model.json")])
    if len(found) != 1:
        choices = f" Choose one of: {', '.join(str(file.parent) for file in found)}." * bool(found)
        raise PipelineError(f"{folder} is not the folder of a trained model.{choices}")
    folder = found[0].parent
    try:
        stored = json.loads(found[0].read_bytes())
        if stored["format"] > FORMAT:
            raise PipelineError(f"{folder} needs a newer climate-pipeline.")
        description = Description(**(_from_format_1(stored) if stored["format"] == 1 else stored))
        weights = safetensors.numpy.load_file(folder / "model.safetensors")
        seen = safetensors.numpy.load_file(folder / "seen.safetensors")["keys"]
    except (OSError, ValueError, KeyError, TypeError, safetensors.SafetensorError) as error:
        raise PipelineError(f"The model in {folder} is damaged: {error}") from error
    return Model(description, weights, seen)


def _from_format_1(stored: dict[str, Any]) -> dict[str, Any]:
    """It named one built-in task. The weights are laid out as they are now."""
    question = replace(BUILT_IN[stored["task"]], target=stored.get("target", ""))
    calibrations = {question.name: stored.get("calibration", {})}
    return stored | {"format": FORMAT, "questions": [question], "calibrations": calibrations}


def shipped_folder() -> Path:
    """The package's own, unless a user keeps to those of another release."""
    return Path(os.environ.get(SHIPPED_VARIABLE) or Path(__file__).parents[1] / "shipped")


def shipped_model(question: Question) -> Model:
    """The shipped model that reads what `question` is asked of."""
    return load_model(shipped_folder() / _SHIPPED_FOR[question.about])


def shipped_files(question: Question) -> list[Path]:
    return model_files(shipped_folder() / _SHIPPED_FOR[question.about])


def starting_folder(backbone: str, question: Question) -> Path | None:
    """The trained model that a `backbone` setting names, if it names one."""
    if backbone == "shipped":
        return shipped_folder() / _SHIPPED_FOR[question.about]
    return Path(backbone) if backbone and Path(backbone, "model.json").exists() else None


def starting_model(backbone: str, question: Question) -> Model | None:
    folder = starting_folder(backbone, question)
    return load_model(folder) if folder else None


def model_files(folder: Path) -> list[Path]:
    """Those that its predictions depend on."""
    return [file for file in files_in(folder) if file.suffix in (".json", ".safetensors")]


def text_hashes(rows: pd.DataFrame, question: Question) -> np.ndarray:
    """One hash for each text of each row."""
    texts = rows[question.text_columns].to_numpy()
    keys = (opening(text).encode() for text in texts.flat)
    digests = b"".join(hashlib.blake2b(key, digest_size=8).digest() for key in keys)
    return np.frombuffer(digests, "<u8").reshape(texts.shape)
