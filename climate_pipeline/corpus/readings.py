"""Says how each file was read, and what looks wrong with that."""

from pathlib import Path
from typing import Any

import pandas as pd

from climate_pipeline.corpus.platforms import PLATFORMS
from climate_pipeline.corpus.readers.names import HOW_TO_MAP
from climate_pipeline.corpus.readers.post import LABELS_ONLY
from climate_pipeline.runtime.parquet import query_frame
from climate_pipeline.schemas import OWN_CORPUS

HOW_TO_CHANGE = (
    'To read a field from another column, set columns = { FIELD = "NAME" } under [files] in '
    "study.toml. To store an unread column, list it in columns under [reading]."
)
_NAMES_SHOWN = 12

_READINGS = """
WITH readings AS (
    SELECT file, extra ->> 'layout' AS layout, extra ->> 'platform' AS platform,
        extra ->> 'fields' AS fields, extra ->> 'unread' AS unread,
        (extra ->> 'lost_parents')::BIGINT AS lost_parents
    FROM read_parquet($records) WHERE status = 'reading' AND corpus = $corpus
),
marked AS (
    SELECT *, hash(uid) IN (SELECT hash(reply_uid) FROM read_parquet($replies)) AS has_parent
    FROM read_parquet($posts)
),
found AS (
    SELECT file, count(*) AS posts, count(time) AS dated, count(author) AS with_author,
        count(*) FILTER (has_parent OR parent_id IS NOT NULL) AS replies,
        count(*) FILTER (has_parent) AS parent_found
    FROM marked GROUP BY file
)
SELECT readings.*,
    coalesce(COLUMNS(['posts', 'dated', 'with_author', 'replies', 'parent_found']), 0),
    deleted, read + duplicate AS kept
FROM readings LEFT JOIN found USING (file) JOIN read_parquet($counts) USING (file) ORDER BY file
"""


def readings_of_files(
    records: list[Path], posts: Path, replies: Path, counts: Path
) -> pd.DataFrame:
    files = query_frame(
        _READINGS, records=records, posts=posts, replies=replies, counts=counts, corpus=OWN_CORPUS
    )
    files["replies"] += files["lost_parents"]
    warnings = [" ".join(_warnings(file)) or None for file in files.itertuples()]
    return files.assign(warnings=pd.Series(warnings, files.index, dtype="str"))


def described(file: Any) -> list[str]:
    """A row of the table of readings, as lines for a terminal."""
    platform = f", as posts on {PLATFORMS[file.platform].title}" if file.posts else ""
    lines = [f"{file.file}: {file.layout}{platform}"]
    if file.fields:
        lines.append(f"  Fields: {file.fields}.")
    if file.posts:
        lines.append(
            f"  Posts: {file.posts:,}. With a date: {file.dated:,}. With an author: "
            f"{file.with_author:,}. Replies: {file.replies:,}. "
            f"With their parent found: {file.parent_found:,}."
        )
    if file.unread:
        names = file.unread.split(", ")
        more = f" and {len(names) - _NAMES_SHOWN} more" if len(names) > _NAMES_SHOWN else ""
        lines.append(f"  Not stored: {', '.join(names[:_NAMES_SHOWN])}{more}.")
    if isinstance(file.warnings, str):
        lines.append(f"  Warning: {file.warnings}")
    return lines


def _warnings(file: Any) -> list[str]:
    warnings = []
    if file.lost_parents:
        warnings.append(
            f"{file.lost_parents:,} links to a parent are lost, because a spreadsheet or pandas "
            "has rounded the ids. Export the file again with its ids as text."
        )
    elif file.replies and not file.parent_found:
        warnings.append(
            "No reply has its parent among the posts. Either the parents were not collected or "
            "were filtered out, or id or parent_id is read from the wrong column."
        )
    if file.deleted > file.kept and file.layout != LABELS_ONLY:
        warnings.append(
            f"Most rows ({file.deleted:,}) are empty or deleted. If the text is in another "
            f"column, say so with {HOW_TO_MAP.format('text', 'NAME')}."
        )
    return warnings
