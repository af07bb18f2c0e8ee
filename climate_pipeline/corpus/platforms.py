"""The platforms that posts come from. A new one is one more entry here."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Platform:
    name: str
    """As the column `platform` has it."""
    title: str
    folder: str
    """Its folder in raw/."""
    asset: str
    """The asset that reads that folder."""
    user_names: str
    """A pattern for its user names in a text, and for links that hold one.

    Each match holds one of the signs @ / : . at its start or after its first word.
    """
    post_link: str
    """A pattern for a link to a post, with groups among id, thread, community and author."""
    has_submissions: bool = False
    """Whether a thread starts with a titled post, whose id a comment can have too."""


_SITE = r"(?:https?://)?(?:[\w-]{1,63}\.)?\b"
# Handles on Bluesky and YouTube may hold dots and hyphens.
_HANDLE = r"[@＠]{1,2}[\w\\]+(?:[.-][\w\\]+)*"

REDDIT = Platform(
    "reddit",
    "Reddit",
    "reddit",
    "reddit_files",
    user_names=rf"{_SITE}reddit\.com/(?:user|u)/[\w-]+|(?<![^\W_])(?:/?u/|/?r/u_)[\w\\-]+",
    post_link=rf"(?:{_SITE}reddit\.com)?/?(?:r/(?P<community>[\w-]+)/|u(?:ser)?/[\w-]+/)?"
    r"comments/(?P<thread>[a-z0-9]+)(?:/[^/]*/(?P<id>[a-z0-9]+))?",
    has_submissions=True,
)
X = Platform(
    "x",
    "X",
    "tweets",
    "tweet_files",
    user_names=rf"{_SITE}(?:twitter|x)\.com/(?:#!/)?[\w-]+|{_HANDLE}|(?<=^RT )\w+(?=:)",
    post_link=rf"(?:{_SITE}(?:twitter|x)\.com)?/(?:#!/)?"
    r"(?:i/web|i|twitter|user|(?P<author>\w+))/status(?:es)?/(?P<id>\d+)",
)
BLUESKY = Platform(
    "bluesky",
    "Bluesky",
    "bluesky",
    "bluesky_files",
    user_names=rf"{_SITE}bsky\.app/profile/[\w.:-]*\w|{_HANDLE}|\bdid:(?:plc|web):[\w.-]*\w"
    r"|\b[\w-]{1,63}\.bsky\.social\b",
    post_link=rf"(?:at://|{_SITE}bsky\.app/profile/)(?P<author>[\w.:%-]+)"
    r"/(?:app\.bsky\.feed\.)?post/(?P<id>[\w.~:-]+)",
)
YOUTUBE = Platform(
    "youtube",
    "YouTube",
    "youtube",
    "youtube_files",
    user_names=rf"{_SITE}youtube\.com/(?:@|c/|channel/|user/)[\w.%-]*\w|{_HANDLE}",
    post_link=rf"{_SITE}(?:youtube\.com/watch\?v=|youtu\.be/)(?P<thread>[\w-]+)"
    r"(?:.*[?&]lc=(?P<id>[\w.-]+))?",
)
PLATFORMS = {platform.name: platform for platform in (REDDIT, X, BLUESKY, YOUTUBE)}
UNSORTED = X
"""Its asset also reads the files that lie in no platform's folder."""


def platform_of_folder(folder: str) -> str | None:
    return next((name for name in PLATFORMS if PLATFORMS[name].folder == folder.lower()), None)
