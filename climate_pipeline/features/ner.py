"""Named entities from spaCy, on a bounded sample: they only propose the entity list."""

import hashlib
import heapq
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

import orjson
import pandas as pd

from climate_pipeline.features.known_names import CHATTER, GIVEN_NAMES
from climate_pipeline.features.mentions import EVERYDAY_WORD
from climate_pipeline.features.schemas import NAMED_ENTITIES
from climate_pipeline.features.spacy_model import load_model, model_version
from climate_pipeline.features.user_names import subject_text, user_names, voices
from climate_pipeline.features.variants import KNOWN, key_of, trimmed
from climate_pipeline.runtime.context import Runtime
from climate_pipeline.runtime.parquet import split
from climate_pipeline.runtime.progress import Progress
from climate_pipeline.settings import Ner

# A text and its author, if that is known.
Post = tuple[str, str | None]

_NUMBERS_AND_DATES = {"CARDINAL", "DATE", "MONEY", "ORDINAL", "PERCENT", "QUANTITY", "TIME"}
_MOST_CHARACTERS = 5000
# NER runs lists such as "Biden/Harris" together, and takes whole headlines for names.
_NO_NAME = re.compile(r"[/#|:;,!?…()\[\]*\"“”]| - |(?: \S+){6}")
# The share of a word's uses that NER must take for a name: any word's, and an everyday word's.
_LEAST_TAGGED, _LEAST_TAGGED_EVERYDAY = 0.1, 0.25


class _Uses:
    """How often each word is written, and how often in lower case without being a name."""

    def __init__(self, found: dict[str, list[tuple[str, str]]]) -> None:
        words = [word for text in found for word in re.findall(r"[^\W_]+", text)]
        self.all, self.plain = Counter(map(str.lower, words)), Counter(words)
        self.plain.subtract(name for entities in found.values() for name, _ in entities)

    def is_everyday(self, word: str) -> bool:
        return 2 * self.plain[word] > self.all[word] or bool(EVERYDAY_WORD.fullmatch(word))


def count_names(texts: Iterable[str], settings: Ner, runtime: Runtime) -> pd.DataFrame:
    return count_names_by_author(((text, None) for text in texts), settings, runtime)


def count_names_by_author(posts: Iterable[Post], settings: Ner, runtime: Runtime) -> pd.DataFrame:
    version = model_version(settings.model)
    runtime.models_used.add(version)

    def recognise(new: list[str]) -> list[bytes]:
        documents = load_model(settings.model).pipe(new, batch_size=128)
        return [orjson.dumps([(e.text, e.label_) for e in document.ents]) for document in documents]

    def with_entities(shard: pd.DataFrame) -> pd.DataFrame:
        texts = list(shard["text"])
        found = runtime.per_text("named entities", version, texts, recognise, uses_hardware=False)
        return shard.assign(found=found)

    authors = _sample(posts, settings.sample_size)
    shards = split(pd.DataFrame({"text": list(authors)}))
    progress = Progress("NER, posts", len(authors))
    found = {
        text: orjson.loads(entities)
        for shard in runtime.map_shards(with_entities, shards, progress, wants_gpu=False)
        for text, entities in zip(shard["text"], shard["found"], strict=True)
    }
    return name_table(found, authors)


def name_table(
    found: dict[str, list[tuple[str, str]]], authors: dict[str, str | None]
) -> pd.DataFrame:
    """Counts the names and categories that were `found` in each text, and leaves out junk."""
    uses = _Uses(found)
    counts, speakers = Counter[tuple[str, str]](), defaultdict(set)
    for entities, voice in zip(
        found.values(), voices(pd.Series(map(authors.get, found))), strict=True
    ):
        for written, category in entities:
            name = trimmed(written)
            first, _, rest = name.partition(" ")
            if category == "PERSON" and rest and uses.is_everyday(first.lower()):
                name = name if first.lower() in GIVEN_NAMES else rest
            if not (category in _NUMBERS_AND_DATES or _is_junk(name)):
                counts[name, category] += 1
                speakers[key_of(name)].add(voice)
    everyday, mere_words = _words_among(counts, uses)
    rows = [
        (name, category, count, len(speakers[key_of(name)]), name.lower() in everyday)
        for (name, category), count in sorted(counts.items(), key=lambda it: (-it[1], it[0]))
        if name.lower() not in mere_words and name not in everyday
    ]
    return pd.DataFrame(rows, columns=NAMED_ENTITIES.names)


def without_users(names: pd.DataFrame, posts: Path, secret: bytes) -> pd.DataFrame:
    """Known public bodies stay, though an account bears their name."""
    users = user_names({name for name in names["name"] if key_of(name) not in KNOWN}, posts, secret)
    return names.loc[~names["name"].isin(users)]


def _is_junk(name: str) -> bool:
    is_shouted = " " in name and name.isupper()
    return is_shouted or name.lower() in CHATTER or bool(_NO_NAME.search(name)) or not key_of(name)


def _words_among(counts: Counter[tuple[str, str]], uses: _Uses) -> tuple[set[str], set[str]]:
    """The names that are also everyday words, as "Shell" is, and those that are only words.

    NER takes an odd "LOT" or "Beef" for a name, and every "a lot" would then be a mention.
    """
    tagged = Counter[str]()
    for (name, _), count in counts.items():
        tagged[name.lower()] += count
    everyday = set(filter(uses.is_everyday, tagged))
    return everyday, {
        word
        for word, count in tagged.items()
        if count < uses.all[word] * (_LEAST_TAGGED_EVERYDAY if word in everyday else _LEAST_TAGGED)
        and key_of(word) not in KNOWN
    }


def _sample(posts: Iterable[Post], size: int) -> dict[str, str | None]:
    """The distinct texts with the lowest hashes: new posts then change the sample but little."""
    kept: dict[bytes, Post] = {}
    for post in posts:
        kept.setdefault(hashlib.blake2b(post[0].encode(), digest_size=8).digest(), post)
        if len(kept) > 10 * size:
            kept = dict(heapq.nsmallest(size, kept.items()))
    lowest = (post for _, post in heapq.nsmallest(size, kept.items()))
    return {subject_text(text)[:_MOST_CHARACTERS]: author for text, author in lowest}
