"""A trained model as it is stored: safetensors plus JSON, and nothing that can run."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
import safetensors.numpy
from pydantic import BaseModel, ValidationError

from climate_pipeline.corpus.duplicates import duplicate_key
from climate_pipeline.errors import PipelineError
from climate_pipeline.models.calibration import Calibration
from climate_pipeline.runtime.files import value_digest
from climate_pipeline.schemas import TEXT_COLUMNS, Task

Kind = Literal["encoder", "gat", "sims"]

SHIPPED = Path(__file__).parents[1] / "shipped"
FORMAT = 1


class Description(BaseModel):
    """The content of model.json."""

    format: int = FORMAT
    kind: Kind
    task: Task
    backbone: str
    settings: dict[str, Any]
    """All that its kind needs to build the network and its inputs again."""
    target: str = ""
    """The stance target that it judges unless it is given another."""
    query_hashtags: list[str] = []
    calibration: Calibration = Calibration()


@dataclass
class Model:
    description: Description
    weights: dict[str, np.ndarray]
    seen: np.ndarray
    """Short hashes of the duplicate keys of its training texts."""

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


def load_model(folder: Path) -> Model:
    """Takes a model's folder, or a folder that holds exactly one."""
    found = sorted([*folder.glob("model.json"), *folder.glob("*/model.json")])
    if len(found) != 1:
        choices = f" Choose one of: {', '.join(str(file.parent) for file in found)}." * bool(found)
        raise PipelineError(f"{folder} is not the folder of a trained model.{choices}")
    folder = found[0].parent
    try:
        description = Description.model_validate_json(found[0].read_bytes())
        if description.format != FORMAT:
            raise PipelineError(f"{folder} needs a newer climate-pipeline.")
        weights = safetensors.numpy.load_file(folder / "model.safetensors")
        seen = safetensors.numpy.load_file(folder / "seen.safetensors")["keys"]
    except (OSError, ValidationError, safetensors.SafetensorError) as error:
        raise PipelineError(f"The model in {folder} is damaged: {error}") from error
    return Model(description, weights, seen)


def shipped_model(task: Task) -> Model:
    return load_model(SHIPPED / task)


def text_hashes(rows: pd.DataFrame, task: Task) -> np.ndarray:
    """One hash for each text of each row."""
    texts = rows[TEXT_COLUMNS[task]].to_numpy()
    keys = (duplicate_key(text).encode() for text in texts.flat)
    digests = b"".join(hashlib.blake2b(key, digest_size=8).digest() for key in keys)
    return np.frombuffer(digests, "<u8").reshape(texts.shape)


def unseen(rows: pd.DataFrame, model: Model) -> pd.DataFrame:
    """The rows on which `model` can be judged fairly."""
    return rows[~np.isin(text_hashes(rows, model.description.task), model.seen).any(axis=1)]
