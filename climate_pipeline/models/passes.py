"""An encoder's training rows, gathered so that each pair of texts is read once for all of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from climate_pipeline.models.inputs import Pair, Span, passages
from climate_pipeline.models.model import text_hashes
from climate_pipeline.questions import Question
from climate_pipeline.settings import Encoder


class Labelled(NamedTuple):
    question: Question
    rows: pd.DataFrame
    aims: np.ndarray
    """For each row, the probabilities to aim at."""


@dataclass
class Answer:
    question: Question
    span: Span
    probabilities: np.ndarray


@dataclass
class Pass:
    pair: Pair
    corpus: str
    community: str
    hashes: np.ndarray
    answers: list[Answer] = field(default_factory=list)

    @property
    def has_mentions(self) -> bool:
        return any(answer.question.about == "mentions" for answer in self.answers)


def gather_passes(labelled: Sequence[Labelled], hashtags: Sequence[str]) -> list[Pass]:
    """A pass belongs to the corpus of its first row."""
    passes: dict[Pair, Pass] = {}
    for question, rows, aims in labelled:
        pairs, spans = passages(rows, question, hashtags)
        sources = zip(rows["corpus"], rows["community"], text_hashes(rows, question), strict=True)
        for pair, span, aim, source in zip(pairs, spans, aims, sources, strict=True):
            passes.setdefault(pair, Pass(pair, *source)).answers.append(Answer(question, span, aim))
    return list(passes.values())


def draw_epochs(
    passes: list[Pass], settings: Encoder, seen: np.ndarray, seed: int
) -> list[np.ndarray]:
    """The numbers of each epoch's passes.

    Each epoch takes the next rows of a corpus that is too large to take whole. Those that the
    starting model has not `seen` come first.
    """
    places = [(f"{each.corpus}/{each.community}", each.corpus) for each in passes]
    sources = pd.Series([part if part in settings.rows_of else whole for part, whole in places])
    is_known = np.asarray(np.isin([each.hashes for each in passes], seen).any(axis=1))
    random, drawn = np.random.default_rng(seed), []
    for source, numbers in sources.groupby(sources).indices.items():
        order = random.permutation(numbers)
        order = order[np.argsort(is_known[order], kind="stable")]
        size = settings.rows_of.get(source, min(len(order), settings.rows_per_corpus))
        drawn.append(np.resize(order, (settings.epochs, size)))
    return list(np.hstack(drawn))


def similar_lengths(
    rows: np.ndarray, lengths: np.ndarray, size: int, random: np.random.Generator
) -> list[np.ndarray]:
    """Shuffled batches whose rows are about equally long, so that little is padding."""
    rows, batches, sorted_together = random.permutation(rows), [], 40 * size
    for start in range(0, len(rows), sorted_together):
        pool = rows[start : start + sorted_together]
        batches += np.split(pool[np.argsort(lengths[pool])], range(size, len(pool), size))
    return [batches[number] for number in random.permutation(len(batches))]
