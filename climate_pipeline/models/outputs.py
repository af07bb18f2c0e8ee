"""Where each question's logits lie in a model's output for one pair of texts."""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np

from climate_pipeline.models.inputs import Span
from climate_pipeline.questions import Question


class Layout:
    """First come the questions about the whole pair, then each token's logits for mentions."""

    def __init__(self, questions: Sequence[Question]) -> None:
        self.places: dict[str, slice] = {}
        self.width = self.token_width = 0
        for question in questions:
            if question.about == "mentions":
                self.token_width = len(question.labels)
            else:
                self.places[question.name] = slice(self.width, self.width + len(question.labels))
                self.width += len(question.labels)

    def with_ends(self, output: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """Stored with each token's last character, an output serves any list of entities."""
        tokens = output[self.width :].reshape(-1, self.token_width)[: len(ends)]
        return np.concatenate([output[: self.width], np.column_stack([ends, tokens]).ravel()])

    def logits(self, stored: np.ndarray, question: Question, span: Span) -> np.ndarray:
        if question.name in self.places:
            return stored[self.places[question.name]]
        tokens = stored[self.width :].reshape(-1, 1 + self.token_width)
        mention = tokens[tokens_within(span, tokens[:, 0]), 1:]
        return mention.sum(axis=0) / len(mention)


def tokens_within(span: Span, ends: np.ndarray) -> slice:
    """The tokens that overlap these characters, or the last token if the text was cut before."""
    first, last = (bisect_left(ends, place, hi=len(ends) - 1) for place in (span[0] + 1, span[1]))
    return slice(first, last + 1)
