"""Finds pretrained models on disk or on the Hugging Face hub, without loading them."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from climate_pipeline.errors import PipelineError
from climate_pipeline.runtime.downloads import download_folder
from climate_pipeline.runtime.files import file_digest, files_in, replacing, value_digest
from climate_pipeline.runtime.progress import log

# No *.bin: those weights are pickles.
_FILES = ["*.json", "*.txt", "*.model", "*.codes", "*.safetensors"]
_LONGEST_WAIT_SECONDS = 86_400


@dataclass(frozen=True)
class Pretrained:
    name: str
    """name@revision, which finds the same weights again."""
    folder: Path

    def __reduce__(self) -> tuple[Any, ...]:
        # Sent to another node of a cluster, it finds the same weights there.
        return fetch_pretrained, (self.name,)


def fetch_pretrained(name: str) -> Pretrained:
    """`name` is a folder or a hub name, either with an optional @revision."""
    source, _, revision = name.rpartition("@") if _has_revision(name) else (name, "", "")
    if Path(source).is_dir():
        return _from_folder(Path(source).resolve(), revision)
    # Asking the hub once keeps a study on one revision and lets it run offline.
    note = download_folder() / "models" / f"{value_digest(name)}.path"
    if not (note.exists() and _weights(folder := Path(note.read_text("utf-8")))):
        folder = _download(source, revision or None)
        for known_as in (name, f"{source}@{folder.name}"):
            with replacing(note.with_stem(value_digest(known_as))) as draft:
                draft.write_text(str(folder), "utf-8")
    return Pretrained(f"{source}@{folder.name}", folder)


def local_model_files(settings: Any) -> list[Path]:
    """The files of each model that these settings, however nested, give as a folder."""
    if isinstance(settings, dict):
        return local_model_files(list(settings.values()))
    if isinstance(settings, list):
        return [file for value in settings for file in local_model_files(value)]
    # Unlike Path, os.path takes any text, however long.
    if isinstance(settings, str) and settings and os.path.isdir(settings):  # noqa: PTH112
        folder = Path(settings).resolve()
        return _model_files(folder) if _weights(folder) else []
    return []


def _has_revision(name: str) -> bool:
    return "@" in name and not Path(name).is_dir()


def _weights(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.safetensors"))


def _model_files(folder: Path) -> list[Path]:
    """What a download would hold: the weights, the configuration and the tokenizer."""
    return [
        file
        for file in files_in(folder)
        if any(map(file.match, _FILES)) and not file.relative_to(folder).parts[0].startswith(".")
    ]


def _from_folder(folder: Path, revision: str) -> Pretrained:
    if not _weights(folder):
        raise PipelineError(f"The model folder {folder} holds no safetensors weights.")
    digests = {file: file_digest(file) for file in _model_files(folder)}
    digest = value_digest(list(digests.values()))
    # Models stored in format 1 name the folder that they were built on by its weights alone.
    of_weights = value_digest([digests.get(file) or file_digest(file) for file in _weights(folder)])
    if revision not in ("", digest, of_weights):
        raise PipelineError(f"The files in {folder} have changed since a model was built on them.")
    return Pretrained(f"{folder}@{digest}", folder)


def _download(name: str, revision: str | None) -> Path:
    from huggingface_hub import constants, snapshot_download

    # The hub's client crashes on a timeout of weeks or more, which some set to mean "never".
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, _LONGEST_WAIT_SECONDS)
    log.info(f"Downloading {name}")
    try:
        folder = Path(snapshot_download(name, revision=revision, allow_patterns=_FILES))
    except Exception as error:
        raise PipelineError(f"The model '{name}' could not be downloaded. {_why(error)}") from error
    if not _weights(folder):
        raise PipelineError(
            f"The model '{name}' has no safetensors weights; pickles are not loaded."
        )
    return folder


def _why(error: Exception) -> str:
    """The hub answers 401 both to a typo and to a gated model, so its status says too little."""
    from huggingface_hub import errors

    match error:
        case errors.GatedRepoError():
            return "It is gated: accept its terms on huggingface.co, then set HF_TOKEN."
        case errors.RepositoryNotFoundError():
            return "No public model has that name. Check its spelling, or set HF_TOKEN."
        case errors.RevisionNotFoundError():
            return "It has no such revision."
        case errors.HFValidationError():
            return "That is neither a folder on this machine nor a name such as OWNER/MODEL."
    return " ".join(str(error).split())
