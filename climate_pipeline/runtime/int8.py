"""Runs a transformer's layers in 8-bit integers, with torch's oneDNN kernels.

A few of a layer's inputs are far larger than the rest. A scale that reached them would leave the
rest too few steps, and one taken from the batch would make a post's label depend on its neighbours.
So each layer has a fixed scale, and whatever lies beyond it is multiplied in fp32.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from climate_pipeline.runtime.device import Hardware
from climate_pipeline.runtime.hub import Pretrained
from climate_pipeline.runtime.transformer import Tokenized

CHECKED_BACKBONES = (
    "cross-encoder/nli-deberta-v3-small",
    "cross-encoder/nli-MiniLM2-L6-H768",
    "sentence-transformers/paraphrase-MiniLM-L6-v2",
)
"""Those whose validation scores are known to hold in int8. benchmarks/precision.py checks that."""

# Weights get only 7 bits, because AVX2 adds products in pairs that 8 bits would overflow.
_LARGEST_INPUT, _LARGEST_WEIGHT = 255, 64
# How far the channels of the inputs are evened out, and not those of the weights (SmoothQuant).
_SMOOTHING = 0.3
# The share of the sample's inputs that lie beyond each end of the scale.
_BEYOND = 0.0015
# These show how large each layer's inputs usually are.
_SAMPLE = (
    "Scientists say 2016 was the hottest year ever, and we're doing nothing!! #climate @user",
    "lol no. It snowed here in April, so where's your warming? Follow the money (and the taxes).",
)


class Int8Linear(nn.Module):
    def __init__(self, layer: nn.Linear, sample: Tensor) -> None:
        super().__init__()
        centre = sample.mean(dim=0)
        step, usual = _scale(sample - centre, layer.weight)
        self.factor, self.shift = 1 / step, usual - centre / step
        per_step = layer.weight * step
        self.exact = per_step.T.contiguous()
        self.scales = per_step.abs().amax(dim=1).clamp_min(1e-12) / _LARGEST_WEIGHT
        whole = per_step.div_(self.scales[:, None]).round_()
        self.packed = torch.ops.onednn.qlinear_prepack(whole.to(torch.int8), None)
        # This cancels the weights' rounding for an input at the centre.
        self.bias = layer(centre) - usual * whole.sum(dim=1) * self.scales
        self.zeros = torch.zeros(len(whole), dtype=torch.long)

    def forward(self, inputs: Tensor) -> Tensor:
        steps = torch.addcmul(self.shift, inputs.flatten(0, -2), self.factor)
        within = steps.clamp(0, _LARGEST_INPUT)
        # NumPy searches and narrows several times as fast as torch.
        places = np.flatnonzero(steps.numpy() != within.numpy())
        beyond = torch.from_numpy(steps.numpy().take(places) - within.numpy().take(places))
        whole = torch.from_numpy(within.round_().numpy().astype(np.uint8))
        product = torch.ops.onednn.qlinear_pointwise(
            whole, 1.0, 0, self.packed, self.scales, self.zeros, self.bias, 1.0, 0, torch.float32,
            "none", [], "",
        )  # fmt: skip
        rows, channels = torch.from_numpy(np.stack(np.divmod(places, steps.size(1))))
        starts = torch.searchsorted(rows, torch.arange(len(steps)))
        product += functional.embedding_bag(
            channels, self.exact, starts, mode="sum", per_sample_weights=beyond
        )
        return product.unflatten(0, inputs.shape[:-1])


def _scale(centred: Tensor, weight: Tensor) -> tuple[Tensor, float]:
    """The size of one step in each channel, and the step at which the centre lies."""
    spread = centred.std(dim=0)
    spread = spread.clamp_min(spread.median()).clamp_min(1e-6)
    unit = spread**_SMOOTHING / weight.abs().amax(dim=0).clamp_min(1e-6) ** (1 - _SMOOTHING)
    low, high = np.quantile(centred / unit, [_BEYOND, 1 - _BEYOND]).tolist()
    step = max(high - low, 1e-6) / _LARGEST_INPUT
    return step * unit, round(-low / step)


def quantize_if_safe(network: Any, tokenizer: Any, model: Pretrained, hardware: Hardware) -> None:
    if hardware.allows_int8 and model.name.partition("@")[0] in CHECKED_BACKBONES:
        quantize(network, tokenizer)


@torch.no_grad()
def quantize(network: Any, tokenizer: Any) -> None:
    """Replaces layers that every token passes through. The network can no longer be trained."""
    body, seen = network.base_model, {}
    names = {layer: name for name, layer in body.named_modules() if isinstance(layer, nn.Linear)}

    def remember(layer: nn.Linear, inputs: tuple[Tensor, ...]) -> None:
        if inputs[0].dim() == 3:
            seen[layer] = inputs[0][0]

    hooks = [layer.register_forward_pre_hook(remember) for layer in names]
    sample = Tokenized(tokenizer, _SAMPLE[:1], _SAMPLE[1:], max_tokens=256)
    body(**sample.batch(np.arange(1), torch.device("cpu")))
    for hook in hooks:
        hook.remove()
    for layer, tokens in seen.items():
        body.set_submodule(names[layer], Int8Linear(layer, tokens))
