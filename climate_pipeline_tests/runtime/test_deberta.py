"""Our DeBERTa against transformers', on the same files."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers

from climate_pipeline.models.model import shipped_model
from climate_pipeline.questions import STANCE
from climate_pipeline.runtime.deberta import load_deberta
from climate_pipeline.runtime.hub import fetch_pretrained
from climate_pipeline.runtime.transformer import Tokenized


@torch.no_grad()
def assert_as_the_library(folder, texts):
    targets = ["the sea"] * len(texts)
    library = transformers.AutoModelForSequenceClassification.from_pretrained(folder).eval()
    tokenize = transformers.AutoTokenizer.from_pretrained(folder)
    theirs = tokenize(texts, targets, padding=True, return_tensors="pt")
    expected = library(**theirs, output_hidden_states=True)
    network, tokenizer = load_deberta(Path(folder))
    inputs = Tokenized(tokenizer, texts, targets, max_tokens=512).batch(
        np.arange(len(texts)), "cpu"
    )
    assert inputs["input_ids"].equal(theirs["input_ids"])
    np.testing.assert_allclose(network(**inputs).logits, expected.logits, atol=1e-4)
    states = network(**inputs, output_hidden_states=True).hidden_states[-1]
    is_token = inputs["attention_mask"].bool()
    np.testing.assert_allclose(states[is_token], expected.hidden_states[-1][is_token], atol=1e-3)
    network.freeze()
    np.testing.assert_allclose(network(**inputs).logits, expected.logits, atol=1e-4)


@pytest.mark.parametrize("words", [1, 10, 120])
def test_texts_of_any_length_and_padding_give_the_librarys_results(tiny, words):
    assert_as_the_library(tiny["nli"], ["the sea is " * words, "we " * words + "heat", "ice"])


def test_the_shipped_backbone_gives_the_librarys_results(real_shipped_models):
    folder = fetch_pretrained(shipped_model(STANCE).description.backbone).folder
    assert_as_the_library(folder, ["It's 1.5°C warmer 🔥, naïve or not. " * 12, "lol no"])


@pytest.mark.parametrize("change", [{"share_att_key": False}, {"num_hidden_layers": 2}])
def test_other_models_are_left_to_the_library(tiny, tmp_path, change):
    shutil.copytree(tiny["nli"], tmp_path, dirs_exist_ok=True)
    config = tmp_path / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | change))
    assert load_deberta(tmp_path) is None and load_deberta(Path(tiny["encoder"])) is None
