"""Spares a transformer the work that its result does not depend on. The results are the same."""

import copy
from functools import partial
from typing import Any

from torch import Tensor, nn

# Architectures whose classifier reads the first token alone, and in each layer the first part
# that no longer mixes tokens.
_AFTER_ATTENTION = {
    "bert": "attention.output",
    "deberta-v2": "attention.output",
    "distilbert": "sa_layer_norm",
    "roberta": "attention.output",
    "xlm-roberta": "attention.output",
}


def finish_first_token_only(classifier: Any) -> None:
    """Saves three quarters of the last layer."""
    if part := _AFTER_ATTENTION.get(classifier.config.model_type):
        *_, last = (layer for name, layer in classifier.named_modules() if name.endswith(part))
        last.register_forward_pre_hook(lambda _, states: tuple(each[:, :1] for each in states))


def trim_relative_positions(model: nn.Module) -> None:
    """DeBERTa scores each token against all 512 relative positions, and keeps those that occur."""
    layers: list[Any] = [layer for layer in model.modules() if hasattr(layer, "pos_ebd_size")]
    for layer in layers:
        layer.disentangled_attention_bias = partial(_bias_within_reach, layer)


def _bias_within_reach(
    layer: Any, query: Tensor, key: Tensor, distances: Tensor, positions: Tensor, scale: int
) -> Tensor:
    middle = len(positions) // 2
    # A copy, since other threads run the same layer on batches of other lengths.
    trimmed = copy.copy(layer)
    reach = trimmed.pos_ebd_size = min(key.size(1), middle)
    positions = positions[middle - reach : middle + reach]
    return type(layer).disentangled_attention_bias(trimmed, query, key, distances, positions, scale)
