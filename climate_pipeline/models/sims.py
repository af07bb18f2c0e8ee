"""SIMS: stance, with emotions and their intensities as side tasks."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from climate_pipeline.features.emotions import INTENSITIES, EmotionLabeller
from climate_pipeline.features.lexicon import load_lexicon
from climate_pipeline.features.tokens import TokenEmbedder, TokenSettings, TokenTable
from climate_pipeline.models.gru import last_states
from climate_pipeline.models.model import Model
from climate_pipeline.runtime.context import Runtime
from climate_pipeline.schemas import EMOTIONS
from climate_pipeline.settings import Sims

_POSTS_AT_ONCE = 128
_EMOTION_COLUMNS = [*EMOTIONS, *INTENSITIES]
_FUSED_PARTS = {"none": 1, "concatenation": 2, "integration": 4}


def induce(text: Tensor, affect: Tensor) -> Tensor:
    """`numpy.convolve(text, affect, mode="same")` for each post, and differentiable."""
    width = text.shape[1]
    spectrum = torch.fft.rfft(text, 2 * width) * torch.fft.rfft(affect, 2 * width)
    start = (width - 1) // 2
    return torch.fft.irfft(spectrum, 2 * width)[:, start : start + width]


class TaskLayers(nn.Module):
    """One task's Bi-GRU, which reads a vector as a sequence of scalars, and its attention."""

    def __init__(self, width: int, attends: bool) -> None:
        super().__init__()
        self.gru = nn.GRU(1, width, batch_first=True, bidirectional=True)
        self.query_key_value = nn.Linear(2 * width, 3 * width) if attends else None

    def attend(self, state: Tensor) -> Tensor:
        if not self.query_key_value:
            return state
        query, key, value = self.query_key_value(state).relu().unsqueeze(-1).chunk(3, dim=1)
        return ((query @ key.mT).softmax(dim=-1) @ value).squeeze(-1)


class SimsNetwork(nn.Module):
    def __init__(self, recipe: TokenSettings, settings: Sims) -> None:
        super().__init__()
        self.recipe, self.settings, width = recipe, settings, settings.width
        self.names = ["stance", *settings.side_tasks]
        self.text = nn.Linear(recipe.tokens.text_tokens * recipe.width, width)
        if settings.inducer:
            self.affect = nn.Linear(recipe.tokens.affect_tokens * recipe.width, width)
        self.tasks = nn.ModuleList([TaskLayers(width, settings.task_attention) for _ in self.names])
        fused = _FUSED_PARTS[settings.sharing] * (width if settings.task_attention else 2 * width)
        fused += len(_EMOTION_COLUMNS) * settings.emotion_features
        self.heads = nn.ModuleList(
            nn.Linear(fused, 3 if name == "stance" else len(EMOTIONS)) for name in self.names
        )

    def forward(
        self, tokens: TokenTable, posts: pd.DataFrame, dtype: torch.dtype = torch.float32
    ) -> dict[str, Tensor]:
        """Logits of stance and emotion, and intensities. `posts` is indexed as `tokens` is."""
        like = self.text.weight
        text, affect = map(torch.from_numpy, tokens.padded(posts.index.values, self.recipe.tokens))
        post = self.text(text.to(like)).relu()
        if self.settings.inducer:
            post = (post + induce(post, self.affect(affect.to(like)).relu())) / 2
        tasks = [task for task in self.tasks if isinstance(task, TaskLayers)]
        states = last_states([task.gru for task in tasks], post, dtype)
        attended = [task.attend(state) for task, state in zip(tasks, states, strict=True)]
        shared, outputs = torch.stack(attended).mean(dim=0), {}
        for name, head, own in zip(self.names, self.heads, attended, strict=True):
            parts = [own, shared, (own - shared).abs(), own * shared]
            parts = parts[: _FUSED_PARTS[self.settings.sharing]]
            if self.settings.emotion_features:
                parts.append(torch.tensor(posts[_EMOTION_COLUMNS].to_numpy("f4")).to(like))
            output = head(torch.cat(parts, dim=1))
            outputs[name] = output.relu() if name == "intensity" else output
        return outputs

    @torch.no_grad()
    def predict(self, tokens: TokenTable, posts: pd.DataFrame) -> dict[str, np.ndarray]:
        starts = range(0, len(posts), _POSTS_AT_ONCE)
        parts = [self(tokens, posts.iloc[start : start + _POSTS_AT_ONCE]) for start in starts]
        return {
            name: torch.cat([part[name] for part in parts]).cpu().numpy() for name in self.names
        }


def load(model: Model, runtime: Runtime) -> Callable[[Sequence[tuple[str, str]]], np.ndarray]:
    settings = model.description.settings
    recipe = TokenSettings(**settings["tokens"])
    network = SimsNetwork(recipe, Sims(**settings["sims"]))
    network.load_state_dict({name: torch.tensor(value) for name, value in model.weights.items()})
    network.to(runtime.hardware.device).eval()
    labeller = EmotionLabeller(load_lexicon(), recipe.preprocessing)
    # Token embeddings of every post would fill the disk, so these are not cached.
    embedder = TokenEmbedder(recipe.tokens, recipe.preprocessing, Runtime(runtime.compute))

    def logits(pairs: Sequence[tuple[str, str]]) -> np.ndarray:
        texts = [text for text, _ in pairs]
        posts = labeller.label(texts)
        tokens = TokenTable.of(embedder.embed(texts, posts["affect_words"]))
        return network.predict(tokens, posts)["stance"]

    return logits
