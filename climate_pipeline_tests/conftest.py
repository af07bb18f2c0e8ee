"""Tiny models of the real architectures, and studies that use them."""

import shutil

import numpy as np
import pandas as pd
import pytest
from hypothesis import settings

from climate_pipeline.models.calibration import Calibration
from climate_pipeline.models.model import SHIPPED_VARIABLE, Model, load_model, shipped_folder
from climate_pipeline.models.outputs import Layout
from climate_pipeline.runtime.context import Runtime
from climate_pipeline.runtime.memory import collect_garbage_rarely
from climate_pipeline.settings import Compute
from climate_pipeline_tests.studies import SAMPLE, Workbench

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")
collect_garbage_rarely()


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """Folders of a BERT encoder, a BERT sentiment classifier and a DeBERTa NLI model."""
    import torch
    import transformers

    texts = [
        *pd.read_csv(SAMPLE / "tweets/sample_tweets.csv")["text"],
        *pd.read_csv(SAMPLE / "reddit/sample_comments.csv")["body"],
    ]
    words = sorted({word for text in texts for word in text.lower().split() if word.isalpha()})
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]
    tokenizer = transformers.BertTokenizer(
        {word: number for number, word in enumerate(vocabulary)}, model_max_length=512
    )
    size = {
        "vocab_size": len(vocabulary),
        "hidden_size": 16,
        "num_hidden_layers": 1,
        "num_attention_heads": 2,
        "intermediate_size": 32,
        "initializer_range": 0.3,
    }
    nli = transformers.DebertaV2Config(
        **size,
        pooler_hidden_size=16,
        relative_attention=True,
        position_buckets=32,
        share_att_key=True,
        pos_att_type=["p2c", "c2p"],
        position_biased_input=False,
        norm_rel_ebd="layer_norm",
        id2label={0: "contradiction", 1: "entailment", 2: "neutral"},
    )
    polarity = transformers.BertConfig(**size, id2label={0: "NEGATIVE", 1: "POSITIVE"})
    torch.manual_seed(0)
    models = {
        "encoder": transformers.BertModel(transformers.BertConfig(**size)),
        "sentiment": transformers.BertForSequenceClassification(polarity),
        "nli": transformers.DebertaV2ForSequenceClassification(nli),
    }
    folders = {name: str(tmp_path_factory.mktemp(name)) for name in models}
    for name, model in models.items():
        model.save_pretrained(folders[name])
        tokenizer.save_pretrained(folders[name])
    return folders


@pytest.fixture(scope="session", autouse=True)
def tiny_shipped_models(tiny, tmp_path_factory):
    """Untrained stand-ins, in this process and all that it starts. The real ones take minutes."""
    folder, random = tmp_path_factory.mktemp("shipped"), np.random.default_rng(0)
    shutil.copytree(shipped_folder(), folder, dirs_exist_ok=True)
    for each in folder.iterdir():
        about = load_model(each).description
        about.backbone, layout = tiny["nli"], Layout(about.questions)
        about.calibrations = dict.fromkeys(about.calibrations, Calibration())
        heads = {"classifier": layout.width, "mention_head": layout.token_width}
        weights = {f"{name}.weight": random.normal(size=(heads[name], 16)) for name in heads}
        weights["classifier.bias"] = np.zeros(layout.width)
        Model(about, weights, np.array([], "<u8")).save(each)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(SHIPPED_VARIABLE, str(folder))
        yield


@pytest.fixture
def real_shipped_models(monkeypatch):
    monkeypatch.delenv(SHIPPED_VARIABLE)


@pytest.fixture
def runtime():
    return Runtime(Compute(device="cpu", precision="fp32"))


@pytest.fixture(scope="session")
def trained_original(tmp_path_factory, tiny):
    bench = Workbench.create(tmp_path_factory.mktemp("trained") / "study", tiny)
    bench.run()
    return bench


@pytest.fixture
def trained(trained_original, tmp_path):
    """A private copy of a study in which every model is trained."""
    return trained_original.copy_to(tmp_path / "copy")
