"""Whose posts count, and what is stored about them."""

import json

import pandas as pd
import pytest

from climate_pipeline.corpus.bots import Bots
from climate_pipeline.corpus.language import languages_of
from climate_pipeline.corpus.privacy import without_user_names
from climate_pipeline.corpus.readers.post import Post
from climate_pipeline_tests.corpus.reading import lines, read


def test_authors_leave_only_keyed_pseudonyms(tmp_path):
    content = (
        "id,text,author,owner,reply_to,subreddit,title,user_location\n"
        "https://social.example/alice/1,A,Alice,alice,alice_2,u_Alice,/u/alice on Ice,Oslo\n"
        "2,B,alice,alice,alice_2,ice,/u/alice on Ice,\n"
        "3,C,[deleted],alice,alice_2,ice,Ask u/alice,\n"
    )
    found = read(tmp_path, {"a.csv": content}, kept=["User Location", "author"])
    posts = found.posts
    assert "alice" not in found.stored
    assert json.loads(posts["extra"][0]) == {"User Location": "Oslo"}
    assert posts["author"][0] == posts["author"][1] and pd.isna(posts["author"][2])
    other = read(tmp_path, {"a.csv": content}, secret=b"other").posts
    assert other["author"][0] != posts["author"][0]


def test_keys_and_pseudonyms_never_change(tmp_path):
    """Users' audit sheets hang on them."""
    files = {
        "a.csv": "id,text,author,date\n7,Hot,Al,2020-01-01\n1500000000000000310,Dry,Al,2020-01-01",
        "b.csv": "parent_text,reply_text\nHot,No\nHot,No\n",
        "c.jsonl": lines({"id": "a", "link_id": "t3_s", "body": "Wet", "author": "u/al"}),
    }
    posts = read(tmp_path, files).posts
    assert list(posts["uid"]) == [
        "b0c08e80972c874acf46",
        "c171ee78453c26a4013f",
        "ff57bbc275c1dbbbb576",
        "aa02ec743924da62544e",
        "69563250421a29a4658e",
        "c7b4db205a5f0a31ee75",
    ]
    assert set(posts["author"].dropna()) == {"b144e5a27a57ab37"}


def test_a_dump_keeps_the_columns_and_labels_that_the_study_names(tmp_path):
    comment = {"id": "a", "link_id": "t3_s", "body": "Hot", "score": 3, "topic": "on_topic"}
    found = read(tmp_path, {"a.jsonl": lines(comment | {"flair": {"text": "Teacher"}})},
                 kept=["score", "flair.text"])  # fmt: skip
    assert json.loads(found.posts["extra"][0]) == {"score": "3", "flair.text": "Teacher"}
    assert list(found.labels["label"]) == ["on_topic"]


@pytest.mark.parametrize(
    "name",
    [
        "@nina.bsky.social", "nina.bsky.social", "did:plc:nina2", "@@nina-k.1", "u/nina",
        "https://bsky.app/profile/nina.example.org", "https://www.youtube.com/@nina",
    ],
)  # fmt: skip
def test_names_are_masked_on_every_platform(name):
    assert without_user_names(f"Ask {name}. Or not") == "Ask @user. Or not"


def test_bots_and_notices_are_counted_apart(tmp_path):
    content = (
        "text,author_id,username,distinguished\nRules,1,AutoModerator,\nLocked,2,al,moderator\n"
        "Removed,3,ice-ModTeam,\nNews,4,IceFeed,\nHot,5,talbot,\n"
    )
    found = read(tmp_path, {"a.csv": content}, bots=["@icefeed"])
    assert (found.texts, found.counts) == (["Hot"], {"read": 1, "bot": 4})


@pytest.mark.parametrize(
    ("text", "is_bot"),
    [
        ("Be kind.\n\n*I am a bot, and this action was performed automatically.*", True),
        ("A summary. (I'm a bot)", True),
        ("Here it is. ^I ^am ^a ^bot", True),
        ("Beep boop, I'm a bot. Here is the link.", True),
        ("So I'm a bot, because I disagree?", False),
        ("> *I am a bot, and this action was performed automatically.*\n\nGood bot", False),
        ("I am a botanist.", False),
    ],
)
def test_a_bot_is_known_by_its_signature(text, is_bot):
    assert Bots([]).wrote(Post(text)) == is_bot


def test_other_languages_are_counted_whether_marked_or_detected(tmp_path):
    content = (
        "text,lang\nA,en-GB\nB,de\nC,und\nlol no,\nGlaciers keep melting faster every decade,\n"
        "Le réchauffement climatique est une arnaque,\nDie Klimakrise ist längst da,und\n"
    )
    found = read(tmp_path, {"a.csv": content})
    assert list(found.posts["language"].fillna("")) == ["en", "de", "", "", "en", "fr", "de"]
    assert found.counts == {"read": 7, "other_language": 3}


def test_a_mark_comes_before_detection():
    texts = pd.Series(["Le climat change trop vite pour nous \x07"] * 2 + [None], index=[5, 6, 7])
    marked = pd.Series(["English", None, None], index=texts.index)
    assert languages_of(texts, marked).fillna("").to_dict() == {5: "en", 6: "fr", 7: ""}
