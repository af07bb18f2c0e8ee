"""The author's attitude to each entity, from the same pass that gives a post's stance."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from climate_pipeline.corpus.text import USER_NAME, own_words
from climate_pipeline.features.mentions import MentionFinder
from climate_pipeline.models.model import shipped_model
from climate_pipeline.models.predictor import Predictor
from climate_pipeline.questions import SENTIMENT
from climate_pipeline.runtime.context import Runtime


class MentionLabeller:
    def __init__(self, aliases: Mapping[str, Iterable[str]], window: int, runtime: Runtime) -> None:
        self.finder, self.window = MentionFinder(aliases), window
        self.predictor = Predictor(shipped_model(SENTIMENT), runtime)

    def mentions(self, uids: Iterable[object], texts: Iterable[str]) -> pd.DataFrame:
        found = []
        for uid, text in zip(uids, texts, strict=True):
            # A user name is never an entity. Blanks keep the other words in their places.
            words = USER_NAME.sub(lambda name: " " * len(name[0]), own_words(text))
            for entity, start, end in self.finder.find(words):
                snippet = " ".join(words[max(0, start - self.window) : end + self.window].split())
                found.append((uid, entity, start, snippet, text, words[start:end]))
        rows = pd.DataFrame(found, columns=["uid", "entity", "start", "snippet", "text", "target"])
        probabilities = self.predictor.probabilities(rows, SENTIMENT)
        share = dict(zip(SENTIMENT.labels, probabilities.T, strict=True))
        return rows.drop(columns=["text", "target"]).assign(
            sentiment=(share["positive"] - share["negative"]).round(6),
            label=np.take(SENTIMENT.labels, probabilities.argmax(axis=1)),
        )
