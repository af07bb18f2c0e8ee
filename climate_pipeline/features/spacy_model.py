"""Loads a spaCy model: the installed one, or else a download of the default."""

import asyncio
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from climate_pipeline.errors import PipelineError
from climate_pipeline.runtime.downloads import download_folder
from climate_pipeline.runtime.files import file_digest, files_in, replacing, value_digest
from climate_pipeline.runtime.progress import log

_UNUSED_COMPONENTS = ["tagger", "parser", "senter", "attribute_ruler", "lemmatizer"]
# PyPI does not carry spaCy's models, but conda-forge does.
_DEFAULT_MODEL = "en_core_web_sm"
_PACKAGE = "spacy-model-en_core_web_sm-3.8.0-pyhd8ed1ab_0"
_CHECKSUM = "27649bd0e680285e186c71d8e3e7ac393a6ead2b857b5fb45e391579280e4121"


def model_version(model: str) -> str:
    """Names what `load_model` loads, without importing spaCy."""
    if (folder := Path(model)).is_dir():
        return f"{folder.name}@{value_digest([file_digest(file) for file in files_in(folder)])}"
    try:
        return f"{model}-{metadata.version(model)}"
    except metadata.PackageNotFoundError:
        return _PACKAGE if model == _DEFAULT_MODEL else model


@cache
def load_model(model: str) -> Any:
    import spacy

    source = default_model() if model_version(model) == _PACKAGE else model
    try:
        nlp = spacy.load(source, exclude=_UNUSED_COMPONENTS)
    except OSError as error:
        raise PipelineError(
            f"The spaCy model '{model}' is not installed. Try: python -m spacy download {model}"
        ) from error
    if "tok2vec" in nlp.pipe_names and not nlp.get_pipe("tok2vec").listening_components:
        nlp.remove_pipe("tok2vec")
    return nlp


def default_model() -> Path:
    folder = download_folder() / _PACKAGE
    if not folder.exists():
        from rattler import Channel, Client
        from rattler.package_streaming import download_and_extract

        log.info(f"Downloading {_DEFAULT_MODEL}")
        url = f"{Channel('conda-forge').base_url}noarch/{_PACKAGE}.conda"
        with replacing(folder) as draft:
            try:
                digest, _ = asyncio.run(download_and_extract(Client(), url, draft))
            except Exception as error:
                raise PipelineError(
                    f"Could not download {_DEFAULT_MODEL} from {url} ({error}). If that site is "
                    f"blocked, install the model with 'python -m spacy download {_DEFAULT_MODEL}', "
                    "or copy it from another machine and set ner.model to its folder."
                ) from error
            if digest.hex() != _CHECKSUM:
                raise PipelineError(f"{url} has the wrong checksum.")
    return next(folder.rglob("config.cfg")).parent
