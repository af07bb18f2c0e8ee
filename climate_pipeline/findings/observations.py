"""Every question's answers in one shape, with what the findings group and weigh them by."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import pandas as pd
import pyarrow as pa

from climate_pipeline.corpus.audit_keys import BY_KEY, places
from climate_pipeline.findings.answers import Answers
from climate_pipeline.findings.coders import todays_labels
from climate_pipeline.findings.posts import described_posts
from climate_pipeline.findings.schemas import TERMS
from climate_pipeline.findings.scope import Scope
from climate_pipeline.findings.shares import FEWEST_LABELS
from climate_pipeline.questions import TOPIC
from climate_pipeline.runtime.parquet import query, write_table

_OBSERVATIONS = f"""
WITH joined AS (
    SELECT * REPLACE (
        if($needs_term,
            [{{'task': '{TERMS}', 'holds': has_term, 'probability': has_term::INT}}], []
        ) || conditions AS conditions,
        if($is_drawn_by_term AND NOT has_term, NULL, stratum) AS stratum
    )
    FROM read_parquet($answers) answers JOIN read_parquet($described) described USING (post_uid)
    JOIN read_parquet($places) places USING (uid)
)
SELECT *, len(list_filter(conditions, lambda condition: NOT condition.holds)) = 0 AS applies,
    applies AND NOT lacks_answer AS counted,
    (by_author >> 1)::BIGINT AS author_cluster, (by_thread >> 1)::BIGINT AS thread_cluster
FROM joined ORDER BY uid
"""

# Opens a query: each observation once among those `with` retweets, and unless it is one, `without`.
BOTH_WAYS = """
WITH observed AS NOT MATERIALIZED (
    SELECT *, unnest(if(is_retweet, ['with'], ['with', 'without'])) AS retweets
    FROM read_parquet($observations)
)
"""


def observe(
    scope: Scope,
    predictions: Mapping[str, Path],
    scratch: Path,
    *,
    posts: Path,
    labels: Path,
    keys: Path,
    audit: Path,
) -> Iterator[pa.RecordBatch]:
    """In steps that are stored in `scratch`: one query with all the joins runs out of memory."""

    def stored(name: str, batches: Iterator[pa.RecordBatch]) -> Path:
        write_table(scratch / f"{name}.parquet", batches, next(batches).schema)
        return scratch / f"{name}.parquet"

    scratch.mkdir(parents=True, exist_ok=True)
    goes_by_terms = scope.goes_by_terms or has_keyword_sample(scope, pd.read_parquet(audit))
    described = stored("described", described_posts(scope, goes_by_terms, posts, labels))
    order = stored("places", places(keys, audit))
    for task in predictions:
        question = scope.questions[task]
        needs_term = goes_by_terms and scope.follows_stance(question)
        yield from query(
            _OBSERVATIONS,
            answers=stored("answers", Answers(scope, predictions).rows(question, needs_term)),
            described=described,
            places=order,
            needs_term=needs_term,
            is_drawn_by_term=needs_term and scope.goes_by_terms,
        )


def has_keyword_sample(scope: Scope, audit: pd.DataFrame) -> bool:
    """Whether the stance labels come from a sheet of format 1, drawn from posts with a term.

    They say nothing about other posts, so the terms decide what counts until topic is audited.
    """
    stances = todays_labels(audit, scope.stance)
    with_topic = stances["uid"].isin(audit.loc[audit["task"] == TOPIC.name, "uid"])
    of_format_1 = stances.loc[stances["found_by"] != BY_KEY, "uid"].nunique()
    has_topic = stances.loc[with_topic, "uid"].nunique() >= FEWEST_LABELS
    return of_format_1 >= FEWEST_LABELS and not (has_topic or scope.goes_by_terms)
