"""Draws the texts that a language model reads."""

import heapq
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

from climate_pipeline.features.user_names import user_names
from climate_pipeline.models.labelling import is_asked
from climate_pipeline.models.llm.prompt import as_message, texts_to_send
from climate_pipeline.questions import Question
from climate_pipeline.runtime.files import value_digest
from climate_pipeline.schemas import OWN_CORPUS

_WORD = re.compile(r"(?<![\w#@])\w[\w-]*\w")
# An account may be called `Science`, but then the word is no mention of it.
_NO_PLAIN_WORD = re.compile(r"[\d_]|[a-z]-?[A-Z]")


def text_keys(rows: pd.DataFrame, question: Question, hashtags: Sequence[str]) -> pd.Series:
    """The same for rows that a language model would read as the same."""
    return pd.Series(map(value_digest, texts_to_send(rows, question, hashtags)), rows.index, str)


def draw(
    shards: Iterable[pd.DataFrame],
    question: Question,
    size: int,
    earlier: Iterable[str],
    *,
    languages: Sequence[str],
    hashtags: Sequence[str],
    seed: int,
) -> pd.DataFrame:
    """A random sample of the distinct texts that the question applies to.

    Those with an `earlier` key stay in it, or a growing study would send more than `size` in all.
    """
    earlier, seen, drawn = set(earlier), set[str](), list[tuple[bool, str, str, str, list[str]]]()
    for shard in shards:
        is_due = (shard["corpus"] == OWN_CORPUS) & shard.get("applies", True)
        rows = shard[is_due & is_asked(shard, question, languages)]
        for uid, texts in zip(rows["uid"], texts_to_send(rows, question, hashtags), strict=True):
            if (key := value_digest(texts)) not in seen:
                seen.add(key)
                drawn.append((key not in earlier, value_digest([seed, key]), key, uid, texts))
        drawn = heapq.nsmallest(size, drawn)
    sample = pd.DataFrame(drawn, columns=["is_new", "place", "key", "uid", "texts"])
    return sample.sort_values("place", ignore_index=True).assign(drawn_from=len(seen))


def messages(texts: pd.Series, question: Question, posts: Path, secret: bytes) -> list[str]:
    """Also masks the user names that stand without @ or u/."""
    words = {word for row in texts for text in row for word in _WORD.findall(text)}
    names = user_names(filter(_NO_PLAIN_WORD.search, words), posts, secret)

    def masked(text: str) -> str:
        return _WORD.sub(lambda word: "@user" if word[0] in names else word[0], text)

    return [as_message(list(map(masked, row)), question) for row in texts]


def is_complete(sample: pd.DataFrame) -> bool:
    """Whether it holds every text that the question applies to, so that no student is needed."""
    return bool((sample["drawn_from"] == len(sample)).all())
