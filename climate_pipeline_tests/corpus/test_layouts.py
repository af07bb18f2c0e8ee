"""One made-up exchange, as each tool exports it. Nina posts, and Omar answers a day later."""

import json

import pandas as pd
import pytest

from climate_pipeline_tests.corpus.reading import lines, read

POST, REPLY = "The lake froze late this winter", "It isn’t a trend after one year"
A, B = "1500000000000000310", "1500000000999000427"
DAY_1, DAY_2 = "2022-02-20T08:30:00Z", "2022-02-21T08:30:00Z"
UNIX_1, UNIX_2 = 1645345800, 1645432200
TWEET_1, TWEET_2 = f"https://twitter.com/nina_k/status/{A}", f"https://x.com/omar_t/status/{B}"
THREAD = "https://www.reddit.com/r/lakes/comments/ab12c/late_ice/"
URI_1, URI_2 = (f"at://did:plc:{name}/app.bsky.feed.post/3k{name[0]}" for name in ("nina", "omar"))
SUBMISSION = {"id": "ab12c", "title": POST, "author": "nina_k", "created_utc": UNIX_1}
COMMENT = {"id": "hx1", "body": REPLY, "author": "omar_t", "created_utc": UNIX_2}


def table(*rows):
    return "\n".join(",".join(map(str, row)) if isinstance(row, tuple) else row for row in rows)


def listing(*children):
    things = [{"kind": kind, "data": data} for kind, data in children]
    return {"kind": "Listing", "data": {"children": things}}


def archived(id, text, day, **fields):
    date = f"Sun Feb {day} 08:30:00 +0000 2022"
    return {"tweet": {"id_str": id, "full_text": text, "created_at": date} | fields}


def record(text, day, parent=None):
    reply = {"reply": {"parent": {"uri": parent}, "root": {"uri": parent}}} if parent else {}
    return {"text": text, "createdAt": day, "langs": ["en"]} | reply


def event(name, collection="app.bsky.feed.post", **commit):
    commit |= {"collection": collection, "rkey": f"3k{name[0]}"}
    return {"did": f"did:plc:{name}", "time_us": 1, "kind": "commit", "commit": commit}


def video_comment(id, name, day, **fields):
    author = {"authorDisplayName": f"@{name}", "authorChannelId": {"value": f"UC{name}"}}
    return {"id": id, "snippet": author | {"publishedAt": day} | fields}


VIEW_1 = {"uri": URI_1, "author": {"handle": "nina.bsky.social"}, "record": record(POST, DAY_1)}
VIEW_2 = {"uri": URI_2, "author": {"handle": "omar.me"}, "record": record(REPLY, DAY_2, URI_1)}
VIDEO_THREAD = {
    "id": "Ug1",
    "snippet": {
        "videoId": "v1",
        "topLevelComment": video_comment("Ug1", "nina", DAY_1, textOriginal=POST),
    },
    "replies": {
        "comments": [
            video_comment("Ug1.r", "omar", DAY_2, textDisplay=f"<b>{REPLY}</b>", parentId="Ug1")
        ]
    },
}

