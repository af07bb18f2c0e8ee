import numpy as np
import pytest
import torch

from climate_pipeline.runtime.deberta import load_deberta
from climate_pipeline.runtime.int8 import Int8Linear, quantize
from climate_pipeline.runtime.transformer import Tokenized

pytestmark = pytest.mark.skipif(
    not torch.cpu.get_capabilities().get("avx2"), reason="int8 is for CPUs with AVX2"
)


@torch.no_grad()
def test_a_layer_is_near_fp32_despite_large_inputs_and_ignores_its_batch():
    torch.manual_seed(0)
    layer, tokens = torch.nn.Linear(256, 64), torch.randn(60, 256)
    tokens[:, 7] += 80
    # The sample holds nothing like these.
    tokens[[20, 31, 31, 59], [3, 0, 255, 9]] = torch.tensor([500.0, -900, 70, 40])
    rounded = Int8Linear(layer, tokens[:20])
    found = rounded(tokens[20:])
    torch.testing.assert_close(found, layer(tokens[20:]), atol=0.05, rtol=0)
    torch.testing.assert_close(found[11:12], rounded(tokens[31:32]), atol=1e-5, rtol=0)


@torch.no_grad()
def test_the_largest_inputs_and_weights_do_not_overflow():
    layer, tokens = torch.nn.Linear(64, 64), torch.ones(1, 64)
    layer.weight.fill_(1)
    rounded = Int8Linear(layer, torch.cat([tokens, 0 * tokens]))
    torch.testing.assert_close(rounded(tokens), layer(tokens), atol=0.2, rtol=0)


def test_a_network_keeps_its_answers(tiny, runtime):
    network, tokenizer = load_deberta(runtime.pretrained(tiny["nli"]).folder)
    texts = ["the sea is " * n + "rising" for n in range(40)]
    tokens = Tokenized(tokenizer, texts, ["ice"] * 40, max_tokens=99)

    def probabilities():
        return tokens.infer(lambda x: network(**x).logits.softmax(-1), runtime.hardware.device)

    exact = probabilities()
    quantize(network, tokenizer)
    assert sum(isinstance(layer, Int8Linear) for layer in network.modules()) == 6
    np.testing.assert_allclose(probabilities(), exact, atol=0.05)
