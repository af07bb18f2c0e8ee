import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn.functional import elu

from climate_pipeline.models.encoder import MAX_TOKENS, Encoder
from climate_pipeline.models.gat import ClimateSentGat, SentimentAttention, as_data
from climate_pipeline.models.gru import last_states
from climate_pipeline.models.outputs import Layout
from climate_pipeline.models.sims import induce
from climate_pipeline.questions import AGREEMENT
from climate_pipeline.settings import Gat


@given(st.integers(0, 1000), st.integers(1, 3), st.sampled_from([2, 8, 16]))
def test_the_attention_layer_follows_its_equations(seed, heads, channels):
    torch.manual_seed(seed)
    layer, nodes = SentimentAttention((5, 1), heads, channels), 6
    text, sentiment = torch.randn(nodes, 5), torch.randn(nodes, 1)
    listens_to = (torch.rand(nodes, nodes) < 0.4) | torch.eye(nodes, dtype=bool)
    *found, _ = layer(text, sentiment, listens_to.T.nonzero().T)
    for k in range(heads):
        w1, w2, w3, w4 = (
            w.weight.chunk(heads)[k] for w in (layer.w1, layer.w2, layer.w3, layer.w4)
        )
        for i in range(nodes):
            neighbours = listens_to[i].nonzero().flatten()
            e = torch.stack(
                [
                    elu(
                        layer.a[k]
                        @ torch.cat(
                            [w1 @ text[i], w2 @ sentiment[i], w3 @ text[j], w4 @ sentiment[j]]
                        )
                    )
                    for j in neighbours
                ]
            )
            alpha = e.exp() / e.exp().sum()
            messages = torch.stack(
                [torch.cat([w1 @ text[j], w2 @ sentiment[j]]) for j in neighbours]
            )
            ours = torch.cat([part[i].chunk(heads)[k] for part in found])
            torch.testing.assert_close(ours, elu(alpha @ messages))


@pytest.mark.parametrize("width", [2, 7, 128])
def test_the_inducer_is_numpys_convolution_and_differentiable(width):
    text, affect = torch.rand(2, 3, width, dtype=torch.float64, generator=torch.manual_seed(0))
    expected = [np.convolve(*post, mode="same") for post in zip(text, affect, strict=True)]
    np.testing.assert_allclose(induce(text, affect), expected)
    assert torch.autograd.gradcheck(
        induce, [text.requires_grad_(), affect.requires_grad_()], fast_mode=True
    )


def test_a_long_parent_never_pushes_the_reply_out(tiny, runtime):
    encoder = Encoder(tiny["nli"], Layout([AGREEMENT]), runtime)
    tokens = encoder.tokenize([("the sea " * 2000, "that is wrong")])
    ids = tokens.columns["input_ids"][0]
    assert len(ids) == MAX_TOKENS
    assert encoder.tokenizer.saved.decode(ids, skip_special_tokens=False).endswith(
        "[SEP] that is wrong [SEP]"
    )


@pytest.mark.parametrize("count", [1, 3])
def test_grus_stepped_together_are_torchs_own(count):
    torch.manual_seed(0)
    grus = [torch.nn.GRU(1, 5, batch_first=True, bidirectional=True) for _ in range(count)]
    sequence = torch.randn(4, 9)
    expected = [torch.cat([*gru(sequence.unsqueeze(-1))[1]], dim=1) for gru in grus]
    torch.testing.assert_close(last_states(grus, sequence, torch.float32), expected)


def test_leaving_out_a_roles_input_spares_the_same_comment_in_its_other_role():
    chain = {
        "embedding": np.array([[1], [2], [3]], "f4"),
        "sentiment": np.array([[4], [5], [6]], "f4"),
        "edge_index": np.array([[0, 1], [1, 2]]),
    }
    data = as_data(chain, np.arange(2), ["parent_embedding", "reply_sentiment"], "cpu")
    assert data.embedding[data.edge_index].flatten().tolist() == [0, 0, 2, 3]
    assert data.sentiment[data.edge_index].flatten().tolist() == [4, 5, 0, 0]
    assert data.links[:, data.link_of_pair].equal(data.edge_index)


def test_the_gats_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = ClimateSentGat(4, Gat(dropout=0.3))._drop(torch.ones(301, 333))
    assert (dropped == 0).float().mean() == pytest.approx(0.3, abs=0.01)
    assert dropped.mean() == pytest.approx(1, abs=0.01)
