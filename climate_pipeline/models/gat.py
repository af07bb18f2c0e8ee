"""ClimateSent-GAT: graph attention over comments' embeddings and entity sentiment."""

import warnings
from collections.abc import Callable, Collection, Sequence

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn
from torch.nn import functional

from climate_pipeline.features.graph import Arrays, GraphSettings, build_graph
from climate_pipeline.models.model import Model
from climate_pipeline.runtime.context import Runtime
from climate_pipeline.settings import Gat

# torch warns of TorchScript, which torch_geometric uses on import and the GAT never does.
with warnings.catch_warnings(action="ignore", category=FutureWarning):
    from torch_geometric.data import Data
    from torch_geometric.nn import MessagePassing
    from torch_geometric.utils import add_self_loops, softmax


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

    def forward(self, text: Tensor, sentiment: Tensor, edges: Tensor) -> tuple[Tensor, ...]:
        """The nodes' new text and sentiment parts, and each edge's attention per head."""
        a1, a2, a3, a4 = self.a.split([*self.parts, *self.parts], dim=1)
        own = self._score(text, self.w1, a1) + self._score(sentiment, self.w2, a2)
        as_neighbour = self._score(text, self.w3, a3) + self._score(sentiment, self.w4, a4)
        source, target = edges
        scores = functional.elu(own[target] + as_neighbour[source])
        attention = softmax(scores.float(), target, num_nodes=len(text))
        parts = (
            self.propagate(edges, x=part.unflatten(1, (self.heads, -1)), attention=attention)
            for part in (self.w1(text), self.w2(sentiment))
        )
        return *(functional.elu(part.flatten(1)) for part in parts), attention

    def message(self, x_j: Tensor, attention: Tensor) -> Tensor:
        return attention.to(x_j.dtype).unsqueeze(-1) * x_j

    def _score(self, nodes: Tensor, w: nn.Linear, a: Tensor) -> Tensor:
        """a · (W h) for each head, as (a W) · h, which spares the wide product."""
        return nodes @ torch.einsum("hc,hci->ih", a, w.weight.unflatten(0, (self.heads, -1)))


class ClimateSentGat(nn.Module):
    def __init__(self, embedding_width: int, settings: Gat) -> None:
        super().__init__()
        first = SentimentAttention((embedding_width, 1), settings.heads, settings.head_channels)
        second = SentimentAttention(first.outputs, 1, settings.output_channels)
        self.layers = nn.ModuleList([] if "graph" in settings.without else [first, second])
        self.dropout = settings.dropout
        width = embedding_width + 1 + settings.output_channels * bool(self.layers)
        self.classifier = nn.Linear(2 * width, 3)

    def forward(self, graph: Data) -> tuple[Tensor, list[Tensor]]:
        """Each pair's logits, and per layer and head its reply's attention to its parent."""
        text, sentiment, attentions = graph.embedding, graph.sentiment, []
        for layer in self.layers:
            text, sentiment, attention = layer(self._drop(text), self._drop(sentiment), graph.links)
            attentions.append(attention[graph.link_of_pair])
        learned = [text, sentiment] if self.layers else []
        nodes = torch.cat([*learned, graph.embedding, graph.sentiment], dim=1)
        # The classifier is linear, so each node's part is worked out once and not per pair.
        as_parent, as_reply = (nodes @ half.T for half in self.classifier.weight.chunk(2, dim=1))
        parents, replies = graph.edge_index
        return as_parent[parents] + as_reply[replies] + self.classifier.bias, attentions

    def _drop(self, values: Tensor) -> Tensor:
        """Dropout. torch's own draws its mask so slowly that a CPU trains a fifth longer."""
        if not self.training:
            return values
        return values * torch.rand_like(values).ge_(self.dropout).div_(1 - self.dropout)


def as_data(
    graph: Arrays, pairs: np.ndarray, without: Collection[str], device: torch.device
) -> Data:
    """The part of the graph that these pairs make up, with zeros for the features left out."""
    # To leave out what only one role has, a comment that is parent and reply needs two nodes.
    apart = any(name != "graph" for name in without)
    ends = 2 * graph["edge_index"][:, pairs] + np.array([[0], [apart]])
    nodes, edges = np.unique(ends, return_inverse=True)
    features = {name: torch.tensor(graph[name][nodes // 2]) for name in ("embedding", "sentiment")}
    for role, name in (part.split("_") for part in without if part != "graph"):
        features[name][nodes % 2 == (role == "reply")] = 0
    edge_index = torch.tensor(edges.reshape(2, -1))
    # Without self-loops, attention over a reply's one parent would be constant.
    links, places = add_self_loops(edge_index)[0].unique(dim=1, return_inverse=True)
    return Data(
        **features,
        edge_index=edge_index,
        links=links,
        link_of_pair=places[: len(pairs)],
        num_nodes=len(nodes),
    ).to(device)


def load(
    model: Model, runtime: Runtime
) -> Callable[[Sequence[tuple[str, str]], pd.DataFrame], np.ndarray]:
    stored, device = model.description.settings, runtime.hardware.device
    settings = Gat(**stored["gat"])

    @torch.inference_mode()
    def logits(texts: Sequence[tuple[str, str]], pairs: pd.DataFrame) -> np.ndarray:
        graph = build_graph(pairs, texts, GraphSettings(**stored["graph"]), runtime)
        network = ClimateSentGat(graph["embedding"].shape[1], settings)
        network.load_state_dict({name: torch.tensor(each) for name, each in model.weights.items()})
        data = as_data(graph, np.arange(len(pairs)), settings.without, device)
        return network.to(device).eval()(data)[0].cpu().numpy()

    return logits
