"""The DeBERTa-v3 classifier (He et al. 2021) in plain torch, on which the shipped post model runs.

It takes the weights of transformers' class and gives its results. It starts seconds sooner, and
computes neither relative positions that a text does not have nor states that nobody reads.
"""

import json
import math
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

import safetensors.torch
import tokenizers
import torch
from torch import Tensor, nn
from torch.nn import functional

_V3_CLASSIFIER = {
    "architectures": ["DebertaV2ForSequenceClassification"],
    "hidden_act": "gelu",
    "pooler_hidden_act": "gelu",
    "max_relative_positions": -1,
    "norm_rel_ebd": "layer_norm",
    "pos_att_type": ["p2c", "c2p"],
    "position_biased_input": False,
    "relative_attention": True,
    "share_att_key": True,
    "type_vocab_size": 0,
}


def load_deberta(folder: Path) -> tuple[Classifier, Tokenizer] | None:
    """None for a model of any other kind, or in other files."""
    files = [folder / name for name in ("config.json", "model.safetensors", "tokenizer.json")]
    if not all(file.exists() for file in files):
        return None
    config = json.loads(files[0].read_bytes())
    if any(config.get(key) != kind for key, kind in _V3_CLASSIFIER.items()):
        return None
    config["id2label"] = {int(number): name for number, name in config.get("id2label", {}).items()}
    with torch.device("meta"):
        network = Classifier(SimpleNamespace(**config))
    weights = safetensors.torch.load_file(files[1])
    # Older checkpoints also hold the numbers from 0 to 511.
    weights.pop("deberta.embeddings.position_ids", None)
    if _shapes(weights) != _shapes(network.state_dict()):
        return None
    network.load_state_dict(weights, assign=True)
    return network.eval(), Tokenizer(files[2], network.config)


def _shapes(weights: dict[str, Tensor]) -> dict[str, torch.Size]:
    return {name: weight.shape for name, weight in weights.items()}


class Tokenizer:
    """Reads pairs of texts with a tokenizer.json, and is called as transformers' tokenizers are."""

    def __init__(self, file: Path, config: Any) -> None:
        self.saved = tokenizers.Tokenizer.from_file(str(file))
        self.saved.no_padding()
        self.pad_token_id, self.model_max_length = 0, config.max_position_embeddings

    def __call__(self, *texts: list[str], truncation: str, max_length: int) -> _Tokens:
        self.saved.enable_truncation(max_length, strategy=truncation)
        return _Tokens(self.saved.encode_batch(list(zip(*texts, strict=True))))


class _Tokens(dict[str, list[list[int]]]):
    def __init__(self, encodings: list[Any]) -> None:
        self.encodings = encodings
        self["input_ids"] = [row.ids for row in encodings]
        self["attention_mask"] = [row.attention_mask for row in encodings]


class _Distances(NamedTuple):
    """All that two tokens of a batch can have, from the most negative on."""

    buckets: Tensor
    vectors: Tensor


class Classifier(nn.Module):
    base_model_prefix = "deberta"

    def __init__(self, config: Any) -> None:
        super().__init__()
        self.config, self.deberta = config, _Body(config)
        self.pooler = nn.ModuleDict({"dense": nn.Linear(config.hidden_size, config.hidden_size)})
        self.classifier = nn.Linear(config.hidden_size, len(config.id2label))

    @property
    def base_model(self) -> _Body:
        return self.deberta

    @torch.no_grad()
    def freeze(self) -> None:
        """Projects all distances once and for all. The network can no longer be trained."""
        encoder = self.deberta.encoder
        distances = encoder.LayerNorm(encoder.rel_embeddings.weight)
        for layer in encoder.layer:
            attention = layer.attention["self"]
            attention.frozen = attention.key_proj(distances), attention.query_proj(distances)

    def forward(self, output_hidden_states: bool = False, **inputs: Tensor) -> SimpleNamespace:
        states = self.deberta(all_tokens=output_hidden_states, **inputs).last_hidden_state
        logits = self.classifier(functional.gelu(self.pooler["dense"](states[:, 0])))
        return SimpleNamespace(logits=logits, hidden_states=[states])


