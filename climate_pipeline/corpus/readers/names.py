"""What columns are usually called."""

import re
from collections.abc import Iterable, Sequence

from climate_pipeline.errors import PipelineError, suggestion

HOW_TO_MAP = 'columns = {{ {0} = "{1}" }} under [files] in study.toml, or --column {0}={1}'

_HANDLES = (
    "username author_username screen_name user_screen_name user handle author_handle "
    "user_username author_display_name speaker"
)
# For each field, its usual names from most to least telling.
_USUAL_NAMES = {
    "parent_text": "parent_text body_parent parent_body parent_comment text_parent",
    "reply_text": "reply_text body_child child_text child_body reply_body text_reply reply child",
    "text": "full_text text body self_text tweet tweet_text message content raw_content "
    "comment_text comment_body post_text comment",
    "title": "title post_title submission_title",
    "selftext": "selftext",
    "thread_title": "thread_title link_title submission_title post_title submission_text "
    "video_title",
    "audit_key": "audit_key",
    "id": "comment_id msg_id_child reply_id child_id tweet_id id_str status_id id post_id uri",
    "parent_id": "parent_id msg_id_parent referenced_tweets.replied_to.id in_reply_to_tweet_id "
    "in_reply_to_status_id_str in_reply_to_status_id referenced_posts.replied_to.id parent",
    "thread": "link_id submission_id conversation_id thread_id thread post_id video_id",
    "community": "subreddit subreddit_name community",
    "author": "author_id user_id author author_child reply_author author_name author_did did "
    f"{_HANDLES} user_id_str author_channel_id",
    "handle": f"{_HANDLES} author author_name",
    "parent_author": "author_parent parent_author",
    "time": "created_utc exact_time created_at created_time timestamp datetime date created time "
    "published_at",
    "parent_time": "parent_time",
    "link": "permalink url link",
    "language": "lang language langs",
    "retweet": "is_retweet referenced_tweets.retweeted.id retweeted_status_id "
    "referenced_posts.retweeted.id",
    "distinguished": "distinguished",
    "label": "label",
    "target": "target",
    "votes": "agreement_fraction vote_share",
    "provenance": "provenance",
}

# Words in a name that say whose field it is, as in `Parent CreatedAt` or `comment_author`.
_PARENT = "parent|(?:in|is)?repl(?:y|ied)to"
_REPLY = "reply(?!to)|child|response"
_OWN_FIELDS = ("text", "id", "author", "handle", "time", "link", "language")
_FIELDS_BY_WORD = {
    "parent_text": (_PARENT, "text"),
    "parent_id": (_PARENT, "id"),
    "parent_author": (_PARENT, "author"),
    "parent_time": (_PARENT, "time"),
    "reply_text": (_REPLY, "text"),
}


def plain(name: str) -> str:
    """`Tweet ID`, `tweet_id` and `tweetId` are one name; Reddit's two selftexts are not."""
    name = name.strip().lower()
    return name if name == "self_text" else re.sub(r"[\W_]", "", name)


USUAL_NAMES = {field: list(map(plain, names.split())) for field, names in _USUAL_NAMES.items()}


def is_about_comments(name: str) -> bool:
    return bool(re.search(f"comment|{_REPLY}", plain(name)))


def usual_columns(field: str, names: Sequence[str], of_comments: bool) -> list[int]:
    """Where among these plain names the field may be, from most to least likely."""
    usual = USUAL_NAMES.get(field, [plain(field)])
    exact = named(names, usual)
    if field in _FIELDS_BY_WORD:
        word, kind = _FIELDS_BY_WORD[field]
        return exact + _with_word(names, word, [*USUAL_NAMES[kind], "post", "status", ""])
    if field not in _OWN_FIELDS:
        return exact
    if of_comments:
        # Beside `comment_author`, a plain `author` is the author of the thread.
        return _with_word(names, "^comment", usual) + exact + _with_word(names, _REPLY, usual)
    prefixed = _with_word(names, "^(?:comment|tweet|post|submission)", usual)
    return exact + [at for at in prefixed if names[at] not in USUAL_NAMES["thread"]]


def named(names: Sequence[str], wanted: Iterable[str]) -> list[int]:
    return [position for one in wanted for position, name in enumerate(names) if name == one]


def stated_position(header: Sequence[str], name: str, file: str) -> int:
    for position in named(header, [name]) + named(list(map(plain, header)), [plain(name)]):
        return position
    raise PipelineError(f"{file} has no column '{name}'. {suggestion(name, header)}")


def _with_word(names: Sequence[str], word: str, rests: Iterable[str]) -> list[int]:
    found = (re.subn(word, "", name, count=1) for name in names)
    return named([rest if count else "?" for rest, count in found], rests)
