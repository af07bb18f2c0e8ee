"""Sentiment of the characters around each mention of an entity."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from climate_pipeline.corpus.text import topic_text
from climate_pipeline.errors import PipelineError
from climate_pipeline.features.mentions import MentionFinder
from climate_pipeline.runtime.context import Runtime
from climate_pipeline.runtime.parquet import query
from climate_pipeline.settings import Sentiment

_PAIRS = """
WITH means AS (
    SELECT uid, entity, round(avg(sentiment), 6) AS sentiment
    FROM read_parquet($mentions) GROUP BY ALL
),
parents AS (
    SELECT pair.uid, entity, sentiment
    FROM read_parquet($replies) pair JOIN means ON means.uid = parent_uid
),
children AS (
    SELECT pair.uid, entity, sentiment
    FROM read_parquet($replies) pair JOIN means ON means.uid = reply_uid
)
SELECT uid, entity, coalesce(parents.sentiment, 0) AS parent_sentiment,
    coalesce(children.sentiment, 0) AS reply_sentiment
FROM parents FULL JOIN children USING (uid, entity) ORDER BY uid, entity
"""


class SnippetScorer:
    def __init__(
        self, aliases: Mapping[str, Iterable[str]], settings: Sentiment, runtime: Runtime
    ) -> None:
        self.finder, self.window, self.runtime = MentionFinder(aliases), settings.window, runtime
        self.model = runtime.pretrained(settings.snippet_model)

    def mentions(self, uids: Iterable[object], texts: Iterable[str]) -> pd.DataFrame:
        rows = [
            (uid, entity, start, text[max(0, start - self.window) : end + self.window])
            for uid, text in zip(uids, map(topic_text, texts), strict=True)
            for entity, start, end in self.finder.find(text)
        ]
        mentions = pd.DataFrame(rows, columns=["uid", "entity", "start", "snippet"])
        snippets = list(mentions["snippet"])
        scores = self.runtime.vectors(
            "snippet sentiment", self.model.name, snippets, lambda new: self._score(new)
        )
        sentiment = scores.ravel().astype(float)
        label = np.take(["negative", "neutral", "positive"], sentiment.round().astype(int) + 1)
        return mentions.assign(sentiment=sentiment, label=label)

    def per_text(self, texts: list[str]) -> np.ndarray:
        """The mean over a text's mentions; neutral, 0, where it has none."""
        means = self.mentions(range(len(texts)), texts).groupby("uid")["sentiment"].mean()
        return means.reindex(range(len(texts)), fill_value=0).to_numpy("f4")

    @cached_property
    def _score(self) -> Callable[[list[str]], np.ndarray]:
        from climate_pipeline.runtime.transformer import Tokenized, load_classifier, load_tokenizer

        hardware, tokenizer = self.runtime.hardware, load_tokenizer(self.model)
        network = load_classifier(self.model, hardware)
        names = [network.config.id2label[label].lower() for label in range(network.num_labels)]
        if not {"positive", "negative"} <= set(names):
            raise PipelineError(f"{self.model.name} has no labels named positive and negative.")
        signs = np.array([[(name == "positive") - (name == "negative")] for name in names])

        def score(snippets: list[str]) -> np.ndarray:
            probabilities = Tokenized(tokenizer, snippets, max_tokens=512).infer(
                lambda inputs: network(**inputs).logits.float().softmax(-1), hardware.device
            )
            return np.stack(probabilities) @ signs

        return score


def sentiment_by_pair(mentions: Path, replies: Path) -> Iterator[pa.RecordBatch]:
    return query(_PAIRS, mentions=mentions, replies=replies)
