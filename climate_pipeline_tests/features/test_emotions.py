import importlib
import sys
from types import SimpleNamespace

import pandas as pd
import pytest
from nltk.downloader import Downloader, ErrorMessage
from nltk.tokenize import TweetTokenizer

from climate_pipeline.corpus.text import model_input
from climate_pipeline.errors import PipelineError
from climate_pipeline.features import emotions
from climate_pipeline.features.emotions import EmotionLabeller, word_splitter
from climate_pipeline.features.lexicon import lexicon_wheel, load_lexicon
from climate_pipeline.schemas import EMOTIONS
from climate_pipeline_tests.studies import SAMPLE, TWEETS


@pytest.fixture(scope="module")
def lexicon():
    return load_lexicon()


def test_labels_equal_those_of_the_real_library(lexicon, monkeypatch):
    # It imports textblob without using it.
    monkeypatch.setitem(sys.modules, "textblob", SimpleNamespace(TextBlob=None))
    monkeypatch.syspath_prepend(lexicon_wheel())
    library = importlib.import_module("emotion").Emo
    weakest = " ".join(lexicon.nsmallest(10, "intensity")["word"])
    texts = [*pd.read_csv(SAMPLE / TWEETS)["text"], "Fear, fear and FEAR", weakest, ""]
    labels = EmotionLabeller(lexicon, "words").label(texts)
    assert labels[list(EMOTIONS)].any(axis=1).mean() > 0.5
    for text, ours in zip(texts, labels.to_dict("records"), strict=True):
        theirs = library(word_splitter("words")(text))
        assert ours["affect_words"] == list(theirs.affect_dict)
        assert {name for name in EMOTIONS if ours[name]} == set(theirs.weighted_emotion_scores)
        for name in EMOTIONS:
            expected = theirs.weighted_emotion_scores.get(name, 0)
            assert ours[f"{name}_intensity"] == pytest.approx(expected)


def test_words_are_those_of_nltks_tokenizer():
    texts = [*pd.read_csv(SAMPLE / TWEETS)["text"], "Don't :-( #panic, @sea &lt;3 well-being!!!!"]
    expected = [TweetTokenizer().tokenize(model_input(text).lower()) for text in texts]
    assert list(map(word_splitter("words"), texts)) == expected


def test_a_wall_of_digits_does_not_stop_the_labelling(lexicon):
    labels = EmotionLabeller(lexicon, "words").label(["1" * 99_000 + " fear"])
    assert labels["affect_words"][0] == ["fear"]


def test_the_papers_chain_drops_stop_words_and_stems(monkeypatch):
    # WordNet is a download of its own, so one lemma stands in for it.
    lemmatizer = SimpleNamespace(lemmatize=lambda word: {"geese": "goose"}.get(word, word))
    monkeypatch.setattr("nltk.WordNetLemmatizer", lambda: lemmatizer)
    words = emotions.word_splitter.__wrapped__("paper")
    assert words("The geese are DYING, #flooding! https://a.example") == ["goos", "die", "flood"]


def test_nltks_refusal_is_shown(monkeypatch):
    def missing(word):
        raise LookupError

    monkeypatch.setattr("nltk.WordNetLemmatizer", lambda: SimpleNamespace(lemmatize=missing))
    refusal = ErrorMessage(None, "no downloads through a proxy")
    monkeypatch.setattr(Downloader, "incr_download", lambda *given, **options: [refusal])
    with pytest.raises(PipelineError, match="NLTK_DATA.*no downloads through a proxy"):
        emotions.word_splitter.__wrapped__("paper")
