import json
import random
from compression import zstd

import pandas as pd
import pytest

from climate_pipeline.errors import PipelineError
from climate_pipeline_tests.corpus.reading import lines, read


def comment(id, parent, body, **fields):
    return {
        "id": id,
        "parent_id": parent,
        "link_id": "t3_100",
        "body": body,
        "author": "someone",
        "subreddit": "climate",
        "created_utc": 1600000000,
    } | fields


SUBMISSION = {"id": "100", "title": "Title", "selftext": "[removed]", "created_utc": "1600000000"}
COMMENTS = [
    comment("100", "t3_100", "Same id as the submission &amp; &gt; it"),
    comment("b", "t1_100", "Second level"),
    comment("c", 11, "Parent as an integer"),
    comment("d", None, "No parent field"),
    comment("e", "t1_gone", "Orphan"),
    comment("f", "t1_b", "[deleted]"),
    comment("g", "t1_f", "Under a deleted one"),
]


@pytest.mark.parametrize("seed", range(4))
def test_reddit_pairs_are_rebuilt_across_files_in_any_order(tmp_path, seed):
    values = random.Random(seed).sample([SUBMISSION, *COMMENTS], 8)
    window = {zstd.CompressionParameter.window_log: 31}
    compressor = zstd.ZstdCompressor(options=window)
    dump = compressor.compress(lines(*values[:4]).encode()) + compressor.flush()
    found = read(tmp_path, {"RC_2020-09.zst": dump, "more.ndjson": lines(*values[4:])})
    assert set(found.pairs) == {
        ("Title", "Same id as the submission & > it"),
        ("Same id as the submission & > it", "Second level"),
        ("Second level", "Parent as an integer"),
        ("Title", "No parent field"),
    }
    assert found.counts == {"read": 7, "deleted": 1}
    assert set(found.posts["thread"]) == {"100"}
    assert set(found.posts["time"]) == {pd.Timestamp("2020-09-13 12:26:40", tz="UTC")}


def test_an_edited_comment_is_still_one_post(tmp_path):
    first = [comment("a", "t3_100", "Before"), comment("b", "t1_a", "Reply")]
    found = read(
        tmp_path, {"1.jsonl": lines(*first), "2.jsonl": lines(comment("a", "t3_100", "After"))}
    )
    assert (found.texts, found.pairs) == (["Before", "Reply"], [("Before", "Reply")])
    assert found.counts == {"read": 2, "duplicate": 1}


def test_filters_apply_while_reading(tmp_path):
    dump = lines(
        comment("a", None, "Warming is here"),
        comment("b", None, "Warming is here", subreddit="cats"),
        comment("c", None, "Swarming bees"),
        comment("d", None, "Warming later", created_utc=1600100000),
    )
    filters = {"subreddits": ["r/Climate"], "keywords": ["warm"], "until": "2020-09-13"}
    found = read(tmp_path, {"a.jsonl": dump}, filters=filters)
    assert (list(found.posts["id"]), found.counts) == (["a"], {"read": 1, "filtered": 3})


def test_one_broken_line_does_not_stop_a_dump(tmp_path):
    dump = '{"id": "x", "bo\n' + lines(*COMMENTS[:3], comment("z", None, "Hot", link_title=2050))
    found = read(tmp_path, {"a.jsonl": dump})
    assert found.counts == {"read": 3, "rejected": 2}
    assert list(found.rejected["line"]) == [1, 5]


@pytest.mark.parametrize(
    "header",
    [
        "id,parent_id,link_id,body,subreddit,author,created_utc,title",
        "comment_id,parent_id,post_id,self_text,subreddit,author_name,created_time,post_title",
    ],
)
def test_praw_and_kaggle_tables(tmp_path, header):
    rows = "a,t3_s,t3_s,Top,climate,x,1600000000.0,T\nb,t1_a,t3_s,Under,climate,y,1600000001.0,T\n"
    found = read(tmp_path, {"a.csv": f"{header}\n{rows}"})
    assert found.pairs == [("Top", "Under")]
    assert found.posts[["platform", "thread", "community"]].iloc[0].tolist() == [
        "reddit",
        "s",
        "climate",
    ]


def test_a_table_of_submissions(tmp_path):
    files = {
        "s.csv": "id,title,selftext,subreddit\ns,Title,Body,climate\n",
        "c.csv": "id,parent_id,body,subreddit\na,t3_s,Top,climate\n",
    }
    assert read(tmp_path, files).pairs == [("Title\n\nBody", "Top")]


