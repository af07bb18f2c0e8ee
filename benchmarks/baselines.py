"""Plain use of each library. All are linear in their rows, so each is timed on a sample.

Each function gives the seconds per row, with the model loaded.
"""

import importlib
import subprocess
import sys
from functools import cache
from types import SimpleNamespace

import onnx_roberta
import pandas as pd
import spacy
import torch
import transformers
from nltk import TweetTokenizer
from real_posts import distinct_comments, distinct_pairs, distinct_tweets
from sentence_transformers import SentenceTransformer
from timing import seconds, sizes

from climate_pipeline.corpus.text import model_input
from climate_pipeline.features.emotions import word_splitter
from climate_pipeline.features.lexicon import lexicon_wheel
from climate_pipeline.features.spacy_model import default_model
from climate_pipeline.runtime.hub import fetch_pretrained
from climate_pipeline.settings import Sentences, Sentiment, Tokens

_ROBERTA = "FacebookAI/roberta-base"
_BATCH_SIZES = (1, 8, 32)
_START = "import sys, transformers; transformers.pipeline('text-classification', sys.argv[1])"

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def folder(model: str) -> str:
    return str(fetch_pretrained(model).folder)


def _sample(rows: pd.DataFrame | pd.Series, count: int) -> list:
    rows = rows[: sizes(count)[0]]
    return rows.to_dict("records") if isinstance(rows, pd.DataFrame) else list(rows)


def _tweets(count: int, links: bool = True) -> list[str]:
    texts = _sample(distinct_tweets()["text"], count)
    return texts if links else list(map(model_input, texts))


def _to_label(kind: str) -> list:
    """`kind` is tweets, comments or pairs."""
    if kind == "pairs":
        pairs = distinct_pairs()[["parent_text", "reply_text"]]
        return _sample(pairs.set_axis(["text", "text_pair"], axis=1), 128)
    return _tweets(256) if kind == "tweets" else _sample(distinct_comments()["text"], 256)


@cache
def labelling(kind: str) -> float:
    """At its best batch size. The head is untrained, which does not change its speed."""
    classify = transformers.pipeline("text-classification", folder(_ROBERTA), truncation=True)
    rows = _to_label(kind)
    classify(rows[:2])
    trial = rows[: len(rows) // 4]
    best = min(_BATCH_SIZES, key=lambda size: seconds(classify, trial, batch_size=size))
    return seconds(classify, rows, batch_size=best) / len(rows)


def int8_labelling(kind: str) -> float:
    classify, rows = onnx_roberta.classifier(folder(_ROBERTA)), _to_label(kind)
    classify(rows[:2])
    return seconds(classify, rows) / len(rows)


@cache
def labelling_start() -> float:
    """The seconds that a script takes before its first label."""
    command = [sys.executable, "-c", _START, folder(_ROBERTA)]
    return seconds(subprocess.run, command, check=True, capture_output=True)


def sentiment(snippets: list[str]) -> float:
    classify = transformers.pipeline("text-classification", folder(Sentiment().snippet_model))
    classify(snippets[:2])
    return seconds(classify, snippets[:1024], batch_size=32) / len(snippets[:1024])


@cache
def sentence_embeddings(links: bool = True) -> float:
    model, texts = SentenceTransformer(folder(Sentences().model)), _tweets(2048, links)
    model.encode(texts[:2])
    return seconds(model.encode, texts) / len(texts)


def token_embeddings() -> float:
    settings, texts = Tokens(), _tweets(256)
    model = transformers.AutoModel.from_pretrained(folder(settings.model))
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder(settings.model))
    cut = {"truncation": True, "max_length": settings.text_tokens}

    @torch.inference_mode()
    def embed(texts: list[str]) -> None:
        for start in range(0, len(texts), 32):
            model(**tokenizer(texts[start : start + 32], padding=True, return_tensors="pt", **cut))

    embed(texts[:2])
    return seconds(embed, texts) / len(texts)


@cache
def entities() -> float:
    nlp, texts = spacy.load(default_model()), _tweets(3000)
    return seconds(list, (document.ents for document in nlp.pipe(texts))) / len(texts)


@cache
def tokens() -> float:
    tokenize, texts = TweetTokenizer().tokenize, _tweets(3000)
    return seconds(list, (tokenize(text.lower()) for text in texts)) / len(texts)


@cache
def emotions() -> float:
    """Given the tokens."""
    # It imports textblob without using it.
    sys.modules.setdefault("textblob", SimpleNamespace(TextBlob=None))
    sys.path.append(str(lexicon_wheel()))
    library = importlib.import_module("emotion").Emo
    posts = list(map(word_splitter("words"), _tweets(3000)))
    return seconds(list, map(library, posts)) / len(posts)
