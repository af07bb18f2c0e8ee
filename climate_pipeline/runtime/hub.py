"""Finds pretrained models on disk or on the Hugging Face hub, without loading them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from climate_pipeline.errors import PipelineError
from climate_pipeline.runtime.downloads import download_folder
from climate_pipeline.runtime.files import file_digest, replacing, value_digest
from climate_pipeline.runtime.progress import log

# No *.bin: those weights are pickles.
_FILES = ["*.json", "*.txt", "*.model", "*.codes", "*.safetensors"]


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


def _has_revision(name: str) -> bool:
    return "@" in name and not Path(name).is_dir()


def _weights(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.safetensors"))


def _from_folder(folder: Path, revision: str) -> Pretrained:
    if not _weights(folder):
        raise PipelineError(f"The model folder {folder} holds no safetensors weights.")
    digest = value_digest([file_digest(file) for file in _weights(folder)])
    if revision and revision != digest:
        raise PipelineError(f"The weights in {folder} have changed since they were built on.")
    return Pretrained(f"{folder}@{digest}", folder)


def _download(name: str, revision: str | None) -> Path:
    from huggingface_hub import snapshot_download

    log.info(f"Downloading {name}")
    try:
        folder = Path(snapshot_download(name, revision=revision, allow_patterns=_FILES))
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        raise PipelineError(f"The model '{name}' could not be downloaded: {cause}") from error
    if not _weights(folder):
        raise PipelineError(
            f"The model '{name}' has no safetensors weights; pickles are not loaded."
        )
    return folder
