"""Derives posts and replies from the records of all files, in bounded memory.

Whole rows are too large to group, so the steps work on 64-bit hashes, and `place` leads back
to the row.
"""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa

from climate_pipeline.runtime.parquet import query

_KEYS = """
WITH records AS NOT MATERIALIZED (
    SELECT *, file_index::BIGINT * (1::BIGINT << 36) + file_row_number AS place
    FROM read_parquet($records) WHERE status IN ('post', 'context')
),
keys AS (
    SELECT place, native, status = 'post' AS is_post, hash(uid) AS post, hash(file) AS file,
        -- The copy to keep is the first that is a row of its own, not another row's parent.
        place + (1 - rows) * (1::BIGINT << 62) AS rank,
        if(ref IS NULL, NULL, hash(corpus || platform || ref)) AS name,
        if(parent_ref IS NULL, NULL, hash(corpus || platform || parent_ref)) AS parent_name,
        if(parent_uid IS NULL, NULL, hash(parent_uid)) AS parent
    FROM records
),
-- On X, each edit gives a post a new id. All of them stand for the last version.
edits AS (
    SELECT hash(corpus || platform || earlier) AS name, arg_max(hash(uid), age) AS post
    FROM (
        SELECT corpus, platform, uid, len(earlier_refs) AS age, unnest(earlier_refs) AS earlier
        FROM records WHERE status = 'post'
    ) GROUP BY name
),
-- A platform's id is one post, even if its text was edited between two downloads.
versions AS (
    SELECT name, coalesce(edits.post, firsts.post) AS post
    FROM (SELECT name, arg_min(post, rank) AS post FROM keys WHERE native GROUP BY name) firsts
    FULL JOIN edits USING (name)
),
kept AS (
    SELECT keys.post, arg_min(place, rank) AS place, bool_or(is_post) AS is_post
    FROM keys LEFT JOIN versions USING (name)
    WHERE NOT native OR keys.post = versions.post
    GROUP BY keys.post
)
"""

_ORIGINALS = """
originals AS (
    SELECT ref AS original_ref, arg_min(text, place) AS whole_text FROM records
    WHERE native AND ref IN (SELECT original_ref FROM records WHERE original_ref IS NOT NULL)
    GROUP BY ref
)
"""

_POSTS = f"""{_KEYS}, {_ORIGINALS}
SELECT records.* REPLACE (coalesce(whole_text, text) AS text)
FROM records LEFT JOIN originals USING (original_ref)
WHERE place IN (SELECT place FROM kept WHERE is_post) ORDER BY place
"""

_LINKS = """
-- A table's ids may be mere row numbers: look in its own file first, and trust no shared id.
in_file AS (
    SELECT file, name, min(post) AS post FROM keys WHERE NOT native AND name IS NOT NULL
    GROUP BY file, name HAVING min(post) = max(post)
),
in_tables AS (
    SELECT name, min(post) AS post FROM keys WHERE NOT native AND name IS NOT NULL
    GROUP BY name HAVING min(post) = max(post)
),
links AS (
    SELECT keys.place, keys.post AS reply,
        coalesce(keys.parent, in_file.post, versions.post, in_tables.post) AS parent
    FROM keys
    LEFT JOIN in_file ON in_file.file = keys.file AND in_file.name = keys.parent_name
    LEFT JOIN versions ON versions.name = keys.parent_name
    LEFT JOIN in_tables ON in_tables.name = keys.parent_name
    WHERE is_post
)
"""

_REPLIES = f"""{_KEYS}, {_LINKS},
places AS (
    SELECT reply.place AS reply, parent.place AS parent
    FROM (SELECT DISTINCT reply, parent FROM links) links
    JOIN kept reply ON reply.post = links.reply
    JOIN kept parent ON parent.post = links.parent
    WHERE links.reply != links.parent
)
SELECT parent.uid || '-' || reply.uid AS uid, parent.uid AS parent_uid, reply.uid AS reply_uid,
    parent.text AS parent_text, reply.text AS reply_text, reply.id, reply.platform, reply.corpus,
    reply.community, reply.thread, reply.time,
    coalesce(reply.language, parent.language) AS language,
    parent.author AS parent_author, reply.author AS reply_author
FROM places JOIN records reply ON reply.place = places.reply
JOIN records parent ON parent.place = places.parent
ORDER BY places.reply, places.parent
"""

_COMPLETED = f"""{_KEYS}, {_LINKS}, {_ORIGINALS},
parents AS (
    SELECT links.place, parent.text AS found
    FROM links JOIN kept ON kept.post = links.parent
    JOIN records parent ON parent.place = kept.place
    WHERE links.reply != links.parent
)
SELECT own.* REPLACE (
    if(status = 'post', coalesce(whole_text, text), text) AS text,
    coalesce(parent_text, found, '') AS parent_text
)
FROM (SELECT *, file_row_number AS place FROM read_parquet($records)) own
LEFT JOIN parents USING (place) LEFT JOIN originals USING (original_ref)
WHERE status != 'context' ORDER BY own.place
"""

LINK_COLUMNS = (
    "uid", "corpus", "platform", "file", "status", "rows", "text", "ref", "native", "parent_ref",
    "parent_uid", "original_ref", "earlier_refs",
)  # fmt: skip
"""The columns of a record by which its parent is found."""


def distinct_posts(records: list[Path]) -> Iterator[pa.RecordBatch]:
    return query(_POSTS, records=records)


def reply_pairs(records: list[Path]) -> Iterator[pa.RecordBatch]:
    """Pairs each post with its parent, in whichever file and order they came."""
    return query(_REPLIES, records=records)


def completed_rows(table: Path) -> Iterator[pa.RecordBatch]:
    """Every row in its order, with a missing `parent_text` found and a retweet's text made whole.

    The table has LINK_COLUMNS and `parent_text`.
    """
    return query(_COMPLETED, records=[table])