def v2(id, text, **fields):
    return {
        "id": id,
        "text": text,
        "author_id": "9",
        "created_at": "2021-04-01T10:00:00.000Z",
    } | fields


def refers(kind, id, **fields):
    return [{"type": kind, "id": id} | fields]


ORIGINAL, PARENT = v2("1", "The whole original"), v2("2", "The parent")
PAGE = {
    "data": [
        v2("3", "RT @a: The who…", referenced_tweets=refers("retweeted", "1")),
        v2("4", "The reply", referenced_tweets=refers("replied_to", "2")),
        v2("5", "A long…", note_tweet={"text": "A long post"}),
    ],
    "includes": {"tweets": [ORIGINAL, PARENT]},
}
FLAT = [
    v2("3", "RT @a: The who…", referenced_tweets=refers("retweeted", **ORIGINAL)),
    v2("4", "The reply", referenced_tweets=refers("replied_to", **PARENT)),
    PAGE["data"][2],
]


@pytest.mark.parametrize(
    "content",
    [
        lines(PAGE, {"meta": {"result_count": 0}}),
        json.dumps(PAGE, indent=2),
        lines(*FLAT),
        lines(*({"data": tweet, "includes": PAGE["includes"]} for tweet in PAGE["data"])),
    ],
    ids=["page", "indented", "flattened", "streamed"],
)
def test_api_v2(tmp_path, content):
    found = read(tmp_path, {"a.json": content})
    assert found.texts == ["The whole original", "The reply", "A long post"]
    assert list(found.posts["is_retweet"]) == [True, False, False]
    assert (found.pairs, found.counts) == ([("The parent", "The reply")], {"read": 3})


def test_a_parent_that_was_also_collected_is_one_post(tmp_path):
    found = read(tmp_path, {"a.jsonl": lines(PAGE, {"data": [PARENT], "includes": {}})})
    assert found.texts.count("The parent") == 1
    assert (len(found.pairs), found.counts) == (1, {"read": 4})


def test_api_errors_are_rejected_and_users_refused(tmp_path):
    found = read(tmp_path, {"a.jsonl": lines(PAGE, {"errors": [{"title": "Gone"}]})})
    assert list(found.rejected["reason"]) == ["the API sent an error instead of posts"]
    users = {"data": [{"id": "1", "username": "a"}], "includes": {"tweets": [ORIGINAL]}}
    with pytest.raises(PipelineError, match="users.jsonl holds no posts"):
        read(tmp_path, {"users.jsonl": lines(users)})


def test_twarcs_csv(tmp_path):
    header = "id,referenced_tweets.replied_to.id,referenced_tweets.retweeted.id,author.name,text"
    found = read(tmp_path, {"a.csv": f"{header}\n1,,7,Al,Two\\nlines\n2,1,,Bo,Reply\n"})
    assert found.pairs == [("Two\nlines", "Reply")]
    assert list(found.posts["is_retweet"]) == [True, False]
    assert found.posts["extra"].isna().all()


def v1(id, **fields):
    return {
        "id_str": id,
        "created_at": "Wed Oct 10 20:19:24 +0000 2018",
        "user": {"id_str": "9"},
    } | fields


def capture(id, text, **legacy):
    return {"rest_id": id, "legacy": v1(id, full_text=text, user_id_str="9", **legacy)}


NOTE = {"note_tweet": {"note_tweet_results": {"result": {"text": "Whole"}}}}
V1 = [
    v1(
        "1",
        text="RT @a: Wh…",
        retweeted_status=v1("0", text="Wh…", extended_tweet={"full_text": "Whole"}),
    ),
    v1("2", text="Re…", full_text="Reply", in_reply_to_status_id_str="1"),
]
RETWEET = capture(
    "1", "RT @a: Wh…", retweeted_status_result={"result": {"tweet": capture("0", "Wh…") | NOTE}}
)
ZEESCHUIMER = [{"data": RETWEET}, {"data": capture("2", "Reply", in_reply_to_status_id_str="1")}]


@pytest.mark.parametrize("values", [V1, ZEESCHUIMER], ids=["v1.1", "zeeschuimer"])
def test_api_v1_and_zeeschuimer(tmp_path, values):
    found = read(tmp_path, {"a.ndjson": lines(*values, values[0])})
    assert (found.pairs, found.counts) == ([("Whole", "Reply")], {"read": 2, "duplicate": 1})
    assert list(found.posts["is_retweet"]) == [True, False]
    assert found.posts["time"][0] == pd.Timestamp("2018-10-10 20:19:24", tz="UTC")
