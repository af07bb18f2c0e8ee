import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn.functional import elu

from climate_pipeline.models.encoder import MAX_TOKENS, Encoder
from climate_pipeline.models.gat import SentimentAttention
from climate_pipeline.models.sims import induce


@given(st.integers(0, 1000), st.integers(1, 3), st.sampled_from([2, 8, 16]))
def test_the_attention_layer_follows_its_equations(seed, heads, channels):
    torch.manual_seed(seed)
    layer, nodes = SentimentAttention((5, 1), heads, channels), 6
    text, sentiment = torch.randn(nodes, 5), torch.randn(nodes, 1)
    listens_to = (torch.rand(nodes, nodes) < 0.4) | torch.eye(nodes, dtype=bool)
    found = layer(text, sentiment, listens_to.T.nonzero().T)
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
    encoder = Encoder(tiny["nli"], runtime)
    tokens = encoder.tokenize([("the sea " * 2000, "that is wrong")])
    ids = tokens.columns["input_ids"][0]
    assert len(ids) == MAX_TOKENS
    assert encoder.tokenizer.decode(ids).endswith("[SEP] that is wrong [SEP]")
