"""Made-up rows in the layouts of the public corpora, served from a mirror."""

import hashlib
import json
from typing import get_args

import pandas as pd
import pytest

from climate_pipeline.corpus.public import CORPORA
from climate_pipeline.corpus.public.files import PublicFile
from climate_pipeline.corpus.public.model_labelled import LABELS_FOLDER
from climate_pipeline.questions import BUILT_IN, SENTIMENT
from climate_pipeline.settings.corpora import Corpus


@pytest.fixture
def first_post(tmp_path, monkeypatch):
    monkeypatch.setenv("CLIMATE_PIPELINE_MIRROR", str(tmp_path))
    monkeypatch.setenv("CLIMATE_PIPELINE_CACHE", str(tmp_path / "cache"))

    def read(corpus, name, content):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
        file = PublicFile(name, "sha256:" + hashlib.sha256(content).hexdigest(), "unused", "test")
        return next(CORPORA[corpus].rows(file)).post

    return read


def test_debagreement(first_post):
    header = (
        ",label,msg_id_parent,msg_id_child,submission_id,body_parent,body_child,submission_text,"
        "subreddit,author_parent,exact_time,author_child,datetime,agreement_fraction\n"
    )
    row = "0,0,p,c,s,Hot,Not,Title,climate,al,1600000000,bo,01/02/2020 03:04,0.67\n"
    post = first_post("debagreement-fifth", "a.csv", (header + row).encode())
    assert (post.parent.text, post.text, post.labels[0][2], post.votes) == (
        "Hot",
        "Not",
        "disagree",
        0.67,
    )
    assert (post.thread, post.time, post.parent.author) == ("s", 1600000000000, "al")


def test_waterloo(first_post):
    post = first_post(
        "waterloo", "a.csv", b"sentiment,message,tweetid\n2,It$q$s news,1050118621198921728\n"
    )
    assert (post.text, post.labels[0][2], post.target) == (
        "It's news",
        "ambiguous",
        "climate change",
    )
    assert pd.Timestamp(post.time, unit="ms").floor("s") == pd.Timestamp("2018-10-10 20:19:24")


def test_climatestance(first_post):
    post = first_post(
        "climatestance", "a.parquet", pd.DataFrame({"label": [2], "text": "No"}).to_parquet()
    )
    assert (post.labels[0][2], post.target, post.official_split) == (
        "deny",
        "climate action",
        "test",
    )


def test_semeval(first_post):
    content = 'ID\tTarget\tTweet\tStance\r\n1\tAtheism\t"It’s so #SemST\tFAVOR\r\n'.encode("cp1252")
    post = first_post("semeval2016", "a.txt", content)
    assert (post.text.strip(), post.labels[0][2], post.target) == ('"It’s so', "believe", "Atheism")


def test_settings_offer_every_corpus_and_each_has_files():
    assert set(get_args(Corpus)) == set(CORPORA) and all(c.files for c in CORPORA.values())


def test_model_labels_join_their_texts_by_id_and_say_who_made_them(first_post):
    labels = pd.read_csv(LABELS_FOLDER / "reddit-threads.csv").dropna()
    row = labels[labels["split"] == "validation"].iloc[0]
    comments = [{"ID": id, "Content": id.upper(), "Author": "al"} for id in ("other", row["id"])]
    content = json.dumps([{"ID": "t", "Title": "Hot", "Comments": comments}]).encode()
    post = first_post("reddit-threads", "reddit_threads/climate.json", content)
    assert (post.text, post.thread, post.author) == (row["id"].upper(), "t", None)
    assert post.official_split == "validation" and post.provenance.startswith("model-labelled")
    assert {task: label for task, _, label in post.labels} == dict(
        row[["topic", "stance", "claim"]]
    )


@pytest.mark.parametrize("file", sorted(LABELS_FOLDER.glob("*.csv")), ids=lambda file: file.stem)
def test_model_labels_hold_known_labels_and_nobody_elses_text(file):
    table = pd.read_csv(file, dtype=str)
    if "text" in table:
        corpus = CORPORA[file.stem]
        assert corpus.credit.startswith("model-written")
        assert len(list(corpus.rows(*corpus.files))) == len(table)
        return
    for task in table.columns.drop(["id", "split", "target"], errors="ignore"):
        assert set(table[task].dropna()) <= set((BUILT_IN | {"sentiment": SENTIMENT})[task].labels)
    assert table.groupby("id")["split"].nunique().max() <= 1


def test_new_targets_are_never_trained_on():
    new, *trained = (
        set(pd.read_csv(LABELS_FOLDER / f"{name}.csv")["target"].str.lower())
        for name in ("new-targets", "climate-targets", "varied-targets", "arguments")
    )
    assert len(new) == 7 and new.isdisjoint(set().union(*trained))


def test_cards_keeps_the_paragraphs_with_a_claim(first_post):
    post = first_post("cards", "a.csv", b"text,claim\nNothing,0_0\nIt is the sun,2_1\n")
    assert (post.text, post.labels) == ("It is the sun", [("claim", None, "not_us")])


def test_vast_is_scored_on_unseen_targets(first_post):
    content = b"Tweet,Target 1,Stance 1,seen?\nA,zoos,FAVOR,1\nB,parks,AGAINST,0\n"
    assert first_post("vast", "a.csv", content).labels == [("stance", "parks", "deny")]
