"""What every format is read into."""

from dataclasses import dataclass, field
from typing import Any

Label = tuple[str, str | None, str]
"""A question's name, a target or None, and the label."""


class Unreadable(Exception):
    """One row cannot be read. It is rejected with this reason, and the file goes on."""


@dataclass(slots=True)
class Post:
    text: str | None
    """None in a file that holds only labels."""
    platform: str | None = None
    id: str | None = None
    ref: str | None = None
    """The id by which replies refer to it, if it has one that can be trusted."""
    native: bool = False
    """Whether the id is the platform's own, so that two rows with it are one post."""
    parent_ref: str | None = None
    parent: "Post | None" = None
    """The parent itself, where the row holds it."""
    is_context: bool = False
    """Whether it came along only as a parent, and was not collected itself."""
    thread: str | None = None
    thread_title: str | None = None
    community: str | None = None
    author: str | None = None
    time: int | None = None
    """Milliseconds since 1970."""
    language: str | None = None
    is_retweet: bool = False
    labels: list[Label] = field(default_factory=list)
    target: str | None = None
    """The target of those labels that need one and name none."""
    votes: float | None = None
    provenance: str | None = None
    official_split: str | None = None
    is_audit: bool = False
    """Whether it is a row of the audit sample, which only labels the post or pair with that id."""
    extra: dict[str, str] | None = None


@dataclass(slots=True)
class Row:
    """One input row: a post, or the problem that kept it from being one."""

    file: str
    line: int
    post: Post | None = None
    problem: str | None = None
    cells: dict[str, Any] | None = None
    """The row as it stands, if the file is a table."""
