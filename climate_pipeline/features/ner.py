"""Named entities from spaCy, on a bounded sample: they only propose the entity list."""

import asyncio
import hashlib
import heapq
from collections import Counter
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import orjson
import pandas as pd

from climate_pipeline.corpus.text import topic_text
from climate_pipeline.errors import PipelineError
from climate_pipeline.features.mentions import MentionFinder
from climate_pipeline.runtime.context import Runtime
from climate_pipeline.runtime.downloads import download_folder
from climate_pipeline.runtime.files import replacing
from climate_pipeline.runtime.parquet import split
from climate_pipeline.runtime.progress import Progress, log
from climate_pipeline.settings import Ner

_NUMBERS_AND_DATES = {"CARDINAL", "DATE", "MONEY", "ORDINAL", "PERCENT", "QUANTITY", "TIME"}
_UNUSED_COMPONENTS = ["tagger", "parser", "senter", "attribute_ruler", "lemmatizer"]
_MOST_CHARACTERS = 5000
_LEAST_TAGGED = 0.1
_CHATTER = {
    "amp", "bs", "btw", "ht", "htt", "http", "idk", "imo", "lmao", "lol", "nah", "nope", "omg",
    "rip", "rt", "smh", "tbh", "ugh", "wtf", "yea", "yeah", "yep", "yup",
}  # fmt: skip
# PyPI does not carry spaCy's models, but conda-forge does.
_DEFAULT_MODEL = "en_core_web_sm"
_PACKAGE = "spacy-model-en_core_web_sm-3.8.0-pyhd8ed1ab_0"
_CHECKSUM = "27649bd0e680285e186c71d8e3e7ac393a6ead2b857b5fb45e391579280e4121"


def count_names(texts: Iterable[str], settings: Ner, runtime: Runtime) -> pd.DataFrame:
    version = _PACKAGE if settings.model == _DEFAULT_MODEL else settings.model
    runtime.models_used.add(version)

    def recognise(new: list[str]) -> list[bytes]:
        documents = _pipeline(settings.model).pipe(new, batch_size=128)
        return [orjson.dumps([(e.text, e.label_) for e in document.ents]) for document in documents]

    def with_entities(shard: pd.DataFrame) -> pd.DataFrame:
        texts = list(shard["text"])
        return shard.assign(found=runtime.per_text("named entities", version, texts, recognise))

    sample = [topic_text(text)[:_MOST_CHARACTERS] for text in _sample(texts, settings.sample_size)]
    shards, progress = split(pd.DataFrame({"text": sample})), Progress("NER, posts", len(sample))
    counts = Counter(
        (name, category)
        for shard in runtime.map_shards(with_entities, shards, progress, wants_gpu=False)
        for entities in shard["found"]
        for name, category in orjson.loads(entities)
        if category not in _NUMBERS_AND_DATES
    )
    words = _mere_words(counts, sample)
    counts = Counter({key: count for key, count in counts.items() if key[0].lower() not in words})
    rows = [(*key, count) for key, count in sorted(counts.items(), key=lambda c: (-c[1], c[0]))]
    return pd.DataFrame(rows, columns=["name", "category", "mentions"])


def _mere_words(counts: Counter[tuple[str, str]], texts: list[str]) -> set[str]:
    """NER takes an odd "LOT" or "Nah" for a name, and every "a lot" would then be a mention."""
    tagged, spellings = Counter[str](), dict[str, list[str]]()
    for (name, _), count in counts.most_common():
        if name.isalpha():
            tagged[name.lower()] += count
            spellings.setdefault(name.lower(), [name])
    finder = MentionFinder(spellings)
    written = Counter(word for text in texts for word, _, _ in finder.find(text))
    return {word for word in tagged if tagged[word] < _LEAST_TAGGED * written[word]} | _CHATTER


def _sample(texts: Iterable[str], size: int) -> list[str]:
    """The distinct texts with the lowest hashes: new posts then change the sample but little."""
    kept: dict[bytes, str] = {}
    for text in texts:
        kept[hashlib.blake2b(text.encode(), digest_size=8).digest()] = text
        if len(kept) > 10 * size:
            kept = dict(heapq.nsmallest(size, kept.items()))
    return [text for _, text in heapq.nsmallest(size, kept.items())]


@cache
def _pipeline(model: str) -> Any:
    import spacy

    try:
        source = default_model() if model == _DEFAULT_MODEL else model
        nlp = spacy.load(source, exclude=_UNUSED_COMPONENTS)
    except OSError as error:
        raise PipelineError(f"The spaCy model '{model}' is not installed.") from error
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
                raise PipelineError(f"Could not download {_DEFAULT_MODEL}: {error}") from error
            if digest.hex() != _CHECKSUM:
                raise PipelineError(f"{url} has the wrong checksum.")
    return next(folder.rglob("config.cfg")).parent
