"""Each feature, beside plain use of its library. Models are loaded and caches are cold."""

import baselines
import numpy as np
import pandas as pd
from real_posts import distinct_tweets, varied
from timing import fp32, options, seconds, show, sizes, timed

from climate_pipeline.corpus.text import topic_text
from climate_pipeline.features.emotions import EmotionLabeller, word_splitter
from climate_pipeline.features.entities import entity_list
from climate_pipeline.features.lexicon import load_lexicon
from climate_pipeline.features.mentions import MentionFinder
from climate_pipeline.features.ner import count_names
from climate_pipeline.features.sentences import SentenceEmbedder
from climate_pipeline.features.sentiment import SnippetScorer
from climate_pipeline.features.tokens import TokenEmbedder
from climate_pipeline.runtime.context import Runtime
from climate_pipeline.settings import Entities, Ner, Sentences, Sentiment, Tokens

SMALL = 200


def entities_in(texts: list[str]) -> dict[str, list[str]]:
    curation = pd.DataFrame(columns=["entity", "action", "into"])
    found = entity_list(count_names(texts, Ner(), Runtime()), curation, Entities())
    aliases = dict(zip(found["entity"], found["aliases"], strict=True))
    finder = MentionFinder(aliases)
    for text in texts:
        finder.find(topic_text(text))
    return aliases


def _sentiment(texts: list[str], aliases: dict[str, list[str]]) -> None:
    def distinct(scorer: SnippetScorer, count: int) -> tuple[float, pd.DataFrame]:
        scorer.per_text(texts[-10:])
        taken, mentions = timed(scorer.mentions, range(count), texts[:count])
        return taken, mentions.drop_duplicates("snippet")

    scorer = SnippetScorer(aliases, Sentiment(), Runtime())
    runs = [distinct(scorer, count) for count in sizes(SMALL, len(texts))]
    each = baselines.sentiment(list(runs[-1][1]["snippet"]))
    for taken, found in runs:
        show("Snippet sentiment", len(found), each * len(found), taken)
    taken, exact = distinct(SnippetScorer(aliases, Sentiment(), fp32()), len(texts) // 2)
    same = (np.sign(exact["sentiment"]) == np.sign(found["sentiment"][: len(exact)])).mean()
    note = f"{same:.2%} of signs as by default"
    show("Snippet sentiment, fp32", len(exact), each * len(exact), taken, note)


def _sentence_embeddings(texts: list[str]) -> None:
    each = baselines.sentence_embeddings()
    ours, plain = (SentenceEmbedder(Sentences().model, runtime) for runtime in (Runtime(), fp32()))
    for embedder in (ours, plain):
        embedder.embed(texts[-10:])
    for count in sizes(SMALL, len(texts)):
        taken, vectors = timed(ours.embed, texts[:count])
        show("Sentence embeddings", count, each * count, taken)
    theirs = baselines.sentence_embeddings(links=False) * count
    show("Sentence embeddings", count, theirs, taken, "no links for the baseline")
    taken, exact = timed(plain.embed, texts[: count // 2])
    units = [rows / np.linalg.norm(rows, axis=1, keepdims=True) for rows in (exact, vectors)]
    cosines = (units[0] * units[1][: len(exact)]).sum(axis=1)
    note = f"least cosine with the default: {cosines.min():.4f}"
    show("Sentence embeddings, fp32", len(exact), each * len(exact), taken, note)


def _token_embeddings(texts: list[str]) -> None:
    each, embedder = baselines.token_embeddings(), TokenEmbedder(Tokens(), "words", Runtime())
    embedder.embed(texts[-10:], [[]] * 10)
    for count in sizes(SMALL, len(texts)):
        taken = seconds(embedder.embed, texts[:count], [[]] * count)
        show("Token embeddings", count, each * count, taken)


def _emotions(texts: list[str]) -> None:
    each, labeller = baselines.emotions(), EmotionLabeller(load_lexicon(), "words")
    posts = list(map(word_splitter("words"), texts))
    for count in sizes(SMALL, len(texts)):
        taken = seconds(labeller.label_words, posts[:count])
        show("Emotion labels", count, each * count, taken, "on the same tokens")
    word_splitter.cache_clear()
    theirs, taken = (each + baselines.tokens()) * count, seconds(labeller.label, texts)
    show("Emotion labels", count, theirs, taken, "both tokenize")


def main() -> None:
    tweets = list(distinct_tweets()["text"])
    entities_in(tweets[-10:])
    for count in sizes(1000, 100_000):
        texts = [*tweets[:count], *varied(tweets, count - len(tweets))]
        taken, aliases = timed(entities_in, texts)
        show("NER, entity list and mentions", len(texts), baselines.entities() * len(texts), taken)
    (some,), (few,) = sizes(5000), sizes(2000)
    _sentiment(tweets[:some], aliases)
    _sentence_embeddings(tweets[:some])
    _token_embeddings(tweets[:few])
    _emotions(tweets[: options.most_rows])
