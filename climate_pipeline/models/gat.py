"""ClimateSent-GAT: graph attention over comments' embeddings and entity sentiment."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch_geometric.data import Data
from torch_geometric.nn import MessagePassing
from torch_geometric.utils import add_remaining_self_loops, coalesce, softmax

from climate_pipeline.features.graph import Arrays, GraphRecipe, build_graph
from climate_pipeline.models.model import Model
from climate_pipeline.runtime.context import Runtime
from climate_pipeline.settings import Gat


class SentimentAttention(MessagePassing):
    """Equations 1 to 3. Unlike GATConv, they weigh text and sentiment apart and score with ELU.

    An eighth of each head's channels carries sentiment, so the next layer again has both parts.
    """

    def __init__(self, inputs: tuple[int, int], heads: int, channels: int) -> None:
        super().__init__(aggr="add", node_dim=0)
        sentiment = max(1, channels // 8)
        self.heads, self.parts = heads, (channels - sentiment, sentiment)
        self.outputs = (heads * self.parts[0], heads * self.parts[1])
        self.w1, self.w2, self.w3, self.w4 = (
            nn.Linear(inputs[part], self.outputs[part], bias=False) for part in (0, 1, 0, 1)
        )
        self.a = nn.Parameter(nn.init.xavier_uniform_(torch.empty(heads, 2 * channels)))

    def forward(self, text: Tensor, sentiment: Tensor, edges: Tensor) -> tuple[Tensor, Tensor]:
        own = self._per_head(self.w1(text), self.w2(sentiment))
        as_neighbour = self._per_head(self.w3(text), self.w4(sentiment))
        a_own, a_neighbour = self.a.chunk(2, dim=1)
        source, target = edges
        scores = (own * a_own).sum(-1)[target] + (as_neighbour * a_neighbour).sum(-1)[source]
        attention = softmax(functional.elu(scores), target, num_nodes=len(text))
        updated = functional.elu(self.propagate(edges, x=own, attention=attention))
        text, sentiment = updated.split(self.parts, dim=-1)
        return text.flatten(1), sentiment.flatten(1)

    def message(self, x_j: Tensor, attention: Tensor) -> Tensor:
        return attention.unsqueeze(-1) * x_j

    def _per_head(self, *parts: Tensor) -> Tensor:
        return torch.cat([part.unflatten(1, (self.heads, -1)) for part in parts], dim=-1)


class ClimateSentGat(nn.Module):
    def __init__(self, embedding_width: int, settings: Gat) -> None:
        super().__init__()
        first = SentimentAttention((embedding_width, 1), settings.heads, settings.head_channels)
        second = SentimentAttention(first.outputs, 1, settings.output_channels)
        self.layers = nn.ModuleList([first, second])
        self.dropout = nn.Dropout(settings.dropout)
        self.classifier = nn.Linear(2 * (settings.output_channels + embedding_width + 1), 3)

    def forward(self, graph: Data) -> Tensor:
        """Logits for each edge."""
        # Without self-loops, attention over a reply's one parent would be constant.
        edges, _ = add_remaining_self_loops(coalesce(graph.edge_index), num_nodes=graph.num_nodes)
        text, sentiment = graph.embedding, graph.sentiment
        for layer in self.layers:
            text, sentiment = layer(self.dropout(text), self.dropout(sentiment), edges)
        nodes = torch.cat([text, sentiment, graph.embedding, graph.sentiment], dim=1)
        parents, replies = graph.edge_index
        return self.classifier(torch.cat([nodes[parents], nodes[replies]], dim=1))


def as_data(graph: Arrays, pairs: np.ndarray, device: torch.device) -> Data:
    """The part of the graph that these pairs make up."""
    nodes, edges = np.unique(graph["edge_index"][:, pairs], return_inverse=True)
    return Data(
        embedding=torch.tensor(graph["embedding"][nodes]),
        sentiment=torch.tensor(graph["sentiment"][nodes]),
        edge_index=torch.tensor(edges.reshape(2, -1)),
        num_nodes=len(nodes),
    ).to(device)


def load(
    model: Model, runtime: Runtime
) -> Callable[[Sequence[tuple[str, str]], pd.DataFrame], np.ndarray]:
    settings, device = model.description.settings, runtime.hardware.device
    network = ClimateSentGat(model.weights["layers.0.w1.weight"].shape[1], Gat(**settings["gat"]))
    network.load_state_dict({name: torch.tensor(value) for name, value in model.weights.items()})
    network.to(device).eval()

    @torch.inference_mode()
    def logits(texts: Sequence[tuple[str, str]], pairs: pd.DataFrame) -> np.ndarray:
        graph = build_graph(pairs, texts, GraphRecipe(**settings["graph"]), runtime)
        return network(as_data(graph, np.arange(len(pairs)), device)).cpu().numpy()

    return logits
