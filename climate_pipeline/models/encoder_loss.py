"""The encoder's loss on a batch: the cross-entropy of every answer that its passes have."""

from collections.abc import Sequence

import numpy as np
import torch

from climate_pipeline.models.outputs import Layout, tokens_within
from climate_pipeline.models.passes import Pass

# A post has several mentions, which would otherwise outweigh the questions about all of it.
_MENTION_WEIGHT = 0.5


def batch_loss(
    outputs: torch.Tensor, passes: Sequence[Pass], ends: Sequence[np.ndarray], layout: Layout
) -> torch.Tensor:
    """All answers are taken at once, since a GPU would wait for Python between single ones."""
    aims, mentions = np.zeros((len(passes), layout.width)), []
    for row, each in enumerate(passes):
        for answer in each.answers:
            if place := layout.places.get(answer.question.name):
                aims[row, place] += answer.probabilities
            elif answer.span[0] < ends[row][-1]:
                mentions.append((row, tokens_within(answer.span, ends[row]), answer.probabilities))
    logits = [outputs[:, place] for place in layout.places.values()]
    loss = _cross_entropy(torch.cat([each.log_softmax(1) for each in logits], dim=1), aims)
    if mentions:
        tokens = outputs[:, layout.width :].unflatten(1, (-1, layout.token_width))
        loss = loss + _MENTION_WEIGHT * _mention_loss(tokens, mentions)
    return loss / len(passes)


def _mention_loss(
    tokens: torch.Tensor, mentions: list[tuple[int, slice, np.ndarray]]
) -> torch.Tensor:
    """A mention's logits are the mean of its tokens'."""
    shares = np.zeros((len(mentions), *tokens.shape[:2]), "f4")
    for share, (row, within, _) in zip(shares, mentions, strict=True):
        share[row, within] = 1 / (within.stop - within.start)
    logits = torch.from_numpy(shares).to(tokens).flatten(1) @ tokens.flatten(0, 1)
    return _cross_entropy(logits.log_softmax(1), np.array([aim for *_, aim in mentions]))


def _cross_entropy(log_probabilities: torch.Tensor, aims: np.ndarray) -> torch.Tensor:
    return -(torch.from_numpy(aims).to(log_probabilities) * log_probabilities).sum()
