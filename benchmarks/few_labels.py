"""The learning curve of the regression on sentence embeddings, beside TF-IDF.

Run `python benchmarks/few_labels.py [SENTENCE_MODEL ...]`.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline

from climate_pipeline.corpus.duplicates import duplicate_key
from climate_pipeline.corpus.public import CORPORA
from climate_pipeline.corpus.text import own_words
from climate_pipeline.features.sentences import SentenceEmbedder
from climate_pipeline.models import regression
from climate_pipeline.models.baselines import WORDS
from climate_pipeline.questions import CLAIM, STANCE, Question
from climate_pipeline.runtime.context import Runtime
from climate_pipeline.settings import Sentences

QUESTIONS = {"cards": CLAIM, "waterloo": STANCE}
SIZES, DRAWS = (100, 300, 1000), 5
POOL_ROWS, TEST_ROWS = 1500, 600


def pool_and_test(name: str, question: Question) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Distinct texts. The test rows are from the corpus's own test set, if it has one."""
    corpus = CORPORA[name]
    posts = (row.post for file in corpus.files for row in corpus.rows(file) if row.post)
    rows = pd.DataFrame(
        (post.text, label, post.official_split == "test")
        for post in posts
        for task, _, label in post.labels
        if task == question.name
    ).set_axis(["text", "label", "is_test"], axis=1)
    rows = rows.assign(uid=rows["text"].map(duplicate_key), corpus=name, target=question.target)
    rows = rows.assign(group=rows["uid"]).sample(frac=1, random_state=0).drop_duplicates("uid")
    test = rows[rows["is_test"] | ~rows["is_test"].any()][:TEST_ROWS]
    pool = rows[~rows["is_test"]].drop(test.index, errors="ignore")[:POOL_ROWS]
    return pool.assign(split="train"), test.assign(split="test")


def by_tfidf(train: pd.DataFrame, test: pd.DataFrame) -> np.ndarray:
    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, token_pattern=WORDS)
    model = LogisticRegression(class_weight="balanced", solver="newton-cg")
    tuned = GridSearchCV(model, {"C": (1, 4, 16)}, scoring="f1_macro", cv=KFold(regression.FOLDS))
    fitted = make_pipeline(words, tuned).fit(train["text"].map(own_words), train["label"])
    return fitted.predict(test["text"].map(own_words))


def by_regression(
    train: pd.DataFrame, test: pd.DataFrame, question: Question, embedder: SentenceEmbedder
) -> np.ndarray:
    _, probabilities = regression.train(pd.concat([train, test]), question, embedder, [], 0)
    return np.take(question.labels, probabilities[len(train) :].argmax(axis=1))


def main(models: list[str], runtime: Runtime) -> None:
    embedders = [SentenceEmbedder(model, runtime) for model in models]
    print(
        f"| Corpus | Labels | {' | '.join(models)} | TF-IDF |\n" + "|---" * (3 + len(models)) + "|"
    )
    for name, question in QUESTIONS.items():
        pool, test = pool_and_test(name, question)
        for size in SIZES:
            scores = []
            for train in (pool.sample(size, random_state=draw) for draw in range(DRAWS)):
                found = [by_regression(train, test, question, embedder) for embedder in embedders]
                found.append(by_tfidf(train, test))
                scores.append(
                    [100 * f1_score(test["label"], one, average="macro") for one in found]
                )
            cells = (
                f"{f1.mean():.1f} ({f1.min():.0f}–{f1.max():.0f})" for f1 in np.array(scores).T
            )
            print(f"| {name} | {size:,} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as cache:
        main(sys.argv[1:] or [Sentences().model], Runtime(cache_folder=Path(cache)))
