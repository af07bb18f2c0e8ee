"""Reads the public files whose layout is theirs alone. Authors' names are never read."""

import json
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from climate_pipeline.corpus.readers.post import Post
from climate_pipeline.questions import CLAIM, STANCE


def _table(path: Path) -> pd.DataFrame:
    if path.suffix == ".parquet":
        return pd.read_parquet(path)
    separator = "\t" if path.suffix == ".tsv" else ","
    return pd.read_csv(path, sep=separator, dtype=str, keep_default_na=False)


def reddit_threads(path: Path) -> Iterator[Post]:
    for thread in json.loads(path.read_bytes()):
        for comment in thread["Comments"]:
            yield Post(
                comment["Content"],
                id=comment["ID"],
                thread=thread["ID"],
                thread_title=thread["Title"],
                community=path.stem,
            )


def youtube(path: Path) -> Iterator[Post]:
    """The files have no ids, so a comment is known by its row."""
    for number, text in enumerate(_table(path)["comment_text"], 1):
        yield Post(text, "youtube", id=f"{path.stem}-{number}")


def reddit_titles(path: Path) -> Iterator[Post]:
    for number, title, body, community in _table(path).itertuples(index=False):
        yield Post(f"{title}\n\n{body}", id=f"{path.stem}-{number}", community=community)


def reddit_other(path: Path) -> Iterator[Post]:
    for pair in json.loads(path.read_bytes(), strict=False):
        yield Post(pair["answer"], id=f"{path.stem.partition('_')[0]}-{pair['aSentId']}")


def climatereddit(path: Path) -> Iterator[Post]:
    """Only the annotators' files hold people's labels."""
    stances = {"1": "believe", "0": "ambiguous", "-1": "deny"}
    for row in _table(path).to_dict("records"):
        _, _, community, _, thread, _, id, *_ = row["permalink"].split("/")
        stance = stances.get(row.get("opinion-label", ""))
        labels: list = [(STANCE.name, STANCE.target, stance)] if stance else []
        yield Post(row["body"], id=id, thread=thread, community=community, labels=labels)


def debagreement_comments(path: Path) -> Iterator[Post]:
    for row in _table(path).to_dict("records"):
        for side in ("parent", "child"):
            place = {"thread": row["submission_id"], "community": row["subreddit"]}
            yield Post(row[f"body_{side}"], id=row[f"msg_id_{side}"], **place)


def waterloo_tweets(path: Path) -> Iterator[Post]:
    for row in _table(path).to_dict("records"):
        yield Post(row["message"].replace("$q$", "'"), "x", id=row["tweetid"])


def cards(path: Path) -> Iterator[Post]:
    """The paragraphs that make a claim. A code's first digit is the claim, and 0 is none."""
    for row in _table(path).rename(columns={"label": "claim"}).to_dict("records"):
        if digit := int(row["claim"][0]):
            yield Post(row["text"], labels=[(CLAIM.name, None, CLAIM.labels[digit - 1])])


def flicc(path: Path) -> Iterator[Post]:
    """Its contrarian tweets. The rest is mostly from CARDS."""
    for row in _table(path).to_dict("records"):
        if row["Source"].startswith("hamburg") and row["Claim"].startswith(tuple("12345")):
            claim = CLAIM.labels[int(row["Claim"][0]) - 1]
            labels: list = [(CLAIM.name, None, claim), (STANCE.name, STANCE.target, "deny")]
            yield Post(row["text"], "x", labels=labels)


def vast(path: Path) -> Iterator[Post]:
    """For training, no paraphrased targets. For scoring, only targets that training lacks."""
    rows = _table(path)
    if "type_idx" in rows:
        rows = rows.loc[rows["type_idx"] != "3", ["post", "new_topic", "label"]]
    else:
        rows = rows.loc[rows["seen?"] == "0", ["Tweet", "Target 1", "Stance 1"]]
    stances = {"1": "believe", "2": "ambiguous", "0": "deny"}
    stances |= {"FAVOR": "believe", "NONE": "ambiguous", "AGAINST": "deny"}
    for text, target, label in rows.itertuples(index=False):
        yield Post(text, labels=[(STANCE.name, target, stances[label])])
