"""The keys that give each post its place in the audit's random order, and tie labels to posts.

A key is a hash of the post's wording, so it outlasts any change to the rest of the file. Sheets
of format 1 have a hash of the uid instead. A study that has such labels keeps that order, since
only the start of one order is a random sample.
"""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import pyarrow as pa

from climate_pipeline.runtime.parquet import query, query_frame
from climate_pipeline.schemas import OWN_CORPUS

BY_KEY, BY_UID_KEY, BY_TEXT = "key", "key of format 1", "text"

# Public corpora beside a study's own posts are there to train on.
IS_STUDIED = (
    f"(corpus = '{OWN_CORPUS}' "
    f"OR NOT EXISTS (FROM read_parquet($posts) WHERE corpus = '{OWN_CORPUS}'))"
)

# Saving a file again may change its spaces, quotation marks and emoji.
_LETTERS = r"coalesce(nullif(regexp_replace(lower({0}), '[^\pL\pN]+', '', 'g'), ''), {0})"
_WORDING = f"md5(concat_ws(' ', {_LETTERS.format('parent_text')}, {_LETTERS.format('text')}))"

# A key starts with a letter, so that no spreadsheet takes it for a number.
_KEYS = f"""
WITH texts AS (
    SELECT 'posts' AS about, uid, corpus, time, NULL AS parent_text, text FROM read_parquet($posts)
    UNION ALL
    SELECT 'replies', uid, corpus, time, parent_text, reply_text FROM read_parquet($replies)
),
worded AS (SELECT about, uid, corpus, time, {_WORDING} AS wording FROM texts WHERE {IS_STUDIED})
SELECT *, 'k' || md5('audit' || uid)[:16] AS uid_key, 'k' || md5(concat(
    corpus, wording, row_number() OVER (PARTITION BY corpus, wording ORDER BY time, uid)
))[:16] AS audit_key
FROM worded ORDER BY about, uid
"""

_MATCHES = f"""
WITH sheet AS (
    SELECT audit_key, {_WORDING} AS wording FROM (
        SELECT unnest($sheet_keys::VARCHAR[]) AS audit_key, unnest($texts::VARCHAR[]) AS text,
            unnest($parents::VARCHAR[]) AS parent_text
    )
),
keyed AS (
    SELECT audit_key, uid, '{BY_KEY}' AS found_by
    FROM sheet JOIN read_parquet($keys) USING (audit_key)
    UNION ALL
    SELECT uid_key, uid, '{BY_UID_KEY}'
    FROM sheet JOIN read_parquet($keys) ON uid_key = sheet.audit_key
),
-- Rows whose key is gone go to the posts with their wording, one to each copy.
lost AS (
    SELECT *, row_number() OVER (PARTITION BY wording ORDER BY audit_key) AS number
    FROM sheet ANTI JOIN keyed USING (audit_key)
),
copies AS (
    SELECT uid, wording, row_number() OVER (PARTITION BY wording ORDER BY audit_key) AS number
    FROM read_parquet($keys) SEMI JOIN lost USING (wording) ANTI JOIN keyed USING (uid)
)
FROM keyed
UNION ALL SELECT audit_key, uid, '{BY_TEXT}' FROM lost JOIN copies USING (wording, number)
"""

_FRACTION = "('0x' || {}[2:14])::BIGINT / pow(16, 13)"

_PLACES = f"""
WITH found AS (
    SELECT uid, min(audit_key) AS sheet_key, arg_min(found_by, audit_key) AS found_by
    FROM read_parquet($audit) WHERE uid IS NOT NULL GROUP BY uid
),
-- A wording that several posts share says little: the labelled copy may just have been removed.
repeated AS (
    SELECT wording FROM read_parquet($keys)
    WHERE wording IN (SELECT wording FROM read_parquet($keys) SEMI JOIN found USING (uid))
    GROUP BY wording HAVING count(*) > 1
),
orders AS (
    SELECT about, found_by AS order_by, max(time) AS last_time,
        {_FRACTION.format("max(sheet_key)")} AS last_place
    FROM found JOIN read_parquet($keys) USING (uid) GROUP BY about, found_by
    QUALIFY 1 = row_number() OVER (PARTITION BY about ORDER BY count(*) FILTER (
        found_by != '{BY_TEXT}' OR wording NOT IN (FROM repeated)) DESC, found_by)
),
ordered AS (
    SELECT uid, CASE WHEN order_by = '{BY_UID_KEY}' THEN uid_key
            WHEN order_by = '{BY_TEXT}' AND found_by = '{BY_TEXT}' THEN sheet_key
            ELSE audit_key END AS drawn_key,
        -- If the keys are gone, the posts that the lost order passed over stay behind the
        -- labelled ones. Only posts of a later date get a new chance.
        if(order_by = '{BY_TEXT}' AND found_by IS DISTINCT FROM '{BY_TEXT}'
            AND coalesce(time <= last_time, true), last_place, 0) AS earliest
    FROM read_parquet($keys) LEFT JOIN orders USING (about) LEFT JOIN found USING (uid)
)
SELECT uid, drawn_key AS audit_key,
    earliest + (1 - earliest) * {_FRACTION.format("drawn_key")} AS place
FROM ordered
"""


def audit_keys(posts: Path, replies: Path) -> Iterator[pa.RecordBatch]:
    return query(_KEYS, posts=posts, replies=replies)


def places(keys: Path, audit: Path) -> Iterator[pa.RecordBatch]:
    """Each row's key and its place, from 0 to 1, in the order that the labels in `audit` follow."""
    return query(_PLACES, keys=keys, audit=audit)


def with_posts(labels: pd.DataFrame, keys: Path) -> pd.DataFrame:
    """Adds `uid` and `found_by`, which are null for a label that matches no post."""
    rows = labels.sort_values("text", key=lambda texts: texts == "", kind="stable")
    rows = rows.drop_duplicates("audit_key")
    matches = query_frame(
        _MATCHES,
        keys=keys,
        sheet_keys=rows["audit_key"].tolist(),
        texts=rows["text"].tolist(),
        parents=[None if pd.isna(text) else text for text in rows["parent_text"]],
    )
    return labels.merge(matches, how="left", on="audit_key")
