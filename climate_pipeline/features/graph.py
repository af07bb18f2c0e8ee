"""The reply graph: a node per comment, and an edge from each parent to its reply."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import safetensors.numpy
from pydantic import BaseModel

from climate_pipeline.features.sentences import SentenceEmbedder
from climate_pipeline.features.sentiment import SnippetScorer
from climate_pipeline.runtime.context import Runtime
from climate_pipeline.settings import Sentiment

Arrays = dict[str, np.ndarray]


class GraphSettings(BaseModel):
    """All that it takes to build a graph of other pairs in the same way."""

    sentence_model: str
    sentiment: Sentiment
    aliases: dict[str, list[str]]


def build_graph(
    pairs: pd.DataFrame, texts: Sequence[tuple[str, str]], recipe: GraphSettings, runtime: Runtime
) -> Arrays:
    """The attributes of a PyTorch Geometric `Data`. Edge n is pair n, with `texts[n]`."""
    ends = pairs[["parent_uid", "reply_uid"]].to_numpy().ravel()
    nodes, _ = pd.factorize(ends)
    first_places = np.unique(nodes, return_index=True)[1]
    comments = [texts[place // 2][place % 2] for place in first_places]
    return {
        "embedding": SentenceEmbedder(recipe.sentence_model, runtime).embed(comments),
        "sentiment": SnippetScorer(recipe.aliases, recipe.sentiment, runtime).per_text(comments)[
            :, None
        ],
        "edge_index": nodes.reshape(-1, 2).T.copy(),
    }


def save_graph(graph: Arrays, recipe: GraphSettings, folder: Path) -> None:
    (folder / "graph.safetensors").write_bytes(safetensors.numpy.save(graph))
    (folder / "recipe.json").write_text(recipe.model_dump_json(), "utf-8")


def load_graph(folder: Path) -> tuple[Arrays, GraphSettings]:
    recipe = GraphSettings.model_validate_json((folder / "recipe.json").read_bytes())
    return safetensors.numpy.load_file(folder / "graph.safetensors"), recipe
