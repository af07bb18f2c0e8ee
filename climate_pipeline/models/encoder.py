"""The encoder: a pretrained transformer with a LoRA adapter, reading two texts at once."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch

from climate_pipeline.models.model import Model
from climate_pipeline.runtime.context import Runtime
from climate_pipeline.runtime.transformer import Inputs, Tokenized, load_classifier, load_tokenizer

MAX_TOKENS = 256
LORA_SCALE = 2
LORA_DOWN, LORA_UP = ".lora_A.default.weight", ".lora_B.default.weight"
_NLI_ORDER = ("entailment", "neutral", "contradiction")


class Encoder:
    def __init__(self, backbone: str, runtime: Runtime) -> None:
        self.pretrained, self.hardware = runtime.pretrained(backbone), runtime.hardware
        self.tokenizer = load_tokenizer(self.pretrained)
        self.network: Any = load_classifier(
            self.pretrained, self.hardware, num_labels=3, ignore_mismatched_sizes=True
        )
        # An NLI head already tells yes from neither from no, so it is kept, in that order.
        names = {name.lower(): int(number) for number, name in self.network.config.id2label.items()}
        self.order = (
            [names[name] for name in _NLI_ORDER] if set(names) == set(_NLI_ORDER) else [0, 1, 2]
        )

    def tokenize(self, pairs: Sequence[tuple[str, str]]) -> Tokenized:
        return Tokenized(self.tokenizer, *zip(*pairs, strict=True), max_tokens=MAX_TOKENS)

    def forward(self, inputs: Inputs) -> torch.Tensor:
        return self.network(**inputs).logits[:, self.order].float()

    def infer(
        self, pairs: Sequence[tuple[str, str]], forward: Callable[[Inputs], torch.Tensor]
    ) -> np.ndarray:
        return np.stack(self.tokenize(pairs).infer(forward, self.hardware.device))


def load(model: Model, runtime: Runtime) -> Callable[[Sequence[tuple[str, str]]], np.ndarray]:
    encoder = _merged(model, runtime)
    return lambda pairs: encoder.infer(pairs, encoder.forward)


def representations(model: Model, pairs: Sequence[tuple[str, str]], runtime: Runtime) -> np.ndarray:
    """The last state of each pair's first token, which is what the head reads."""
    encoder = _merged(model, runtime)

    def first_state(inputs: Inputs) -> torch.Tensor:
        return encoder.network.base_model(**inputs).last_hidden_state[:, 0]

    return runtime.vectors(
        "pair vectors", model.version, pairs, lambda new: encoder.infer(new, first_state)
    )


def _merged(model: Model, runtime: Runtime) -> Encoder:
    """Merges the adapter into the backbone, after which it costs no time."""
    encoder = Encoder(model.description.backbone, runtime)
    device = encoder.hardware.device
    weights = {
        name: torch.tensor(value, device=device).float() for name, value in model.weights.items()
    }
    for name, parameter in encoder.network.named_parameters():
        layer = name.removesuffix(".weight")
        if name in weights:
            parameter.data.copy_(weights[name])
        elif layer + LORA_DOWN in weights:
            change = LORA_SCALE * weights[layer + LORA_UP] @ weights[layer + LORA_DOWN]
            parameter.data.copy_(parameter.data.float() + change)
    return encoder
