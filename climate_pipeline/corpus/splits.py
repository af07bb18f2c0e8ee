"""Divides labelled rows so that no thread, post or duplicate text is on two sides."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from climate_pipeline.corpus.duplicates import duplicate_key
from climate_pipeline.corpus.labels import by_majority
from climate_pipeline.corpus.language import is_readable
from climate_pipeline.questions import BUILT_IN, SENTIMENT, Question
from climate_pipeline.runtime.parquet import query_frame

# Where two sides share something, the one that comes first here keeps it.
SIDES = ("test", "validation", "train")

_POSTS = """
SELECT label.*, community, language, thread, text,
    -- A tweet that answers nothing is a thread of its own, which would scatter its retweets.
    if(platform = 'reddit' OR parent_id IS NOT NULL, thread, NULL) AS conversation
FROM read_parquet($labels) label JOIN read_parquet($table) USING (uid)
ORDER BY task, uid, target
"""
_PAIRS = """
SELECT label.*, community, language, thread, thread AS conversation,
    parent_uid, reply_uid, parent_text, reply_text
FROM read_parquet($labels) label JOIN read_parquet($table) USING (uid)
ORDER BY task, uid
"""


def labelled_rows(question: Question, labels: Path, table: Path) -> pd.DataFrame:
    """All labels, of any question, for the rows of `question`'s table, with their texts."""
    sql = _PAIRS if question.about == "replies" else _POSTS
    rows = query_frame(sql, labels=labels, table=table)
    texts = rows[question.text_columns].itertuples(index=False)
    return rows.assign(
        keys=pd.Series([tuple(map(duplicate_key, row)) for row in texts], dtype=object)
    )


def assign_splits(rows: pd.DataFrame, seed: int, languages: Sequence[str] = ()) -> pd.DataFrame:
    """Splits the `labelled_rows` of all corpora and of all built-in questions together."""
    rows = rows[is_readable(rows["language"], languages)].reset_index(drop=True)
    # Without a thread, a parent's text keeps its replies together.
    groups = [
        thread if pd.notna(thread) else keys[0]
        for thread, keys in zip(rows["conversation"], rows["keys"], strict=True)
    ]
    splits = [_side(*row, seed) for row in zip(groups, rows["official_split"], strict=True)]
    marks = [_marks(*row) for row in rows[["task", "uid", "thread", "keys"]].itertuples(False)]
    taken: set[str] = set()
    for side in SIDES:
        on_side = [row for row, split in enumerate(splits) if split == side]
        for row in on_side:
            if not taken.isdisjoint(marks[row]):
                splits[row] = "dropped"
        taken.update(mark for row in on_side if splits[row] == side for mark in marks[row])
    return rows.assign(group=groups, split=splits, marks=pd.Series(marks, dtype=object))


def leaks(splits: pd.DataFrame) -> pd.Series:
    """The threads, posts and texts that are on more than one side."""
    marks = splits[splits["split"].isin(SIDES)].explode("marks")
    sides = marks.groupby("marks")["split"].nunique()
    return sides[sides > 1].index.to_series()


def examples(rows: pd.DataFrame, splits: pd.DataFrame) -> pd.DataFrame:
    """What models learn from and are scored on: one row per distinct text, corpus and target."""
    sides = splits.loc[splits["split"].isin(SIDES), ["task", "uid", "target", "split", "group"]]
    rows = rows.merge(sides)
    # An official test set is scored whole, as everyone else scores it.
    rows["twins"] = rows["uid"].where(rows["official_split"] == "test", rows["keys"].map("|".join))
    return by_majority(rows, ["corpus", "target", "split", "twins"])


def _side(group: str, official: str | None, seed: int) -> str:
    if official in SIDES:
        return str(official)
    digest = hashlib.blake2b(f"{seed}:{group}".encode(), digest_size=8).digest()
    draw = int.from_bytes(digest) / 2**64
    if 0.70 <= draw < 0.85:
        return "validation"
    return "train" if draw < 0.70 or official == "development" else "test"


def _marks(task: str, uid: str, thread: str | None, keys: Sequence[str]) -> list[str]:
    """A study's own question has its own models, so its labels take no row from another's."""
    own = "" if task in (*BUILT_IN, SENTIMENT.name) else f"{task}/"
    return [
        *([f"{own}thread:{thread}"] if pd.notna(thread) else []),
        *(f"{own}post:{post}" for post in uid.split("-")),
        *(f"{own}text:{key}" for key in keys),
    ]
