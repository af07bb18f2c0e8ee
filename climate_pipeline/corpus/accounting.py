"""Says what became of every input row."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import pandas as pd
import pyarrow as pa

from climate_pipeline.corpus.labels import LABEL_RECORDS
from climate_pipeline.corpus.language import is_readable
from climate_pipeline.questions import Question
from climate_pipeline.runtime.parquet import query, query_frame

_REJECTED = f"""{LABEL_RECORDS}
SELECT file, line, reason FROM read_parquet($records) WHERE status = 'rejected'
UNION ALL
SELECT file, line, CASE
    WHEN id IS NULL THEN 'the id is missing, or a spreadsheet has rounded it'
    WHEN matches = 0 THEN 'the row has no text, and no post has the id ' || id
    WHEN matches > 1 THEN matches || ' posts have the id ' || id
    ELSE 'the parent of ' || id || ' is not among the posts' END
FROM joined WHERE status = 'label' AND (
    uid IS NULL OR (
        list_has_all($of_replies::VARCHAR[], [one.task FOR one IN labels])
        AND uid NOT IN (SELECT reply_uid FROM read_parquet($replies))
    )
)
ORDER BY ALL
"""

_COUNTS = """
WITH stored AS (
    SELECT file, sum(rows) AS total,
        sum(if(status = 'post', rows, 0)) AS post_rows,
        sum(if(status = 'filtered', rows, 0)) AS filtered,
        sum(if(status = 'deleted', rows, 0)) AS deleted,
        sum(if(status = 'bot', rows, 0)) AS bot
    FROM read_parquet($records) GROUP BY file
),
kept AS (
    SELECT file, count(*) AS posts,
        count(*) FILTER (language IN $others::VARCHAR[]) AS other_language
    FROM read_parquet($posts)
    WHERE hash(uid) IN (SELECT hash(uid) FROM read_parquet($records) WHERE rows = 1)
    GROUP BY file
),
refused AS (SELECT file, count(*) AS rejected FROM read_parquet($rejected) GROUP BY file)
SELECT file, filtered::BIGINT AS filtered, deleted::BIGINT AS deleted, bot::BIGINT AS bot,
    (post_rows - coalesce(posts, 0))::BIGINT AS duplicate,
    coalesce(refused.rejected, 0) AS rejected,
    (total - filtered - deleted - bot - duplicate - coalesce(refused.rejected, 0))::BIGINT AS read,
    coalesce(other_language, 0) AS other_language
FROM stored LEFT JOIN kept USING (file) LEFT JOIN refused USING (file) ORDER BY file
"""


def rejections(
    records: list[Path], posts: Path, replies: Path, questions: Mapping[str, Question]
) -> Iterator[pa.RecordBatch]:
    of_replies = [name for name, question in questions.items() if question.about == "replies"]
    return query(_REJECTED, records=records, posts=posts, replies=replies, of_replies=of_replies)


def count_rows(
    records: list[Path], posts: Path, rejected: Path, languages: Sequence[str]
) -> pd.DataFrame:
    marked = query_frame("SELECT DISTINCT language FROM read_parquet($posts)", posts=posts)
    others = marked["language"][~is_readable(marked["language"], languages)].tolist()
    return query_frame(_COUNTS, records=records, posts=posts, rejected=rejected, others=others)