# For each file: its layout, its platform and its content.
EXPORTS = {
    "convokit.jsonl": ("ConvoKit", "reddit", lines(*(
        {
            "id": id, "conversation_id": "ab12c", "text": text, "speaker": name,
            "meta": {"subreddit": "lakes"}, "reply-to": parent, "timestamp": time,
        }
        for id, text, name, parent, time in [
            ("ab12c", POST, "nina_k", None, UNIX_1), ("hx1", REPLY, "omar_t", "ab12c", UNIX_2),
        ]
    ))),
    "listing.json": ("Reddit's JSON", "reddit", json.dumps([
        listing(("t3", SUBMISSION)),
        listing(("t1", COMMENT | {"link_id": "t3_ab12c", "replies": listing(("more", {}))})),
    ])),
    "nested.json": ("table", "reddit", json.dumps([{
        "ID": "ab12c", "Title": POST, "Content": "", "Author": "nina_k", "Created": DAY_1,
        "Comments": [{"ID": "hx1", "Content": REPLY, "Author": "omar_t", "Created": DAY_2}],
    }])),
    "extractor.csv": ("RedditExtractoR", "reddit", table(
        "url,author,date,timestamp,comment,comment_id",
        (THREAD, "nina_k", "2022-02-20", UNIX_1, POST, "3"),
        (THREAD, "omar_t", "2022-02-21", UNIX_2, REPLY.replace("’", "\x19"), "3_1"),
    )),
    "decimal.csv": ("table", "reddit", table(
        "id,link_id,parent_id,body,author,subreddit,created_utc",
        ("hx10000", "t3_ab12c", "", POST, "nina_k", "lakes", UNIX_1),
        ("hx10001", "t3_ab12c", f"{int('hx10000', 36)}.0", REPLY, "omar_t", "lakes", UNIX_2),
    )),
    "rtweet.csv": ("rtweet", "x", table(
        "user_id,status_id,created_at,screen_name,text,reply_to_status_id,status_url",
        ("x1", f"x{A}", DAY_1, "nina_k", POST, "NA", TWEET_1),
        ("x2", f"x{B}", DAY_2, "omar_t", REPLY, f"x{A}", TWEET_2),
    )),
    "nodexl.csv": ("NodeXL", "x", table(
        ",,Labels,Do Not Edit,Other Columns,,,",
        "Vertex 1,Vertex 2,Label,ID,Tweet,Tweet Date (UTC),Imported ID,In-Reply-To Tweet ID",
        ("nina_k", "omar_t", "omar_t", 3, POST, "20/02/2022 08:30", A, ""),
        ("nina_k", "third", "third", 4, POST, "20/02/2022 08:30", A, ""),
        ("omar_t", "nina_k", "nina_k", 5, REPLY, "21/02/2022 08:30", B, A),
    )),
    "brandwatch.csv": ("Brandwatch", "x", table(
        "Date,Title,Url,Author,Full Text,Thread Entry Type,Thread Id,Twitter Reply to",
        (DAY_1, "nina_k: The lake", TWEET_1, "nina_k", POST, "post", 0, ""),
        (DAY_2, "omar_t: It", TWEET_2, "omar_t", REPLY, "reply", A, TWEET_1),
    )),
    "snscrape.jsonl": ("snscrape", "x", lines(*(
        {
            "url": url, "date": day, "rawContent": text, "id": int(id),
            "user": {"username": url.split("/")[3], "id": day}, "inReplyToTweetId": parent,
        }
        for url, day, text, id, parent in [
            (TWEET_1, DAY_1, POST, A, None), (TWEET_2, DAY_2, REPLY, B, int(A)),
        ]
    ))),
    "floats.csv": ("table", "x", table(
        "id,in_reply_to_status_id,username,posted,text",
        (A, "", "nina_k", DAY_1, POST), (B, float(A), "omar_t", DAY_2, REPLY),
    )),
    "links.csv": ("table", "x", table(
        "id,Reply To,when,text,owner",
        (TWEET_1, "", DAY_1, POST, "nina_k"), (TWEET_2, TWEET_1, DAY_2, REPLY, "omar_t"),
    )),
    "tweets.js": ("X archive", "x", "window.YTD.tweets.part0 = " + json.dumps(
        [archived(A, POST, 20), archived(B, REPLY, 21, in_reply_to_status_id_str=A)], indent=1
    )),
    "pairs.csv": ("Bluesky table", "bluesky", table(
        "DID,Handle,CreatedAt,Text,Parent DID,Parent CreatedAt,Parent Text",
        ("did:plc:nina", "nina.me", DAY_1, POST, "", "", ""),
        ("did:plc:omar", "omar.me", DAY_2, REPLY, "did:plc:nina", DAY_1, POST),
    )),
    "bluesky.csv": ("Bluesky table", "bluesky", table(
        "uri,text,created_at,reply_to", (URI_1, POST, DAY_1, ""), (URI_2, REPLY, DAY_2, URI_1),
    )),
    "search.json": ("Bluesky API", "bluesky", json.dumps({"posts": [VIEW_1, VIEW_2]})),
    "feed.json": ("Bluesky API", "bluesky", json.dumps(
        {"feed": [{"post": VIEW_1}, {"post": VIEW_2, "reply": {"parent": VIEW_1}}]}
    )),
    "thread.json": ("Bluesky API", "bluesky", json.dumps(
        {"thread": {"post": VIEW_1, "replies": [{"post": VIEW_2}, {"uri": "", "blocked": True}]}}
    )),
    "jetstream.jsonl": ("Jetstream", "bluesky", lines(
        event("nina", record=record(POST, DAY_1)),
        event("omar", "app.bsky.feed.like", record={"createdAt": DAY_1}),
        event("omar", record=record(REPLY, DAY_2, URI_1)),
        event("third", operation="delete"),
    )),
    "threads.json": ("YouTube Data API", "youtube", json.dumps([{"items": [VIDEO_THREAD]}])),
    "downloader.jsonl": ("youtube-comment-downloader", "youtube", lines(*(
        {"cid": id, "text": text, "time": "a year ago", "channel": name, "time_parsed": time}
        for id, text, name, time in [
            ("Ug1", POST, "nina", UNIX_1), ("Ug1.r", REPLY, "omar", UNIX_2),
        ]
    ))),
}  # fmt: skip


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_gives_its_posts_dates_and_pairs_and_no_names(tmp_path, name):
    layout, platform, content = EXPORTS[name]
    found = read(tmp_path, {name: content})
    posts = found.posts
    assert list(posts["text"]) == [POST, REPLY]
    assert list(posts["time"]) == list(pd.to_datetime([DAY_1, DAY_2]))
    assert set(posts["platform"]) == {platform}
    assert posts["author"].nunique() == (0 if layout == "X archive" else 2)
    assert found.pairs == [(POST, REPLY)]
    assert f':""{layout.lower()}"",' in found.stored and ",rejected," not in found.stored
    assert "nina" not in found.stored and "omar" not in found.stored


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ("title,id,body\nA link,a,\nAsk,b,Why?\nComment,c,So", ["A link", "Ask\n\nWhy?", "So"]),
        ("post_title,post_text\nA link,\nAsk,Why?", ["A link", "Ask\n\nWhy?"]),
        ("post_id,post_title\na,One\nb,Two", ["One", "Two"]),
        ("title,body\nThread,Yes\nThread,No", ["Yes", "No"]),
        ("title,comment_text\nOne,Yes\nTwo,No", ["Yes", "No"]),
        ("title,body,comment\nAsk,Why?,Yes\nAsk,Why?,No", ["Yes", "No"]),
        ("text,comment\nHot,checked\nCold,", ["Hot", "Cold"]),
        ("post_id,comment_text\na,Source?\na,Source?\na,No", ["Source?", "Source?", "No"]),
        ("title,content\nOne,\"{'author': 'x'}\"", ["One"]),
    ],
)
def test_the_values_decide_what_the_text_is(tmp_path, content, texts):
    assert read(tmp_path, {"a.csv": content}).texts == texts