class _Body(nn.Module):
    def __init__(self, config: Any) -> None:
        super().__init__()
        self.config = config
        self.embeddings: Any = nn.ModuleDict(
            {"word_embeddings": _table(config.vocab_size, config), "LayerNorm": _norm(config)}
        )
        self.encoder: Any = nn.ModuleDict(
            {
                "layer": nn.ModuleList(_Layer(config) for _ in range(config.num_hidden_layers)),
                "rel_embeddings": _table(2 * config.position_buckets, config),
                "LayerNorm": _norm(config),
            }
        )

    def forward(
        self, input_ids: Tensor, attention_mask: Tensor, all_tokens: bool = True
    ) -> SimpleNamespace:
        """Unless `all_tokens`, the last layer gives only the state of the first token."""
        states = self.embeddings.LayerNorm(self.embeddings.word_embeddings(input_ids))
        length = input_ids.size(1)
        buckets = self._buckets(torch.arange(1 - length, length, device=input_ids.device))
        distances = _Distances(
            buckets, self.encoder.LayerNorm(self.encoder.rel_embeddings(buckets))
        )
        is_padding = (attention_mask == 0)[:, None, None, :]
        for layer in self.encoder.layer:
            wanted = length if all_tokens or layer is not self.encoder.layer[-1] else 1
            states = layer(states, distances, is_padding, wanted)
        return SimpleNamespace(last_hidden_state=states)

    def _buckets(self, distances: Tensor) -> Tensor:
        """Short distances have an embedding each. Longer ones share them, on a log scale."""
        count, size = self.config.position_buckets, distances.abs()
        exact = count // 2
        widest = math.log((self.config.max_position_embeddings - 1) / exact)
        shared = ((size.clamp_min(exact) / exact).log() / widest * (exact - 1)).ceil() + exact
        buckets = torch.where(size <= exact, size, shared.long()) * distances.sign()
        return (buckets + count).clamp(0, 2 * count - 1)


class _Layer(nn.Module):
    def __init__(self, config: Any) -> None:
        super().__init__()
        narrow, wide = config.hidden_size, config.intermediate_size
        self.attention = nn.ModuleDict(
            {"self": _Attention(config), "output": _Residual(narrow, config)}
        )
        self.intermediate = nn.ModuleDict({"dense": nn.Linear(narrow, wide)})
        self.output = _Residual(wide, config)

    def forward(
        self, states: Tensor, distances: _Distances, is_padding: Tensor, wanted: int
    ) -> Tensor:
        context = self.attention["self"](states, distances, is_padding, wanted)
        states = self.attention["output"](context, states[:, :wanted])
        return self.output(functional.gelu(self.intermediate["dense"](states)), states)


class _Attention(nn.Module):
    """A score has three terms: word to word, word to distance, and distance to word."""

    def __init__(self, config: Any) -> None:
        super().__init__()
        self.heads, width = config.num_attention_heads, config.hidden_size
        self.query_proj, self.key_proj, self.value_proj = (
            nn.Linear(width, width) for _ in range(3)
        )
        self.frozen: tuple[Tensor, Tensor] | None = None

    def forward(
        self, states: Tensor, distances: _Distances, is_padding: Tensor, wanted: int
    ) -> Tensor:
        rows, length, _ = states.shape
        query = self._by_head(self.query_proj(states[:, :wanted]))
        key, value = self._by_head(self.key_proj(states)), self._by_head(self.value_proj(states))
        places = torch.arange(length, device=states.device)
        between = (places[:wanted, None] - places + length - 1).expand(rows, self.heads, -1, -1)
        as_keys, as_queries = self._projected(distances, length - 1 + wanted)
        to_distance = self._scores(query, as_keys).gather(-1, between)
        to_word = self._scores(key, as_queries).mT.gather(-2, between)
        scale = (3 * query.size(-1)) ** -0.5
        bias = ((to_distance + to_word) * scale).masked_fill_(is_padding, -math.inf)
        context = functional.scaled_dot_product_attention(query, key, value, bias, scale=scale)
        return context.transpose(1, 2).flatten(2)

    def _projected(self, distances: _Distances, count: int) -> list[Tensor]:
        if self.frozen:
            return [table[distances.buckets[:count]] for table in self.frozen]
        return [layer(distances.vectors[:count]) for layer in (self.key_proj, self.query_proj)]

    def _by_head(self, vectors: Tensor) -> Tensor:
        return vectors.unflatten(-1, (self.heads, -1)).transpose(-3, -2)

    def _scores(self, words: Tensor, distances: Tensor) -> Tensor:
        return torch.einsum("rhwc,hdc->rhwd", words, self._by_head(distances))


class _Residual(nn.Module):
    def __init__(self, inputs: int, config: Any) -> None:
        super().__init__()
        self.dense, self.LayerNorm = nn.Linear(inputs, config.hidden_size), _norm(config)

    def forward(self, inputs: Tensor, states: Tensor) -> Tensor:
        return self.LayerNorm(self.dense(inputs) + states)


def _norm(config: Any) -> nn.LayerNorm:
    return nn.LayerNorm(config.hidden_size, config.layer_norm_eps)


def _table(rows: int, config: Any) -> nn.Embedding:
    # Drawing random weights, even on the meta device, would import seconds of torch's compiler.
    return nn.Embedding.from_pretrained(torch.empty(rows, config.hidden_size))
