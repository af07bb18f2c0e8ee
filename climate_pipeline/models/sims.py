"""SIMS: stance, with emotions and their intensities as side tasks."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from climate_pipeline.features.emotions import EmotionLabeller
from climate_pipeline.features.lexicon import load_lexicon
from climate_pipeline.features.tokens import TokenEmbedder, TokenRecipe, TokenTable
from climate_pipeline.models.model import Model
from climate_pipeline.runtime.context import Runtime
from climate_pipeline.schemas import EMOTIONS

_POSTS_AT_ONCE = 128


def induce(text: Tensor, affect: Tensor) -> Tensor:
    """`numpy.convolve(text, affect, mode="same")` for each post, and differentiable."""
    width = text.shape[1]
    spectrum = torch.fft.rfft(text, 2 * width) * torch.fft.rfft(affect, 2 * width)
    start = (width - 1) // 2
    return torch.fft.irfft(spectrum, 2 * width)[:, start : start + width]


class TaskAttention(nn.Module):
    """One task's Bi-GRU, which reads a vector as a sequence of scalars, and its attention."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.gru = nn.GRU(1, width, batch_first=True, bidirectional=True)
        self.query_key_value = nn.Linear(2 * width, 3 * width)

    def forward(self, post: Tensor) -> Tensor:
        _, last = self.gru(post.unsqueeze(-1))
        projected = self.query_key_value(torch.cat([last[0], last[1]], dim=1)).relu()
        query, key, value = projected.unsqueeze(-1).chunk(3, dim=1)
        return ((query @ key.mT).softmax(dim=-1) @ value).squeeze(-1)


class SimsNetwork(nn.Module):
    def __init__(self, recipe: TokenRecipe, width: int) -> None:
        super().__init__()
        self.recipe = recipe
        self.text = nn.Linear(recipe.tokens.text_tokens * recipe.width, width)
        self.affect = nn.Linear(recipe.tokens.affect_tokens * recipe.width, width)
        self.tasks = nn.ModuleList(TaskAttention(width) for _ in range(3))
        self.heads = nn.ModuleList(
            nn.Linear(4 * width, outputs) for outputs in (3, len(EMOTIONS), len(EMOTIONS))
        )

    def forward(self, tokens: TokenTable, posts: np.ndarray) -> tuple[Tensor, Tensor, Tensor]:
        """Stance logits, emotion logits and intensities."""
        text, affect = (
            dense(torch.from_numpy(part).to(dense.weight)).relu()
            for dense, part in zip(
                (self.text, self.affect), tokens.padded(posts, self.recipe.tokens), strict=True
            )
        )
        post = (text + induce(text, affect)) / 2
        attended = [task(post) for task in self.tasks]
        shared = torch.stack(attended).mean(dim=0)
        stance, emotions, intensities = (
            head(torch.cat([own, shared, (own - shared).abs(), own * shared], dim=1))
            for head, own in zip(self.heads, attended, strict=True)
        )
        return stance, emotions, functional.relu(intensities)

    @torch.no_grad()
    def stance_logits(self, tokens: TokenTable, posts: np.ndarray) -> np.ndarray:
        parts = np.split(posts, range(_POSTS_AT_ONCE, len(posts), _POSTS_AT_ONCE))
        return torch.cat([self(tokens, part)[0] for part in parts]).cpu().numpy()


def load(model: Model, runtime: Runtime) -> Callable[[Sequence[tuple[str, str]]], np.ndarray]:
    settings = model.description.settings
    recipe = TokenRecipe(**settings["tokens"])
    network = SimsNetwork(recipe, settings["sims"]["width"])
    network.load_state_dict({name: torch.tensor(value) for name, value in model.weights.items()})
    network.to(runtime.hardware.device).eval()
    labeller = EmotionLabeller(load_lexicon(), recipe.preprocessing)
    # Token embeddings of every post would fill the disk, so these are not cached.
    embedder = TokenEmbedder(recipe.tokens, recipe.preprocessing, Runtime(runtime.compute))

    def logits(pairs: Sequence[tuple[str, str]]) -> np.ndarray:
        texts = [text for text, _ in pairs]
        tokens = TokenTable.of(embedder.embed(texts, labeller.label(texts)["affect_words"]))
        return network.stance_logits(tokens, np.arange(len(texts)))

    return logits
