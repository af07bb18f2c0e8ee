"""Loads transformers and runs them in batches of similar length, which wastes little padding."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch

from climate_pipeline.errors import PipelineError
from climate_pipeline.runtime.batches import Halving, side_by_side
from climate_pipeline.runtime.device import Hardware
from climate_pipeline.runtime.hub import Pretrained
from climate_pipeline.runtime.memory import release_freed_memory, reuse_freed_memory

Inputs = dict[str, torch.Tensor]

# On a CPU, larger batches fall out of the cache and run slower.
_BATCH_TOKENS = {"cpu": 512, "cuda": 32768, "mps": 8192}


def quiet_transformers() -> Any:
    """The library, without its warnings and bars. The post model spares its seconds of import."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return transformers


def load_transformer(
    model: Pretrained, hardware: Hardware, kind: str = "AutoModel", **options: Any
) -> Any:
    network = getattr(quiet_transformers(), kind).from_pretrained(
        model.folder, dtype=hardware.dtype, use_safetensors=True, trust_remote_code=False, **options
    )
    return network.to(hardware.device).eval()


def load_classifier(model: Pretrained, hardware: Hardware, **options: Any) -> Any:
    return load_transformer(model, hardware, "AutoModelForSequenceClassification", **options)


def load_tokenizer(model: Pretrained) -> Any:
    """Its `model_max_length` is what the model can read, even if its own files leave that out."""
    transformers = quiet_transformers()
    config = transformers.AutoConfig.from_pretrained(model.folder, trust_remote_code=False)
    tokenizer = transformers.AutoTokenizer.from_pretrained(model.folder, trust_remote_code=False)
    if tokenizer.padding_side != "right" or tokenizer.pad_token_id is None:
        raise PipelineError(
            f"{model.name} cannot be used, because it does not pad texts at their end. "
            "Choose an encoder such as BERT, RoBERTa or DeBERTa."
        )
    if tokenizer.model_max_length > getattr(config, "max_position_embeddings", math.inf):
        # RoBERTa and its kin, such as BERTweet, keep two positions for padding.
        tokenizer.model_max_length = config.max_position_embeddings - 2
    return tokenizer


class Tokenized:
    """Texts, or pairs of texts, as tokens that are padded only when a batch is taken.

    With `offsets`, `ends[row][token]` is the character of the row's first text at which that token
    ends. It is 0 for a leading special token, and stops at the first text's last token.
    """

    def __init__(
        self, tokenizer: Any, *texts: Sequence[str], max_tokens: int, offsets: bool = False
    ) -> None:
        # The longer text of a pair is cut first, so neither can push the other out.
        tokens = tokenizer(
            *map(list, texts),
            truncation="longest_first",
            max_length=min(max_tokens, tokenizer.model_max_length),
        )
        if offsets and not tokens.encodings:
            raise PipelineError(
                f"The tokenizer of {tokenizer.name_or_path} cannot say where in a text each token "
                "lies. Choose a model that comes with a tokenizer.json."
            )
        self.columns = dict(tokens)
        self.ends = [_first_text_ends(row) for row in tokens.encodings] if offsets else []
        self.padding = {"input_ids": tokenizer.pad_token_id}
        self.lengths = np.array([len(ids) for ids in self.columns["input_ids"]])

    def batch(self, rows: np.ndarray, device: torch.device) -> Inputs:
        filled = np.arange(self.lengths[rows].max()) < self.lengths[rows, None]
        inputs = {}
        for name, column in self.columns.items():
            padded = np.full(filled.shape, self.padding.get(name, 0))
            padded[filled] = np.concatenate([column[row] for row in rows])
            inputs[name] = torch.from_numpy(padded).to(device)
        return inputs

    def infer(self, forward: Callable[[Inputs], torch.Tensor], device: torch.device) -> list[Any]:
        """`forward`'s result for each row, as fp32 arrays in the rows' own order."""
        results: list[Any] = [None] * len(self.lengths)

        @torch.inference_mode()
        def fill(parts: list[np.ndarray]) -> None:
            for rows in parts:
                outputs = forward(self.batch(rows, device)).float().cpu().numpy()
                for row, output in zip(rows, outputs, strict=True):
                    results[row] = output
            release_freed_memory()

        reuse_freed_memory()
        batches = list(self._batches(_BATCH_TOKENS[device.type]))
        side_by_side(partial(Halving().run, fill), batches, device)
        return results

    def _batches(self, tokens: int) -> Iterator[np.ndarray]:
        longest_first = np.argsort(-self.lengths, kind="stable")
        while len(longest_first):
            size = max(1, tokens // self.lengths[longest_first[0]])
            rows, longest_first = np.split(longest_first, [size])
            yield rows


def _first_text_ends(encoding: Any) -> np.ndarray:
    first = [token for token, text in enumerate(encoding.sequence_ids) if text == 0]
    return np.array([end for _, end in encoding.offsets[: max(first, default=0) + 1]])
