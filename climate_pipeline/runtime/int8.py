"""Runs a transformer's layers in 8-bit integers, with torch's oneDNN kernels.

torch's own dynamic quantization takes one scale for a whole batch. That changes one stance label
in nine, and makes a post's label depend on its neighbours. Here each token has its own scale.
"""

from collections import defaultdict
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from climate_pipeline.runtime.device import Hardware
from climate_pipeline.runtime.hub import Pretrained
from climate_pipeline.runtime.transformer import Tokenized

CHECKED_BACKBONES = ("cross-encoder/nli-deberta-v3-small",)
"""Those whose validation scores are known to hold in int8. benchmarks/precision.py checks that."""

# Weights get only 7 bits, because AVX2 adds products in pairs that 8 bits would overflow.
_INPUT_STEPS, _LARGEST_WEIGHT = 255, 64
# How much of a channel's size moves from the inputs to the weights (SmoothQuant's alpha).
_SMOOTHING = 0.4
_LEAST_SPREAD = 1.0
# These show which channels run large. No value is ever clipped to what they show.
_SAMPLE = (
    "Scientists say 2016 was the hottest year ever, and we're doing nothing!! #climate @user",
    "lol no. It snowed here in April, so where's your warming? Follow the money (and the taxes).",
)


class Int8Linear(nn.Module):
    def __init__(self, layer: nn.Linear, sample: Tensor) -> None:
        """Evens out the channels of `sample`, or its few large ones would use up all the steps."""
        super().__init__()
        weight, centre = layer.weight.data, sample.mean(dim=0)
        spread = (sample - centre).abs().amax(dim=0).clamp_min(_LEAST_SPREAD)
        largest = weight.abs().amax(dim=0).clamp_min(1e-6)
        self.factor = largest ** (1 - _SMOOTHING) / spread**_SMOOTHING
        self.shift = -centre * self.factor
        self.bias = layer(centre)
        weight = weight / self.factor
        self.scales = weight.abs().amax(dim=1).clamp_min(1e-9) / _LARGEST_WEIGHT
        whole = weight.div_(self.scales[:, None]).round_()
        self.sums = whole.sum(dim=1) * self.scales
        self.zeros = torch.zeros(len(whole), dtype=torch.long)
        self.packed = torch.ops.onednn.qlinear_prepack(whole.to(torch.int8), None)

    def forward(self, inputs: Tensor) -> Tensor:
        inputs = torch.addcmul(self.shift, inputs, self.factor)
        low = inputs.amin(dim=-1, keepdim=True)
        step = (inputs.amax(dim=-1, keepdim=True) - low).clamp_min_(1e-9) / _INPUT_STEPS
        whole = inputs.sub_(low).div_(step).round_().to(torch.uint8)
        product = torch.ops.onednn.qlinear_pointwise(
            whole, 1.0, 0, self.packed, self.scales, self.zeros, None, 1.0, 0, torch.float32,
            "none", [], "",
        )  # fmt: skip
        return product.mul_(step).addcmul_(low, self.sums).add_(self.bias)


def quantize_if_safe(network: Any, tokenizer: Any, model: Pretrained, hardware: Hardware) -> None:
    if hardware.allows_int8 and model.name.partition("@")[0] in CHECKED_BACKBONES:
        quantize(network, tokenizer)


@torch.no_grad()
def quantize(network: Any, tokenizer: Any) -> None:
    """Replaces layers that every token passes through. The network can no longer be trained."""
    body, seen = network.base_model, defaultdict(list)
    names = {
        layer: name
        for name, layer in body.named_modules()
        # The layers that narrow would cause two thirds of the rounding error, so they stay fp32.
        if isinstance(layer, nn.Linear) and layer.in_features <= layer.out_features
    }

    def remember(layer: nn.Linear, inputs: tuple[Tensor, ...]) -> None:
        seen[layer].append(inputs[0].flatten(0, -2))

    hooks = [layer.register_forward_pre_hook(remember) for layer in names]
    sample = Tokenized(tokenizer, _SAMPLE[:1], _SAMPLE[1:], max_tokens=256)
    body(**sample.batch(np.arange(1), torch.device("cpu")))
    for hook in hooks:
        hook.remove()
    for layer, inputs in seen.items():
        body.set_submodule(names[layer], Int8Linear(layer, torch.cat(inputs)))
