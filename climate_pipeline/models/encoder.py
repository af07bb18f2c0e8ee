"""The encoder: a pretrained transformer with a LoRA adapter, reading two texts at once.

One pass answers all of a model's questions. Its output for a pair is flat: the logits of the
questions about the whole pair, then for each token its logits as part of a mention.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import nn

from climate_pipeline.models.inputs import Pair
from climate_pipeline.models.model import MENTION_HEAD, Model
from climate_pipeline.models.outputs import Layout
from climate_pipeline.runtime.context import Runtime
from climate_pipeline.runtime.deberta import Classifier, load_deberta
from climate_pipeline.runtime.device import Hardware
from climate_pipeline.runtime.hub import Pretrained
from climate_pipeline.runtime.int8 import quantize_if_safe
from climate_pipeline.runtime.transformer import Inputs, Tokenized, load_classifier, load_tokenizer

MAX_TOKENS = 256
LORA_SCALE = 2
LORA_DOWN, LORA_UP = ".lora_A.default.weight", ".lora_B.default.weight"
_NLI_ORDER = ("entailment", "neutral", "contradiction")

_last_loaded: dict[tuple[str, str, Hardware], Encoder] = {}


class Encoder:
    def __init__(self, backbone: str, layout: Layout, runtime: Runtime) -> None:
        self.pretrained, self.hardware = runtime.pretrained(backbone), runtime.hardware
        self.network, self.tokenizer = _backbone(self.pretrained, self.hardware)
        self.layout = layout
        *_, (self.head_name, head) = linear_layers(self.network).items()
        self.network.set_submodule(self.head_name, _resized(head, layout.width))
        if layout.token_width:
            width = self.network.config.hidden_size
            self.network.add_module(MENTION_HEAD, _zeroed(width, layout.token_width, head.weight))

    def tokenize(self, pairs: Sequence[Pair], max_tokens: int = MAX_TOKENS) -> Tokenized:
        texts = zip(*pairs, strict=True)
        with_ends = bool(self.layout.token_width)
        return Tokenized(self.tokenizer, *texts, max_tokens=max_tokens, offsets=with_ends)

    def forward(self, inputs: Inputs, mentions: bool = True) -> torch.Tensor:
        """Without `mentions`, the output ends after the questions about the whole pair."""
        mentions &= bool(self.layout.token_width)
        result = self.network(**inputs, output_hidden_states=mentions)
        parts = [result.logits[:, self.order(self.layout)]]
        if mentions:
            parts.append(
                self.network.get_submodule(MENTION_HEAD)(result.hidden_states[-1]).flatten(1)
            )
        return torch.cat(parts, dim=1).float()

    def outputs(self, pairs: Sequence[Pair]) -> list[np.ndarray]:
        tokens = self.tokenize(pairs)
        outputs = tokens.infer(self.forward, self.hardware.device)
        if not self.layout.token_width:
            return outputs
        return list(map(self.layout.with_ends, outputs, tokens.ends, strict=True))

    def order(self, layout: Layout) -> list[int]:
        """An NLI head already tells yes from neither from no, so it is read in that order."""
        names = {name.lower(): int(number) for number, name in self.network.config.id2label.items()}
        order = list(range(layout.width))
        if set(names) == set(_NLI_ORDER) and len(order) >= len(names):
            order[: len(names)] = [names[name] for name in _NLI_ORDER]
        return order


def _backbone(model: Pretrained, hardware: Hardware) -> tuple[Any, Any]:
    """Its network and its tokenizer."""
    labels = len(_NLI_ORDER)
    if deberta := load_deberta(model.folder):
        network, tokenizer = deberta
        if len(network.config.id2label) == labels:
            return network.to(hardware.device, hardware.dtype), tokenizer
    tokenizer = load_tokenizer(model)
    network = load_classifier(model, hardware, num_labels=labels, ignore_mismatched_sizes=True)
    return network, tokenizer


def linear_layers(network: nn.Module) -> dict[str, nn.Linear]:
    return {name: part for name, part in network.named_modules() if isinstance(part, nn.Linear)}


def _zeroed(inputs: int, outputs: int, like: torch.Tensor) -> nn.Linear:
    layer = nn.Linear(inputs, outputs).to(like)
    for parameter in layer.parameters():
        nn.init.zeros_(parameter)
    return layer


def _resized(head: nn.Linear, outputs: int) -> nn.Linear:
    resized = _zeroed(head.in_features, outputs, head.weight)
    for new, old in zip(resized.parameters(), head.parameters(), strict=False):
        new.data[: len(old)] = old.data[:outputs]
    return resized


def load(model: Model, runtime: Runtime) -> Callable[[Sequence[Pair]], list[np.ndarray]]:
    return _loaded(model, runtime).outputs


def representations(model: Model, pairs: Sequence[Pair], runtime: Runtime) -> np.ndarray:
    """The last state of each pair's first token, which is what the head reads."""
    encoder = _loaded(model, runtime)

    def first_state(inputs: Inputs) -> torch.Tensor:
        return encoder.network.base_model(**inputs).last_hidden_state[:, 0]

    def vectors(new: list[Pair]) -> np.ndarray:
        return np.stack(encoder.tokenize(new).infer(first_state, encoder.hardware.device))

    return runtime.vectors("pair vectors", model.version, pairs, vectors)


def _loaded(model: Model, runtime: Runtime) -> Encoder:
    """The last one is kept, as the next stage often asks another question of the same model."""
    key = model.version, runtime.pretrained(model.description.backbone).name, runtime.hardware
    if key not in _last_loaded:
        _last_loaded.clear()
        _last_loaded[key] = _merged(model, runtime)
    return _last_loaded[key]


def _merged(model: Model, runtime: Runtime) -> Encoder:
    """Merges the adapter into the backbone, after which it costs no time."""
    encoder = Encoder(model.description.backbone, Layout(model.description.questions), runtime)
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
    if isinstance(encoder.network, Classifier):
        encoder.network.freeze()
    quantize_if_safe(encoder.network, encoder.tokenizer, encoder.pretrained, encoder.hardware)
    return encoder
