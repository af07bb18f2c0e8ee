"""The schemas of the tables that are read from files."""

import pyarrow as pa

from climate_pipeline.schemas import (
    FLAG,
    INTEGER,
    NUMBER,
    TEXT,
    column,
)

_uid = column("uid", "The post's key in this study.")
_pair_uid = column("uid", "The pair's key in this study.")
_row_uid = column("uid", "The key of the post, or of the pair if the question is about replies.")
_id = column("id", "The post's id as its file gives it.")
_corpus = column("corpus", "'study' for raw/, or a public corpus.")
_platform = column("platform", "reddit, x, bluesky or youtube.")
_community = column("community", "The subreddit.")
_thread = column("thread", "The submission, conversation or video.")
_time = column("time", "When it was posted.", pa.timestamp("ms", "UTC"))
_language = column("language", "The language that its file gives, or else the one detected.")
_text = column("text", "The text, with escapes undone and mis-decoded characters repaired.")
_author = column("author", "A pseudonym keyed by secret.key.")
_file = column("file", "The input file.")
_line = column("line", "Its line or row there.", INTEGER)
_task = column("task", "The question's name.")
_target = column("target", "What a stance is taken towards.")
_label = column("label", "The label, as a word.")
_votes = column("votes", "The share of votes for that label.", NUMBER)
_provenance = column("provenance", "Who wrote or labelled the data, where that is stated.")
_reason = column("reason", "Why.")
_pair = [
    column("parent_uid", "The parent's key."),
    column("reply_uid", "The reply's key."),
    column("parent_text", "The parent's text."),
    column("reply_text", "The reply's text."),
]

POSTS = pa.schema([
    _uid, _id, _platform, _corpus, _community, _text, _author, _time, _language, _thread,
    column("parent_id", "The id of the post that it answers."),
    column("is_retweet", "Whether it repeats another post.", FLAG),
    column("thread_title", "The title of its submission, where its own row gives that."),
    column("handle", "The pseudonym of the account's name. `author` may be that of its id."),
    _file, _line,
    column("extra", "The columns of yours that the study keeps, as JSON."),
])  # fmt: skip
RECORDS = pa.schema([
    *POSTS,
    column(
        "status",
        "post, context (not collected itself), label, audit, deleted, filtered, bot, rejected, "
        "or reading (how the file was read).",
    ),
    column("rows", "How many input rows it accounts for.", INTEGER),
    _reason,
    column("ref", "The id by which replies refer to it."),
    column("native", "Whether that id comes straight from the platform.", FLAG),
    column("parent_ref", "The ref of its parent."),
    column("parent_uid", "Its parent's key, where the same row holds the parent."),
    column("original_ref", "For a retweet that is cut short, the ref of the whole post."),
    column("earlier_refs", "Its ids before it was edited.", pa.list_(TEXT)),
    column("labels", "Its labels.", pa.list_(pa.struct([_task, _target, _label]))),
    _target, _votes, _provenance,
    column("official_split", "The split that its corpus prescribes."),
])  # fmt: skip
REPLIES = pa.schema([
    _pair_uid, *_pair, _id, _platform, _corpus, _community, _thread, _time, _language,
    column("parent_author", "The parent's pseudonym."),
    column("reply_author", "The reply's pseudonym."),
])  # fmt: skip
ROW_COUNTS = pa.schema([
    _file,
    column("read", "Rows that became a post or a label.", INTEGER),
    column("duplicate", "Rows whose post was read before.", INTEGER),
    column("filtered", "Rows that the study's filters left out.", INTEGER),
    column("deleted", "Rows that are empty, deleted or removed.", INTEGER),
    column("bot", "Rows of bots, and moderators' notices.", INTEGER),
    column("rejected", "Rows listed in rejected_rows.", INTEGER),
    column("other_language", "Of the rows read, those left unlabelled for that.", INTEGER),
])  # fmt: skip
FILE_READINGS = pa.schema([
    _file,
    column("layout", "The tool or API that it seems to come from."),
    _platform,
    column("fields", "Which column became which field."),
    column("unread", "The columns that are not stored."),
    column("posts", "The posts that were first found in it.", INTEGER),
    column("dated", "Of those, how many have a date.", INTEGER),
    column("with_author", "How many have an author.", INTEGER),
    column("replies", "How many answer another post.", INTEGER),
    column("parent_found", "How many answer a post that was found.", INTEGER),
    column("warnings", "What looks wrong, with its likely cause."),
])  # fmt: skip
REJECTED_ROWS = pa.schema([_file, _line, _reason])
LABELLED = pa.schema([
    _row_uid, _task, _corpus, _target, _label, _votes, _provenance,
    column("official_split", "The split that its corpus prescribes."),
])  # fmt: skip
