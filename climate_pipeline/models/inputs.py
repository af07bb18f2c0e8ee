"""The two texts that a model reads for a row. None holds the community or the author."""

import re
from collections.abc import Sequence
from functools import cache

import pandas as pd

from climate_pipeline.corpus.text import model_input, own_words, without_hashtags
from climate_pipeline.questions import CLIMATE_CHANGE, Question

Pair = tuple[str, str]
Span = tuple[int, int]

# An encoder reads about 1,000 characters, so a later mention is read in a passage of its own.
_FIRST_PASSAGE, _PASSAGE_STEP, _LEAD_IN = 900, 500, 200


def text_pairs(rows: pd.DataFrame, question: Question, hashtags: Sequence[str] = ()) -> list[Pair]:
    """Parent and reply, or a post's own words and a target.

    Questions without a target read the post beside climate change, and so share one pass.
    """
    columns = (rows[name].tolist() for name in question.text_columns)
    first, *others = ([without_hashtags(text, hashtags) for text in texts] for texts in columns)
    if others:
        # What a reply quotes shows which point it answers, so quotations stay.
        return list(zip(map(model_input, first), map(model_input, others[0]), strict=True))
    targets = rows["target"].tolist() if question.target else [CLIMATE_CHANGE] * len(rows)
    return list(zip(map(own_words, first), map(cache(model_input), targets), strict=True))


def passages(
    rows: pd.DataFrame, question: Question, hashtags: Sequence[str] = ()
) -> tuple[list[Pair], list[Span]]:
    """Each row's pair, and the characters of its first text that the question is about.

    A mention's `target` is the entity as written. Without a `start`, its first mention is meant.
    """
    pairs = text_pairs(rows, question, hashtags)
    if question.about != "mentions":
        return pairs, [(0, 0)] * len(pairs)
    starts = rows.get("start", [None] * len(rows))
    cut, spans = [], []
    for (text, second), name, known in zip(pairs, rows["target"], starts, strict=True):
        start = _first_mention(name, text) if known is None else known
        skipped = 0 if start < _FIRST_PASSAGE else start - _LEAD_IN
        skipped -= skipped % _PASSAGE_STEP
        cut.append((text[skipped:], second))
        spans.append((start - skipped, start - skipped + len(name)))
    return cut, spans


def _first_mention(name: str, text: str) -> int:
    found = re.search(rf"(?<![^\W_]|@){re.escape(name)}(?![^\W_])", text)
    return found.start() if found else 0
