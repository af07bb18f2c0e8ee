"""Checksum-verified downloads, cached for all of a user's studies."""

import hashlib
import os
import shutil
from pathlib import Path

from climate_pipeline.errors import PipelineError
from climate_pipeline.runtime.files import file_digest, replacing
from climate_pipeline.runtime.progress import log


def download_folder() -> Path:
    import pooch

    return Path(os.environ.get("CLIMATE_PIPELINE_CACHE") or pooch.os_cache("climate-pipeline"))


def fetch(name: str, checksum: str, url: str) -> Path:
    """The file `name`, from the cache, or else from the mirror if one is set, or from `url`."""
    import pooch

    path = download_folder() / "corpora" / name
    if path.exists() and _checksum(path, like=checksum) == checksum:
        return path
    mirror = os.environ.get("CLIMATE_PIPELINE_MIRROR")
    source = f"{mirror.rstrip('/')}/{name}" if mirror else url
    log.info(f"Fetching {name}")
    with replacing(path) as draft:
        try:
            if source.startswith(("http://", "https://")):
                pooch.HTTPDownloader(timeout=60)(source, str(draft), None)
            else:
                shutil.copyfile(source.removeprefix("file://"), draft)
        except OSError as error:
            raise PipelineError(
                f"Could not fetch {source} ({error.strerror or type(error).__name__}). Check the "
                f"connection, or set CLIMATE_PIPELINE_MIRROR to a folder or URL that holds {name}."
            ) from error
        verify(draft, checksum, source)
    return path


def verify(path: Path, checksum: str, source: str) -> None:
    if (found := _checksum(path, like=checksum)) != checksum:
        raise PipelineError(f"{source} has the wrong checksum: {found}, not {checksum}.")


def _checksum(path: Path, like: str) -> str:
    if like.startswith("git-blob:"):
        content = path.read_bytes()
        return "git-blob:" + hashlib.sha1(b"blob %d\0%b" % (len(content), content)).hexdigest()
    return "sha256:" + file_digest(path)
