"""Recognises what a table's columns hold."""

import re
from collections.abc import Iterable, Mapping, Sequence

from climate_pipeline.errors import PipelineError, suggestion
from climate_pipeline.questions import BUILT_IN

# For each field, its usual names from most to least telling.
USUAL_NAMES = {
    field: names.split()
    for field, names in {
        "parent_text": "parent_text body_parent parent_body parent_comment text_parent",
        "reply_text": "reply_text body_child child_text child_body reply_body text_reply "
        "reply child",
        "text": "full_text text body self_text tweet tweet_text message content raw_content "
        "comment_text comment_body post_text comment",
        "title": "title",
        "selftext": "selftext",
        "thread_title": "thread_title link_title submission_title post_title submission_text",
        "audit_key": "audit_key",
        "id": "comment_id msg_id_child reply_id child_id tweet_id id_str status_id id post_id",
        "parent_id": "parent_id msg_id_parent referenced_tweets.replied_to.id in_reply_to_tweet_id "
        "in_reply_to_status_id_str in_reply_to_status_id parent",
        "thread": "link_id submission_id conversation_id thread_id thread post_id",
        "community": "subreddit subreddit_name community",
        "author": "author_id user_id author author_child reply_author author_name username "
        "author_username screen_name user_screen_name user",
        "parent_author": "author_parent parent_author",
        "time": "created_utc exact_time created_at created_time timestamp datetime date "
        "created time",
        "language": "lang language",
        "retweet": "is_retweet referenced_tweets.retweeted.id retweeted_status_id",
        "label": "label",
        "target": "target",
        "votes": "agreement_fraction vote_share",
        "provenance": "provenance",
    }.items()
}
LABEL_FIELDS = (*BUILT_IN, "label")
HOW_TO_MAP = 'columns = {{ {0} = "{1}" }} under [files] in study.toml, or --column {0}={1} of score'


def plain(name: str) -> str:
    """`Tweet ID`, `tweet_id` and `tweetId` are one name; Reddit's two selftexts are not."""
    name = name.strip().lower()
    return name if name == "self_text" else re.sub(r"[\W_]", "", name)


_PLAIN_NAMES = {field: [plain(name) for name in names] for field, names in USUAL_NAMES.items()}
_KNOWN = {name for names in _PLAIN_NAMES.values() for name in names} | set(BUILT_IN)
_TEXT_NAMES = {*_PLAIN_NAMES["text"], *_PLAIN_NAMES["reply_text"], *_PLAIN_NAMES["selftext"]}


def known_names(cells: Sequence[str], stated: Mapping[str, str]) -> tuple[bool, int]:
    """Whether a cell could name a text column, and how many could name any column."""
    names = {plain(cell) for cell in cells if len(cell) < 100} - {""}
    stated_names = {plain(name) for name in stated.values()}
    return bool(names & (_TEXT_NAMES | stated_names)), len(names & (_KNOWN | stated_names))


def find_columns(
    header: Sequence[str], stated: Mapping[str, str], file: str, questions: Iterable[str] = BUILT_IN
) -> dict[str, int]:
    """Each field's position. A field stated as "" is not looked for."""
    free = {position: plain(name) for position, name in enumerate(header)}
    found = {}
    usual = _PLAIN_NAMES | {name: [plain(name)] for name in questions}
    for field, name in stated.items():
        if field not in usual:
            raise PipelineError(f"There is no field '{field}'. {suggestion(field, usual)}")
        if name:
            found[field] = _stated_position(header, name, file)
            free.pop(found[field], None)
    for field, names in usual.items():
        if field in stated or (field == "text" and _is_pair(found, free)):
            continue
        matches = [position for name in names for position in free if free[position] == name]
        if field == "text":
            _refuse_rival_texts([header[position] for position in matches], file)
        if matches:
            found[field] = matches[0]
            del free[matches[0]]
    reply = found.pop("reply_text", None)
    if reply is not None and "text" not in found:
        if "parent_text" not in found and plain(header[found.get("parent_id", reply)]) == "parent":
            found["parent_text"] = found.pop("parent_id")
        if "parent_text" in found:
            found["text"] = reply
    return found


def _is_pair(found: Mapping[str, int], free: Mapping[int, str]) -> bool:
    return "reply_text" in found and ("parent_text" in found or "parent" in free.values())


def _stated_position(header: Sequence[str], name: str, file: str) -> int:
    for names, wanted in ((list(header), name), ([plain(cell) for cell in header], plain(name))):
        if wanted in names:
            return names.index(wanted)
    raise PipelineError(f"{file} has no column '{name}'. {suggestion(name, header)}")


def _refuse_rival_texts(names: list[str], file: str) -> None:
    # X's `text` is `full_text` cut short, and a `comment` beside a text is a remark on it.
    if len(names) > 1 and plain(names[0]) != "fulltext" and plain(names[1]) != "comment":
        raise PipelineError(
            f"{file}: both '{names[0]}' and '{names[1]}' could hold the text. "
            f"Choose with {HOW_TO_MAP.format('text', names[0])}."
        )