def test_a_link_gives_the_id_thread_and_subreddit(tmp_path):
    post = read(tmp_path, {"a.csv": f"source,body\n{THREAD}hx1/,{REPLY}"}).posts.iloc[0]
    assert list(post[["platform", "id", "thread", "community"]]) == [
        "reddit", "hx1", "ab12c", "lakes",
    ]  # fmt: skip


@pytest.mark.parametrize(
    "content",
    [
        "tweet,date,time,timezone,created_at\nHot,2022-02-20,14:00:00,+0530,2022-02-20 14:00 IST",
        "tweet,date,time,timezone\nHot,2022-02-20,03:30:00,-500",
        "text,user_created,Datum\nHot,2009-01-01,2022-02-20 08:30",
        "text,date\nHot,22-02-20 08:30\nCold,22-03-01 09:00",
        f"id,thread_id,body,timestamp,unix_timestamp\n1,1,Hot,2022-02-20 09:30,{UNIX_1}",
    ],
)
def test_the_time_is_found(tmp_path, content):
    assert read(tmp_path, {"a.csv": content}).posts["time"][0] == pd.Timestamp(DAY_1)


def test_academictwitters_companion_files_are_context(tmp_path):
    retweet = {"id": "2", "text": "RT @a: The…", "referenced_tweets": [{"type": "retweeted"}]}
    retweet["referenced_tweets"][0]["id"] = "1"
    reply = {"id": "3", "text": REPLY, "referenced_tweets": [{"type": "replied_to", "id": "1"}]}
    files = {
        "data_1.json": json.dumps([retweet, reply, {"id": "4", "text": "Plain"}]),
        "users_1.json": json.dumps({"users": [], "tweets": [{"id": "1", "text": POST}]}),
        "users_2.json": json.dumps({"users": [{"id": "9", "username": "nina_k"}]}),
    }
    found = read(tmp_path, files)
    assert (found.texts, found.pairs) == ([POST, REPLY, "Plain"], [(POST, REPLY)])
    assert found.counts == {"read": 3}
    assert "companion" in found.readings["layout"][2]


def test_an_edited_post_counts_once_and_keeps_its_replies(tmp_path):
    content = lines(
        {"id": "1", "text": "Frist", "edit_history_post_ids": ["1"]},
        {
            "id": "2",
            "text": "Fi…",
            "note_post": {"text": POST},
            "edit_history_post_ids": ["1", "2"],
        },
        {"id": "3", "text": REPLY, "referenced_posts": [{"type": "replied_to", "id": "1"}]},
    )
    found = read(tmp_path, {"a.jsonl": content})
    assert (found.texts, found.pairs) == ([POST, REPLY], [(POST, REPLY)])


def test_notices_in_a_stream_are_no_rows(tmp_path):
    capture = {"id": "1", "legacy": {"id_str": "1", "full_text": POST}}
    content = lines({"limit": {"track": 3}}, capture, {"delete": {"status": {"id_str": "7"}}})
    assert read(tmp_path, {"a.jsonl": content}).counts == {"read": 1}


def test_each_file_says_how_it_was_read(tmp_path):
    files = {
        "empty.csv": "text,note\n,One\n,Two\nThree,\n",
        "orphans.csv": "id,parent_id,text\n5,8,Wet\n",
        "rounded.csv": f"id,parent_id,text\n{A},,Hot\n{B},1.5E+18,No\n",
        "sound.csv": f"id,parent,text,Datum,topic,label\n1,,Hot,{DAY_1},ice,pro\n2,1,No,,ice,\n",
    }
    empty, orphans, rounded, sound = read(tmp_path, files).readings.itertuples()
    assert "Most rows (2) are empty" in empty.warnings
    assert "No reply has its parent" in orphans.warnings
    assert "rounded the ids" in rounded.warnings
    assert sound.fields == (
        "text from 'text', id from 'id', parent_id from 'parent', time from 'Datum', "
        "stance from 'label'"
    )
    assert (sound.unread, sound.posts, sound.dated, sound.parent_found) == ("topic", 2, 1, 1)
    assert pd.isna(sound.warnings)
