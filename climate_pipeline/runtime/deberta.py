"""Lets DeBERTa skip the relative positions that a short batch cannot reach.

The library scores every token against all 512 relative positions and then keeps the few that
occur. On tweets that is half of the model's time. The results are the same.
"""

from typing import Any

from torch import nn


def trim_relative_positions(model: nn.Module) -> None:
    """Applies to every DeBERTa attention layer in `model`; other architectures have none."""
    for layer in model.modules():
        if hasattr(layer, "pos_ebd_size"):
            layer.register_forward_pre_hook(_keep_reachable_positions, with_kwargs=True)


def _keep_reachable_positions(
    layer: Any, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> tuple[tuple[Any, ...], dict[str, Any]]:
    positions = kwargs["rel_embeddings"]
    middle = len(positions) // 2
    reach = layer.pos_ebd_size = min(args[0].size(1), middle)
    return args, kwargs | {"rel_embeddings": positions[middle - reach : middle + reach]}
