"""Applies a study's filters to posts as they are read."""

import re
from datetime import UTC, date, datetime, time, timedelta

from climate_pipeline.corpus.readers.post import Post
from climate_pipeline.settings import Filters


class PostFilter:
    def __init__(self, filters: Filters) -> None:
        self.subreddits = {name.lower().rpartition("/")[2] for name in filters.subreddits}
        words = "|".join(map(re.escape, filters.keywords))
        self.keywords = re.compile(rf"(?<!\w)(?:{words})", re.IGNORECASE) if words else None
        self.start = _midnight(filters.since or date(1970, 1, 1))
        self.end = _midnight((filters.until or date(2100, 1, 1)) + timedelta(days=1))

    def keeps(self, post: Post) -> bool:
        """A post is not left out for a subreddit or a date that its file does not give."""
        if self.subreddits and post.community and post.community.lower() not in self.subreddits:
            return False
        if post.time is not None and not self.start <= post.time < self.end:
            return False
        if not self.keywords or post.text is None or self.keywords.search(post.text):
            return True
        return bool(post.parent and self.keywords.search(post.parent.text or ""))


def _midnight(day: date) -> float:
    return datetime.combine(day, time(), UTC).timestamp() * 1000
