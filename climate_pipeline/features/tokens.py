"""Token embeddings of a post and of its affect words: unpadded, in 16 bits, memory-mapped."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from climate_pipeline.corpus.text import model_input
from climate_pipeline.features.emotions import word_splitter
from climate_pipeline.runtime.context import Runtime
from climate_pipeline.runtime.progress import Progress
from climate_pipeline.settings import Tokens

_POSTS_AT_ONCE = 1024


class TokenSettings(BaseModel):
    """All that it takes to embed more posts in the same way."""

    tokens: Tokens
    preprocessing: str
    width: int = 0


@dataclass
class TokenTable:
    """Row 2n is the text of post n, and row 2n + 1 its affect words."""

    values: np.ndarray
    offsets: np.ndarray

    @classmethod
    def of(cls, rows: Sequence[np.ndarray]) -> TokenTable:
        return cls(np.concatenate(rows), np.cumsum([0, *map(len, rows)]))

    def padded(self, posts: np.ndarray, tokens: Tokens) -> list[np.ndarray]:
        """The texts and the affect words of these posts, each flattened to a fixed length."""
        parts = []
        for part, length in enumerate((tokens.text_tokens, tokens.affect_tokens)):
            padded = np.zeros((len(posts), length, self.values.shape[1]), "f2")
            for place, row in enumerate(2 * posts + part):
                start, end = self.offsets[row : row + 2]
                padded[place, : end - start] = self.values[start:end]
            parts.append(padded.reshape(len(posts), -1))
        return parts


class TokenEmbedder:
    def __init__(self, tokens: Tokens, preprocessing: str, runtime: Runtime) -> None:
        self.model, self.runtime = runtime.pretrained(tokens.model), runtime
        config = json.loads((self.model.folder / "config.json").read_bytes())
        self.recipe = TokenSettings(
            tokens=tokens.model_copy(update={"model": self.model.name}),
            preprocessing=preprocessing,
            width=config.get("hidden_size") or config["dim"],
        )

    def embed(
        self, texts: Iterable[str], affect_words: Iterable[Iterable[str]]
    ) -> list[np.ndarray]:
        """Two rows per post, as in a `TokenTable`."""
        tokens, words = self.recipe.tokens, word_splitter(self.recipe.preprocessing)
        as_in_paper = self.recipe.preprocessing == "paper"
        texts = [" ".join(words(text)) if as_in_paper else model_input(text) for text in texts]
        affect = [" ".join(found) for found in affect_words]
        parts = self._embed(texts, tokens.text_tokens), self._embed(affect, tokens.affect_tokens)
        return [row for post in zip(*parts, strict=True) for row in post]

    def save(self, texts: list[str], affect_words: list[list[str]], folder: Path) -> None:
        lengths, progress = [0], Progress("Token embeddings, posts", len(texts))
        with (folder / "values.f16").open("wb") as values:
            for start in range(0, len(texts), _POSTS_AT_ONCE):
                part = slice(start, start + _POSTS_AT_ONCE)
                with progress.part(len(texts[part])):
                    rows = self.embed(texts[part], affect_words[part])
                values.writelines(row.tobytes() for row in rows)
                lengths += map(len, rows)
        np.save(folder / "offsets.npy", np.cumsum(lengths))
        (folder / "recipe.json").write_text(self.recipe.model_dump_json(), "utf-8")

    def _embed(self, texts: list[str], most: int) -> list[np.ndarray]:
        def compute(new: list[str]) -> list[bytes]:
            return [row.astype("f2").tobytes() for row in self._encode(new, most)]

        rows = self.runtime.per_text("token embeddings", [self.model.name, most], texts, compute)
        return [np.frombuffer(row, "f2").reshape(-1, self.recipe.width) for row in rows]

    @cached_property
    def _encode(self) -> Callable[[list[str], int], list[np.ndarray]]:
        from climate_pipeline.runtime.transformer import Tokenized, load_tokenizer, load_transformer

        hardware, tokenizer = self.runtime.hardware, load_tokenizer(self.model)
        network = load_transformer(self.model, hardware)

        def encode(texts: list[str], most: int) -> list[np.ndarray]:
            tokens = Tokenized(tokenizer, texts, max_tokens=most)
            rows = tokens.infer(lambda inputs: network(**inputs).last_hidden_state, hardware.device)
            return [row[:length] for row, length in zip(rows, tokens.lengths, strict=True)]

        return encode


def load_tokens(folder: Path) -> tuple[TokenTable, TokenSettings]:
    recipe = TokenSettings.model_validate_json((folder / "recipe.json").read_bytes())
    values = np.memmap(folder / "values.f16", "f2", "r").reshape(-1, recipe.width)
    return TokenTable(values, np.load(folder / "offsets.npy")), recipe
