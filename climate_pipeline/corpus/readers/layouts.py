"""The tables that known tools write. A new tool is one more entry in LAYOUTS."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from climate_pipeline.corpus.readers.ids import parse_link
from climate_pipeline.corpus.readers.names import plain
from climate_pipeline.corpus.repair import without_markup

Fields = dict[str, str]


@dataclass(frozen=True)
class Layout:
    name: str
    platform: str | None = None
    signs: str = ""
    """A table is in this layout if it has all of these columns."""
    fields: Fields = field(default_factory=dict)
    """Where fields are, best first, with dots for nested JSON. "" leaves a field unread.

    A field that is not listed, or not there, is looked for by its usual names.
    """
    mend: Callable[[Fields], None] | None = None
    """Puts a row's fields into their usual form."""
    sign_value: str = ""
    """Where other tools use the same names: a pattern that a value in the last of them fits."""

    def fits(self, names: list[str], sample: Sequence[Sequence[str]]) -> bool:
        signs = list(map(plain, self.signs.split()))
        if not set(signs) <= set(names):
            return False
        at = names.index(signs[-1])
        cells = (row[at] for row in sample if at < len(row))
        return not self.sign_value or any(re.fullmatch(self.sign_value, cell) for cell in cells)


def _real_line_breaks(row: Fields) -> None:
    row["text"] = row.get("text", "").replace("\\n", "\n")


def _plain_text(row: Fields) -> None:
    row["text"] = without_markup(row.get("text", ""))


def _ids_without_x(row: Fields) -> None:
    for name in row.keys() & {"id", "parent_id", "author"}:
        if row[name][1:].isdigit():
            row[name] = row[name].removeprefix("x")


def _time_from_parts(row: Fields) -> None:
    """`created_at` is Unix time in early versions, and later names its zone only in words."""
    if not row.get("time"):
        return
    zone, moment = row.get("zone", "").strip(), row.get("moment", "")
    # A spreadsheet turns +0300 into 300.
    zone = f"{int(zone):+05}" if zone.lstrip("+-").isdecimal() else zone
    row["time"] = moment if moment.isdigit() else f"{row['time']} {row.get('clock', '')} {zone}"


def _zero_is_no_thread(row: Fields) -> None:
    if row.get("thread") == "0":
        row["thread"] = ""


# RedditExtractoR keeps only the last byte of typographic marks.
_CUT_MARKS = str.maketrans("\x13\x14\x18\x19\x1c\x1d", "–—‘’“”")


def _paths_as_ids(row: Fields) -> None:
    """A comment is named by its path in its thread: 1_2 is the second reply to comment 1."""
    for name in row.keys() & {"text", "title"}:
        row[name] = row[name].translate(_CUT_MARKS)
    if (link := parse_link(row.get("link", ""))) and (path := row.get("path", "").strip()):
        above = path.rpartition("_")[0]
        row["id"] = f"{link.thread}_{path}"
        row["parent_id"] = f"t1_{link.thread}_{above}" if above else f"t3_{link.thread}"


def _parent_in_id(row: Fields) -> None:
    """On YouTube, a reply's id is its parent's id, a dot, and more."""
    row["parent_id"] = row.get("id", "").rpartition(".")[0]


LAYOUTS = (
    Layout(
        "RedditExtractoR", "reddit", "url comment comment_id",
        {"path": "comment_id", "id": "", "link": "url"}, _paths_as_ids,
        sign_value=r"\d{1,4}(_\d{1,4})+",
    ),
    Layout(
        "RedditExtractoR 2", "reddit", "url comment structure comm_date",
        {
            "path": "structure", "id": "", "link": "url", "text": "comment", "author": "user",
            "handle": "", "time": "comm_date",
        },
        _paths_as_ids,
    ),
    Layout("RedditExtractoR", "reddit", "url title text subreddit comments", {}, _paths_as_ids),
    Layout(
        "ConvoKit", None, "id text reply_to timestamp",
        {
            "parent_id": "reply_to", "author": "speaker user", "thread": "conversation_id root",
            "community": "meta.subreddit",
        },
    ),
    Layout("PRAW", "reddit", "title body comms_num", {"time": "created"}),
    Layout("twarc-csv", "x", "referenced_tweets.replied_to.id", {}, _real_line_breaks),
    Layout("twarc-csv", "x", "referenced_tweets.retweeted.id", {}, _real_line_breaks),
    Layout(
        "rtweet", "x", "status_id reply_to_status_id",
        {"parent_id": "reply_to_status_id"}, _ids_without_x,
    ),
    Layout(
        "snscrape", "x", "url date user inReplyToTweetId",
        {
            "text": "rawContent content", "author": "user.id", "handle": "user.username",
            "retweet": "retweetedTweet",
        },
    ),
    Layout(
        "twint", "x", "tweet date time timezone",
        {
            "time": "date", "clock": "time", "zone": "timezone", "moment": "created_at",
            "parent_id": "", "retweet": "retweet",
        },
        _time_from_parts,
    ),
    Layout(
        "NodeXL", "x", "vertex_1 vertex_2 tweet",
        {
            "id": "imported_id", "author": "vertex_1", "time": "tweet_date_utc",
            "link": "twitter_page_for_tweet", "retweet": "retweet_id", "label": "",
        },
    ),
    Layout(
        "Brandwatch", None, "url thread_entry_type",
        {
            "text": "full_text snippet", "title": "", "id": "", "link": "url", "author": "author",
            "parent_id": "twitter_reply_to x_reply_to",
            "retweet": "twitter_retweet_of x_repost_of",
        },
        _zero_is_no_thread,
    ),
    Layout(
        "4CAT", None, "id thread_id body unix_timestamp",
        {"time": "unix_timestamp", "language": "language_guess", "title": "subject"},
    ),
    Layout(
        "Bluesky table", "bluesky", "uri record.text",
        {
            "text": "record.text", "time": "record.createdAt", "language": "record.langs",
            "parent_id": "record.reply.parent.uri", "thread": "record.reply.root.uri",
        },
    ),
    Layout(
        "Bluesky table", "bluesky", "text uri",
        {
            "id": "uri", "parent_id": "reply_parent_uri reply_parent",
            "thread": "reply_root_uri reply_root root_uri",
        },
        sign_value="at://.*",
    ),
    Layout("Bluesky table", "bluesky", "did text"),
    Layout(
        "YouTube table", "youtube", "id snippet.textOriginal",
        {
            "text": "snippet.textOriginal", "time": "snippet.publishedAt",
            "author": "snippet.authorChannelId.value", "handle": "snippet.authorDisplayName",
            "parent_id": "snippet.parentId", "thread": "snippet.videoId",
        },
    ),
    Layout("YouTube table", "youtube", "textOriginal", {"text": "textOriginal"}),
    Layout("YouTube table", "youtube", "textDisplay", {"text": "textDisplay"}, _plain_text),
    Layout(
        "YouTube Data Tools", "youtube", "text isReplyTo", {"parent_id": "isReplyTo"}, _plain_text
    ),
    Layout(
        "youtube-comment-downloader", "youtube", "cid text channel time_parsed",
        {"id": "cid", "author": "channel", "time": "time_parsed"}, _parent_in_id,
    ),
    Layout("YouTube table", "youtube", "video_id"),
)  # fmt: skip
ANY_TABLE = Layout("table")


def layout_of(header: Sequence[str], sample: Sequence[Sequence[str]]) -> Layout:
    names = list(map(plain, header))
    return next((layout for layout in LAYOUTS if layout.fits(names, sample)), ANY_TABLE)
