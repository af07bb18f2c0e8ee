"""New, unlabelled rows made from training texts, for a teacher to label."""

import re
from collections.abc import Iterator
from itertools import pairwise

import pandas as pd

from climate_pipeline.corpus.duplicates import opening
from climate_pipeline.corpus.text import own_words
from climate_pipeline.features.mentions import MentionFinder
from climate_pipeline.models.job import Session
from climate_pipeline.questions import Question

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
_FEWEST_WORDS = 4
# Or a few names, such as "people", would take up most rows.
_MOST_ROWS_PER_NAME = {"mentions": 300, "posts": 30}
_UNRELATED_SHARE = 0.2


def new_texts(session: Session) -> pd.Series:
    """The training texts of all questions, and pieces of them, in random order."""
    tables = [rows for _, rows in session.questions_with_examples]
    examples = pd.concat([*tables, *map(pd.read_parquet, session.job.borrowed_examples)])
    is_train, texts = examples["split"].to_numpy() == "train", examples.filter(regex="text$")
    train, held_out = (
        texts[rows].melt()["value"].dropna().unique() for rows in (is_train, ~is_train)
    )
    held_out = {opening(own_words(text)) for text in held_out}
    pieces = pd.Series([piece for text in train for piece in _pieces(own_words(text))], dtype=str)
    pieces = pieces.drop_duplicates().sample(frac=1, random_state=session.job.seed)
    return pieces[~pieces.map(opening).isin(held_out)].head(session.job.new_texts)


def new_rows(question: Question, train: pd.DataFrame, texts: pd.Series) -> pd.DataFrame:
    """Pairs with their sides swapped, or `texts` with each target that they can be asked about."""
    if question.about == "replies":
        return train.assign(parent_text=train["reply_text"], reply_text=train["parent_text"])
    rows = _naming(texts, set(train["target"]) - {question.target})
    rows = rows.groupby("name").head(_MOST_ROWS_PER_NAME[question.about])
    if question.about == "mentions":
        rows = rows.assign(target=rows["as_written"])
    else:
        named = rows.assign(target=rows["name"])
        others = named.tail(round(_UNRELATED_SHARE * len(named)))
        unrelated = others.assign(text=others["text"].to_numpy()[::-1])
        rows = pd.concat([texts.to_frame("text").assign(target=question.target), named, unrelated])
    rows = rows[["text", "target"]].drop_duplicates()
    labelled = list(zip(map(own_words, train["text"]), train["target"], strict=True))
    return rows[~pd.MultiIndex.from_frame(rows).isin(labelled)]


def _pieces(text: str) -> Iterator[str]:
    """The whole text, each sentence, and each two sentences in a row."""
    sentences = _SENTENCE_END.split(text)
    twos = map(" ".join, pairwise(sentences))
    return (piece for piece in (text, *sentences, *twos) if len(piece.split()) >= _FEWEST_WORDS)


def _naming(texts: pd.Series, names: set[str]) -> pd.DataFrame:
    finder = MentionFinder({name: [name] for name in sorted(names)})
    found = [
        (text, name, text[start:end]) for text in texts for name, start, end in finder.find(text)
    ]
    return pd.DataFrame(found, columns=["text", "name", "as_written"], dtype=str)
