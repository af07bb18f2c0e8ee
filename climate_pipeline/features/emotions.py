"""Affect words, and the presence and intensity of eight emotions, from the NRC lexicon."""

import io
import re
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from itertools import chain

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from climate_pipeline.corpus.text import model_input
from climate_pipeline.errors import PipelineError
from climate_pipeline.runtime.downloads import download_folder
from climate_pipeline.schemas import EMOTIONS

INTENSITIES = [f"{emotion}_intensity" for emotion in EMOTIONS]
# TweetTokenizer takes quadratic time on a run without spaces, and gives up on a long one.
_UNBROKEN_RUN = re.compile(r"\S{1,200}")
_RUNS_REMEMBERED = 200_000
_WORD = re.compile(r"\w+(?:['’-]\w+)*")


class EmotionLabeller:
    def __init__(self, lexicon: pd.DataFrame, preprocessing: str) -> None:
        table = lexicon.pivot(index="word", columns="emotion", values="intensity")[list(EMOTIONS)]
        self.rows = {word: row for row, word in enumerate(table.index)}
        # Some words carry an emotion at intensity 0, so presence is kept apart.
        self.values = np.hstack([table.notna(), table.fillna(0)]).astype(float)
        self.preprocessing = preprocessing

    def label(self, texts: Iterable[str]) -> pd.DataFrame:
        return self.label_words(map(word_splitter(self.preprocessing), texts))

    def label_words(self, posts: Iterable[list[str]]) -> pd.DataFrame:
        found = [[word for word in words if word in self.rows] for words in posts]
        rows = [self.rows[word] for words in found for word in words]
        starts, shape = np.cumsum([0, *map(len, found)]), (len(found), len(self.rows))
        sums = csr_array((np.ones(len(rows)), rows, starts), shape) @ self.values
        presence, intensity = np.vsplit(sums.T, 2)
        columns = dict(zip([*EMOTIONS, *INTENSITIES], [*(presence > 0), *intensity], strict=True))
        counts = list(map(Counter, found))
        return pd.DataFrame(columns).assign(
            affect_words=pd.Series([list(count) for count in counts], dtype=object),
            affect_counts=pd.Series([list(count.values()) for count in counts], dtype=object),
        )


def word_count(text: str) -> int:
    return len(_WORD.findall(text))


@cache
def word_splitter(preprocessing: str) -> Callable[[str], list[str]]:
    from nltk.tokenize import TweetTokenizer

    # It is slow, and the same runs between spaces come again and again.
    tokenize = lru_cache(_RUNS_REMEMBERED)(TweetTokenizer().tokenize)

    def words(text: str) -> list[str]:
        runs = _UNBROKEN_RUN.findall(model_input(text).lower())
        return list(chain.from_iterable(map(tokenize, runs)))

    if preprocessing == "words":
        return words
    from spacy.lang.en.stop_words import STOP_WORDS

    root = _root_finder()
    return lambda text: [
        root(word) for word in words(re.sub(r"[^\w\s']", " ", model_input(text)))
        if word not in STOP_WORDS
    ]  # fmt: skip


def _root_finder() -> Callable[[str], str]:
    """The paper's chain: WordNet's lemma, then Porter's stem."""
    import nltk

    nltk.data.path.append(folder := str(download_folder() / "nltk"))
    lemmatizer, stemmer = nltk.WordNetLemmatizer(), nltk.PorterStemmer()
    try:
        lemmatizer.lemmatize("seas")
    except LookupError:
        try:
            nltk.download(
                "wordnet", folder, quiet=True, raise_on_error=True, print_error_to=io.StringIO()
            )
        except (OSError, ValueError) as error:
            raise PipelineError(
                "Could not download WordNet, which the paper's preprocessing needs. Set NLTK_DATA "
                f"to a folder that holds corpora/wordnet.zip. NLTK says: {error}"
            ) from error
    return cache(lambda word: stemmer.stem(lemmatizer.lemmatize(word)))
