"""Sentence-BERT embeddings."""

from collections.abc import Callable, Iterable
from functools import cached_property

import numpy as np

from climate_pipeline.corpus.text import model_input
from climate_pipeline.runtime.context import Runtime


class SentenceEmbedder:
    def __init__(self, model: str, runtime: Runtime) -> None:
        self.model, self.runtime = runtime.pretrained(model), runtime

    def embed(self, texts: Iterable[str]) -> np.ndarray:
        inputs = list(map(model_input, texts))
        return self.runtime.vectors(
            "sentence embeddings", self.model.name, inputs, lambda new: self._encode(new)
        )

    @cached_property
    def _encode(self) -> Callable[[list[str]], np.ndarray]:
        from sentence_transformers import SentenceTransformer

        from climate_pipeline.runtime.int8 import quantize_if_safe
        from climate_pipeline.runtime.transformer import Tokenized, quiet_transformers

        quiet_transformers()
        hardware = self.runtime.hardware
        network = SentenceTransformer(
            str(self.model.folder),
            device=str(hardware.device),
            model_kwargs={"dtype": hardware.dtype, "use_safetensors": True},
        ).eval()
        quantize_if_safe(network.transformers_model, network.tokenizer, self.model, hardware)

        def encode(texts: list[str]) -> np.ndarray:
            tokens = Tokenized(network.tokenizer, texts, max_tokens=network.max_seq_length)
            return np.stack(
                tokens.infer(lambda inputs: network(inputs)["sentence_embedding"], hardware.device)
            )

        return encode
