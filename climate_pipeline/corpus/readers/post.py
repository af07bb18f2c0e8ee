"""What every format is read into."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from climate_pipeline.questions import Question
from climate_pipeline.settings import FileSettings

Label = tuple[str, str | None, str]
"""A question's name, a target or None, and the label."""
LABELS_ONLY = "labels"
"""The layout of a table that has labels and ids, but no text."""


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
    parent: Post | None = None
    """The parent itself, where the row holds it."""
    is_context: bool = False
    """Whether it only came along with other posts, and was not collected itself."""
    is_distinct: bool = False
    """Whether two rows with its author, time and text are one post, even without an id."""
    earlier_refs: list[str] | None = None
    """The ids that it had before it was edited."""
    thread: str | None = None
    thread_title: str | None = None
    community: str | None = None
    author: str | None = None
    handle: str | None = None
    """The author's name, where `author` is an account's id. It is never stored."""
    is_notice: bool = False
    """Whether the platform marks it as a moderator's notice."""
    time: int | None = None
    """Milliseconds since 1970."""
    language: str | None = None
    is_retweet: bool = False
    original_ref: str | None = None
    """For a retweet whose text is cut short, the ref of the post that has the whole text."""
    labels: list[Label] = field(default_factory=list)
    target: str | None = None
    """The target of those labels that need one and name none."""
    votes: float | None = None
    provenance: str | None = None
    official_split: str | None = None
    is_audit: bool = False
    """Whether it is a row of an audit sheet, with its key in `id` and its cells in `extra`."""
    extra: dict[str, str] | None = None
    """The user's columns that the study keeps."""
    source: dict[str, Any] | None = None
    """The object of a platform's JSON that it was read from, while it is being read."""


@dataclass(slots=True)
class Row:
    """One input row: a post, or the problem that kept it from being one."""

    file: str
    line: int
    post: Post | None = None
    problem: str | None = None
    cells: dict[str, Any] | None = None
    """The row as it stands, if the file is a table."""


@dataclass
class FileReading:
    """How a file, or one sheet of it, was understood."""

    file: str
    layout: str
    platform: str | None = None
    fields: dict[str, str] = field(default_factory=dict)
    """For each field, the column that it came from."""
    columns: list[str] = field(default_factory=list)
    """All of its columns but those that the study keeps."""
    label_columns: dict[str, str] = field(default_factory=dict)
    """For each question, the column that may hold its labels."""
    labelled: set[str] = field(default_factory=set)
    """The questions for which labels were found."""
    is_companion: bool = False
    """Whether a tool wrote it beside its files of posts, so that it need hold none."""
    lost_parents: int = 0
    """Rows whose parent's id has been rounded."""

    def summary(self) -> dict[str, Any]:
        labels = {name: self.label_columns[name] for name in sorted(self.labelled)}
        used = self.fields | labels
        return {
            "layout": self.layout,
            "platform": self.platform,
            "fields": ", ".join(f"{field} from '{name}'" for field, name in used.items()),
            "unread": ", ".join(name for name in self.columns if name not in used.values()),
            "lost_parents": self.lost_parents,
        }


@dataclass
class Request:
    """What is asked of a file's reader."""

    settings: FileSettings
    platform: str | None
    questions: Mapping[str, Question]
    kept_columns: Sequence[str]
    report: Callable[[FileReading], None]
