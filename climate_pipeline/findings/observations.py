"""The labelled posts and pairs that the findings count, in one shape for both tasks."""

import re
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa

from climate_pipeline.corpus.audit import KEY_SQL
from climate_pipeline.errors import PipelineError, suggestion
from climate_pipeline.runtime.parquet import query, query_frame
from climate_pipeline.schemas import OWN_CORPUS
from climate_pipeline.settings import Findings

_CELLS = "map_entries(extra::JSON::MAP(VARCHAR, VARCHAR))"
_PLAIN = r"regexp_replace(lower({}), '[^\pL\pN]', '', 'g')"
# The second spelling takes hashtags such as #ActOnClimate apart.
_ON_TOPIC = r"""regexp_matches(
    concat({0}, ' ', regexp_replace({0}, '(\p{{Ll}})(\p{{Lu}})', '\1 \2', 'g')), $topic, 'i'
)"""

_OBSERVATIONS = rf"""
WITH posts AS NOT MATERIALIZED (
    FROM read_parquet($posts)
    -- Public corpora beside a study's own posts are there to train on.
    WHERE corpus = $own OR NOT EXISTS (FROM read_parquet($posts) WHERE corpus = $own)
),
threads_on_topic AS (
    SELECT DISTINCT corpus, thread FROM posts
    WHERE thread_title IS NOT NULL AND {_ON_TOPIC.format("thread_title")}
),
about_other_targets AS (
    SELECT uid FROM read_parquet($labels) WHERE task = 'stance' AND corpus != $own GROUP BY uid
    HAVING NOT bool_or({_ON_TOPIC.format("target")})
),
described AS (
    SELECT uid AS post_uid, corpus, platform, id, parent_id, author, time, is_retweet,
        {_ON_TOPIC.format("concat(text, ' ', thread_title)")}
            OR EXISTS (FROM threads_on_topic t WHERE t.corpus = posts.corpus
                AND t.thread = posts.thread) AS on_topic,
        list_filter([
            {{'by': 'all', 'group': 'all'}},
            {{'by': 'platform', 'group': platform}},
            -- A user's profile is a subreddit with their name.
            {{'by': 'community',
                'group': if(community ILIKE 'u\_%' ESCAPE '\', 'user profiles', community)}}
        ] || list_transform($columns::VARCHAR[], lambda name: {{
            'by': name,
            'group': nullif(trim(list_filter({_CELLS}, lambda cell:
                {_PLAIN.format("cell.key")} = {_PLAIN.format("name")})[1].value), '')
        }}), lambda part: part.group IS NOT NULL) AS groups
    FROM posts ANTI JOIN about_other_targets USING (uid)
),
predictions AS (
    SELECT 'stance' AS task, uid, uid AS post_uid, NULL AS parent_uid, stance AS label,
        [p_believe, p_ambiguous, p_deny] AS probabilities, model
    FROM read_parquet($stances)
    UNION ALL
    SELECT 'agreement', uid, reply_uid, parent_uid, agreement,
        [p_agree, p_neutral, p_disagree], model
    FROM read_parquet($agreements)
)
SELECT *, on_topic OR task = 'agreement' AS counted, {KEY_SQL} AS audit_key
FROM predictions JOIN described USING (post_uid) WHERE label IS NOT NULL ORDER BY task, uid
"""

# Opens a query: each observation once among those `with` retweets, and unless it is one, `without`.
BOTH_WAYS = """
WITH observed AS NOT MATERIALIZED (
    SELECT *, unnest(if(is_retweet, ['with'], ['with', 'without'])) AS retweets
    FROM read_parquet($observations)
)
"""


def observe(
    settings: Findings, target: str, posts: Path, labels: Path, stances: Path, agreements: Path
) -> Iterator[pa.RecordBatch]:
    _require_columns(posts, settings.columns)
    terms = "|".join(
        r"\s+".join(map(re.escape, term.split())) for term in topic_terms(settings, target)
    )
    return query(
        _OBSERVATIONS,
        posts=posts,
        labels=labels,
        stances=stances,
        agreements=agreements,
        own=OWN_CORPUS,
        topic=rf"(^|[^\pL\pN])({terms})" if terms else "",
        columns=list(dict.fromkeys(settings.columns)),
    )


def topic_terms(settings: Findings, target: str) -> list[str]:
    """The climate terms would pick the wrong posts for a study of something else."""
    terms = settings.topic_terms
    is_elsewhere = not any(term in target.lower() for term in terms)
    return [target] if is_elsewhere and terms == Findings().topic_terms else terms


def _require_columns(posts: Path, columns: list[str]) -> None:
    sql = f"""
        SELECT name, {_PLAIN.format("name")} AS plain
        FROM (SELECT DISTINCT unnest(json_keys(extra)) AS name FROM read_parquet($posts))
    """
    found = query_frame(sql, posts=posts) if columns else {}
    for name in columns:
        if re.sub(r"[\W_]", "", name.lower()) not in set(found["plain"]):
            raise PipelineError(
                f"study.toml: findings.columns: the posts have no extra column '{name}'. "
                f"{suggestion(name, found['name'])}"
            )
