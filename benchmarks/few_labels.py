"""The learning curve of the regression on sentence embeddings, beside TF-IDF and SetFit.

Usage: python benchmarks/few_labels.py [--model NAME] [--setfit-steps N]    (needs `setfit`)
"""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import typer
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
_BALANCED = {"class_weight": "balanced"}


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
    model = LogisticRegression(**_BALANCED, solver="newton-cg")
    tuned = GridSearchCV(
        model, {"alpha": (1, 1 / 4, 1 / 16)}, scoring="f1_macro", cv=KFold(regression.FOLDS)
    )
    fitted = make_pipeline(words, tuned).fit(train["text"].map(own_words), train["label"])
    return fitted.predict(test["text"].map(own_words))


def by_regression(
    train: pd.DataFrame, test: pd.DataFrame, question: Question, embedder: SentenceEmbedder
) -> np.ndarray:
    _, probabilities = regression.train(pd.concat([train, test]), question, embedder, [], 0)
    return np.take(question.labels, probabilities[len(train) :].argmax(axis=1))


def by_setfit(train: pd.DataFrame, test: pd.DataFrame, model: Path, steps: int) -> np.ndarray:
    """With SetFit's defaults, but for balanced classes and limits on the steps and tokens."""
    import datasets
    import setfit

    rows = datasets.Dataset.from_dict(
        {"text": list(train["text"].map(own_words)), "label": list(train["label"])}
    )
    network = setfit.SetFitModel.from_pretrained(str(model), head_params=_BALANCED)
    with tempfile.TemporaryDirectory() as folder:
        quiet = {"report_to": "none", "save_strategy": "no", "show_progress_bar": False}
        options = setfit.TrainingArguments(folder, max_steps=steps, max_length=96, **quiet)
        setfit.Trainer(network, options, train_dataset=rows).train()
    return np.asarray(network.predict(list(test["text"].map(own_words))))


def main(model: str = Sentences().model, setfit_steps: int = 50) -> None:
    """SetFit takes minutes, so it gets only the first draw. With 0 steps it is left out."""
    cache = tempfile.TemporaryDirectory()
    embedder = SentenceEmbedder(model, Runtime(cache_folder=Path(cache.name)))
    print("| Corpus | Labels | Regression | TF-IDF | First draw: regression | SetFit |")
    for name, question in QUESTIONS.items():
        pool, test = pool_and_test(name, question)
        f1 = partial(f1_score, test["label"], average="macro")
        for size in SIZES:
            draws = [pool.sample(size, random_state=draw) for draw in range(DRAWS)]
            ours = [100 * f1(by_regression(train, test, question, embedder)) for train in draws]
            tfidf = [100 * f1(by_tfidf(train, test)) for train in draws]
            cells = [f"{np.mean(one):.1f} ({min(one):.0f}–{max(one):.0f})" for one in (ours, tfidf)]
            if setfit_steps:
                found = by_setfit(draws[0], test, embedder.model.folder, setfit_steps)
                cells += [f"{ours[0]:.1f}", f"{100 * f1(found):.1f}"]
            print(f"| {name} | {size:,} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
