"""Made-up rows in the layouts of the public corpora, served from a mirror."""

import hashlib

import pandas as pd
import pytest

from climate_pipeline.corpus.public import CORPORA, PublicFile


@pytest.fixture
def first_post(tmp_path, monkeypatch):
    monkeypatch.setenv("CLIMATE_PIPELINE_MIRROR", str(tmp_path))
    monkeypatch.setenv("CLIMATE_PIPELINE_CACHE", str(tmp_path / "cache"))

    def read(corpus, name, content):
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
