"""What the findings need to know of each post, whatever the question: its groups and clusters."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa

from climate_pipeline.corpus.audit_keys import IS_STUDIED
from climate_pipeline.findings import columns
from climate_pipeline.findings.scope import Scope, starts_with
from climate_pipeline.findings.sql import literal
from climate_pipeline.runtime.parquet import query
from climate_pipeline.schemas import OWN_CORPUS

# A corpus of fewer accounts or threads than this is a study of just those, not a sample of them.
_FEWEST_CLUSTERS = 5

# A user's profile is a subreddit with their name.
COMMUNITY = r"if(community ILIKE 'u\_%' ESCAPE '\', 'user profiles', community)"
# The second spelling takes hashtags such as #ActOnClimate apart.
_HAS_TERM = r"""regexp_matches(
    concat({0}, ' ', regexp_replace({0}, '(\p{{Ll}})(\p{{Lu}})', '\1 \2', 'g')), $terms, 'i'
)"""

_DESCRIBED = f"""
WITH posts AS NOT MATERIALIZED (FROM read_parquet($posts) WHERE {IS_STUDIED}),
threads_with_term AS (
    SELECT DISTINCT corpus, thread FROM posts WHERE thread_title IS NOT NULL AND {{title_has_term}}
),
about_other_targets AS (
    SELECT uid FROM read_parquet($labels) WHERE task = $stance AND corpus != '{OWN_CORPUS}'
    GROUP BY uid HAVING NOT bool_or({{target_has_term}})
),
variety AS (
    SELECT corpus, count(DISTINCT author) >= {_FEWEST_CLUSTERS} AS has_authors,
        count(DISTINCT coalesce(thread, thread_title)) >= {_FEWEST_CLUSTERS} AS has_threads
    FROM posts GROUP BY corpus
)
SELECT uid AS post_uid, corpus, platform, id, parent_id, author, time, is_retweet,
    if(has_authors AND author IS NOT NULL, hash(platform, author), hash(uid)) AS by_author,
    CASE WHEN is_retweet THEN hash(text)
        WHEN has_threads THEN hash(coalesce(thread, thread_title, uid))
        ELSE hash(uid) END AS by_thread,
    {{post_has_term}} OR EXISTS (FROM threads_with_term t
        WHERE t.corpus = posts.corpus AND t.thread = posts.thread) AS has_term,
    list_filter([{{groups}}], lambda part: part.group IS NOT NULL) AS groups
FROM posts JOIN variety USING (corpus) ANTI JOIN about_other_targets USING (uid)
"""


def described_posts(
    scope: Scope, goes_by_terms: bool, posts: Path, labels: Path
) -> Iterator[pa.RecordBatch]:
    """Without the posts of public corpora that were collected for other targets."""
    own_columns = list(dict.fromkeys(scope.settings.columns))
    columns.require_columns(posts, own_columns)
    groups = {"all": "'all'", "platform": "platform", "community": COMMUNITY}
    groups |= {column: columns.group(column, posts) for column in own_columns}
    has_term = _HAS_TERM if goes_by_terms else "false"
    sql = _DESCRIBED.format(
        title_has_term=has_term.format("thread_title"),
        post_has_term=has_term.format("concat(text, ' ', thread_title)"),
        target_has_term=_HAS_TERM.format("target"),
        groups=", ".join(f"{{'by': {literal(by)}, 'group': {groups[by]}}}" for by in groups),
    )
    terms = starts_with(scope.terms)
    return query(sql, posts=posts, labels=labels, stance=scope.stance.name, terms=terms)
