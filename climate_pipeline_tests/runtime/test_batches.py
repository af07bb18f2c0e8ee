import json
import shutil

import numpy as np
import pytest
import torch
import transformers

from climate_pipeline.errors import PipelineError
from climate_pipeline.runtime.transformer import Tokenized, load_classifier, load_tokenizer

CPU = torch.device("cpu")
TEXTS = ["the sea is " * (number % 40) + "rising" for number in range(120)]


@pytest.fixture
def four_threads():
    before = torch.get_num_threads()
    torch.set_num_threads(4)
    yield
    torch.set_num_threads(before)


@pytest.mark.parametrize("name", ["nli", "sentiment"])
def test_batches_side_by_side_give_the_librarys_results(tiny, runtime, four_threads, name):
    model = runtime.pretrained(tiny[name])
    tokenizer, ours = load_tokenizer(model), load_classifier(model, runtime.hardware)
    library = transformers.AutoModelForSequenceClassification.from_pretrained(model.folder).eval()
    expected = library(**tokenizer(TEXTS, padding=True, return_tensors="pt")).logits.detach()
    found = Tokenized(tokenizer, TEXTS, max_tokens=512).infer(lambda x: ours(**x).logits, CPU)
    np.testing.assert_allclose(found, expected, atol=1e-4)
    assert torch.get_num_threads() == 4


def test_token_ends_cover_the_first_text_as_far_as_it_is_read(tiny, runtime):
    tokenizer = load_tokenizer(runtime.pretrained(tiny["nli"]))
    texts = ["the sea is", "", "sea " * 9]
    tokens = Tokenized(tokenizer, texts, ["the sea"] * 3, max_tokens=9, offsets=True)
    assert [list(ends) for ends in tokens.ends] == [[0, 3, 7, 10], [0], [0, 3, 7, 11, 15]]
    assert tokens.batch(np.arange(3), CPU)["input_ids"].shape == (3, 9)


@pytest.mark.parametrize(
    "error", [torch.OutOfMemoryError(), RuntimeError("MPS backend out of memory (MPS allocated")]
)
def test_batches_are_halved_until_they_fit(tiny, runtime, four_threads, error):
    tokens = Tokenized(load_tokenizer(runtime.pretrained(tiny["nli"])), TEXTS, max_tokens=512)

    def lengths_within(room):
        def forward(inputs):
            if inputs["input_ids"].numel() > room:
                raise error
            return inputs["attention_mask"].sum(dim=1)

        return tokens.infer(forward, CPU)

    assert lengths_within(150) == list(tokens.lengths)
    with pytest.raises(PipelineError, match="too little free memory"):
        lengths_within(100)


def test_the_token_limit_and_the_padding_side_come_from_the_model(tiny, runtime, tmp_path):
    def model_whose_tokenizer_has(**changes):
        file = tmp_path / "tokenizer_config.json"
        file.write_text(json.dumps(json.loads(file.read_text()) | changes))
        return runtime.pretrained(str(tmp_path))

    shutil.copytree(tiny["encoder"], tmp_path, dirs_exist_ok=True)
    size = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2}
    like_bertweet = transformers.RobertaConfig(**size, max_position_embeddings=130)
    transformers.RobertaModel(like_bertweet).save_pretrained(tmp_path)
    model = model_whose_tokenizer_has(model_max_length=10**30)
    tokens = Tokenized(load_tokenizer(model), ["the sea " * 200], max_tokens=256)
    network = load_classifier(model, runtime.hardware)
    (states,) = tokens.infer(lambda x: network.base_model(**x).last_hidden_state, CPU)
    assert len(states) == 128
    with pytest.raises(PipelineError, match="does not pad texts at their end"):
        load_tokenizer(model_whose_tokenizer_has(padding_side="left"))
