"""Every question's answers in one shape, with what the findings group and weigh them by."""

from collections.abc import Iterator, Mapping
from itertools import starmap
from pathlib import Path

import pandas as pd
import pyarrow as pa

from climate_pipeline.corpus.audit_keys import BY_KEY, IS_STUDIED, PLACES
from climate_pipeline.findings import columns
from climate_pipeline.findings.coders import todays_labels
from climate_pipeline.findings.schemas import TERMS
from climate_pipeline.findings.scope import Scope, starts_with
from climate_pipeline.findings.shares import FEWEST_LABELS
from climate_pipeline.findings.sql import literal, name
from climate_pipeline.questions import AGREEMENT, TOPIC, Question
from climate_pipeline.runtime.parquet import query, query_frame
from climate_pipeline.schemas import OWN_CORPUS

# A corpus of fewer accounts or threads than this is a study of just those, not a sample of them.
_FEWEST_CLUSTERS = 5

# A user's profile is a subreddit with their name.
COMMUNITY = r"if(community ILIKE 'u\_%' ESCAPE '\', 'user profiles', community)"
# The second spelling takes hashtags such as #ActOnClimate apart.
_HAS_TERM = r"""regexp_matches(
    concat({0}, ' ', regexp_replace({0}, '(\p{{Ll}})(\p{{Lu}})', '\1 \2', 'g')), $terms, 'i'
)"""

_OBSERVATIONS = f"""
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
),
described AS (
    SELECT uid AS post_uid, corpus, platform, id, parent_id, author, time, is_retweet,
        if(has_authors AND author IS NOT NULL, hash(platform, author), hash(uid)) AS by_author,
        CASE WHEN is_retweet THEN hash(text)
            WHEN has_threads THEN hash(coalesce(thread, thread_title, uid))
            ELSE hash(uid) END AS by_thread,
        {{post_has_term}} OR EXISTS (FROM threads_with_term t
            WHERE t.corpus = posts.corpus AND t.thread = posts.thread) AS has_term,
        list_filter([{{groups}}], lambda part: part.group IS NOT NULL) AS groups
    FROM posts JOIN variety USING (corpus) ANTI JOIN about_other_targets USING (uid)
),
{PLACES},
answers AS ({{answers}}),
joined AS (
    SELECT * REPLACE (
        if(needs_term, [{{term_condition}}], []) || conditions AS conditions,
        if(is_drawn_by_term AND NOT has_term, NULL, stratum) AS stratum
    )
    FROM answers JOIN described USING (post_uid) JOIN places USING (uid)
)
SELECT *, len(list_filter(conditions, lambda condition: NOT condition.holds)) = 0 AS counted,
    (by_author >> 1)::BIGINT AS author_cluster, (by_thread >> 1)::BIGINT AS thread_cluster
FROM joined ORDER BY task, uid
"""
_CONDITIONS = "STRUCT(task VARCHAR, holds BOOLEAN, probability DOUBLE)[]"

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
    *,
    posts: Path,
    labels: Path,
    keys: Path,
    audit: Path,
) -> Iterator[pa.RecordBatch]:
    own_columns = list(dict.fromkeys(scope.settings.columns))
    columns.require_columns(posts, own_columns)
    groups = {"all": "'all'", "platform": "platform", "community": COMMUNITY}
    groups |= {column: columns.group(column, posts) for column in own_columns}
    goes_by_terms = scope.goes_by_terms or has_keyword_sample(scope, pd.read_parquet(audit))
    answers = _Answers(scope, predictions, goes_by_terms)
    has_term = _HAS_TERM if goes_by_terms else "false"
    sql = _OBSERVATIONS.format(
        title_has_term=has_term.format("thread_title"),
        post_has_term=has_term.format("concat(text, ' ', thread_title)"),
        target_has_term=_HAS_TERM.format("target"),
        groups=", ".join(f"{{'by': {literal(by)}, 'group': {groups[by]}}}" for by in groups),
        answers=" UNION ALL ".join(answers.of(scope.questions[task]) for task in predictions),
        term_condition=_condition(TERMS, "has_term", "has_term::INT"),
    )
    tables = {"posts": posts, "labels": labels, "keys": keys, "audit": audit, **answers.tables}
    return query(sql, stance=scope.stance.name, terms=starts_with(scope.terms), **tables)


def has_keyword_sample(scope: Scope, audit: pd.DataFrame) -> bool:
    """Whether the stance labels come from a sheet of format 1, drawn from posts with a term.

    They say nothing about other posts, so the terms decide what counts until topic is audited.
    """
    stances = todays_labels(audit, scope.stance)
    with_topic = stances["uid"].isin(audit.loc[audit["task"] == TOPIC.name, "uid"])
    of_format_1 = stances.loc[stances["found_by"] != BY_KEY, "uid"].nunique()
    has_topic = stances.loc[with_topic, "uid"].nunique() >= FEWEST_LABELS
    return of_format_1 >= FEWEST_LABELS and not (has_topic or scope.goes_by_terms)


class _Answers:
    """Writes the SQL that reads one question's predictions beside those that it depends on."""

    def __init__(self, scope: Scope, predictions: Mapping[str, Path], goes_by_terms: bool) -> None:
        self.scope, self.predictions, self.goes_by_terms = scope, predictions, goes_by_terms
        self.aliases = {task: f"q{number}" for number, task in enumerate(predictions)}
        self.tables = {self.aliases[task]: path for task, path in predictions.items()}

    def of(self, question: Question) -> str:
        scope, own = self.scope, self.aliases[question.name]
        is_reply = question.about == "replies"
        post = f"{own}.reply_uid" if is_reply else f"{own}.uid"
        drawn_by = scope.drawn_by(question)
        # Every readable row has an answer to these two.
        reader = AGREEMENT if is_reply else scope.stance
        needed = {reader.name, drawn_by.name, *scope.conditions(drawn_by)}
        joins = " ".join(
            f"LEFT JOIN read_parquet(${alias}) {alias} ON {alias}.uid = "
            + (post if scope.questions[task].about == "posts" else f"{own}.uid")
            for task, alias in self.aliases.items()
            if task != question.name and task in {*needed, *scope.conditions(question)}
        )
        needs_term = self.goes_by_terms and scope.follows_stance(question)
        conditions = [
            _condition(task, self._has(task, label), self._probability(task, label))
            for task, label in scope.conditions(question).items()
            if not (needs_term and task in scope.conditions(scope.stance))
        ]
        applies = starmap(self._has, scope.conditions(drawn_by).items())
        probabilities = [self._probability(question.name, label) for label in question.labels]
        return f"""
            SELECT {literal(question.name)} AS task, {own}.uid, {post} AS post_uid,
                {f"{own}.parent_uid" if is_reply else "NULL"}::VARCHAR AS parent_uid,
                {self._label(question.name)} AS label, {own}.model::VARCHAR AS model,
                if({probabilities[0]} IS NULL, NULL, [{", ".join(probabilities)}]) AS probabilities,
                [{", ".join(conditions)}]::{_CONDITIONS} AS conditions,
                coalesce(if({" AND ".join(applies) or "true"}, {self._label(drawn_by.name)}, NULL),
                    '') AS stratum,
                {needs_term} AS needs_term, {needs_term and scope.goes_by_terms} AS is_drawn_by_term
            FROM read_parquet(${own}) {own} {joins} WHERE {self._is_asked(question, reader, post)}
        """

    def _is_asked(self, question: Question, reader: Question, post: str) -> str:
        """A row without an answer is kept if none was due, as the coders may find otherwise."""
        sql = "SELECT count(model) AS answers FROM read_parquet($table)"
        is_answered = query_frame(sql, table=self.predictions[question.name])["answers"][0] > 0
        is_due = " AND ".join([str(is_answered), *starmap(self._has, question.only.items())])
        others = [f"NOT ({is_due})", self._is_read(reader)]
        if question.mentions:
            mentions = f"regexp_matches(text, {literal(starts_with(question.mentions))}, 'i')"
            others.append(f"{post} IN (SELECT uid FROM posts WHERE {mentions})")
        return f"{self._is_read(question)} OR ({' AND '.join(others)})"

    def _is_read(self, question: Question) -> str:
        return f"{self._probability(question.name, question.labels[0])} IS NOT NULL"

    def _label(self, task: str) -> str:
        return f"{self.aliases[task]}.{name(task)}::VARCHAR"

    def _has(self, task: str, label: str) -> str:
        return f"coalesce({self._label(task)} = {literal(label)}, false)"

    def _probability(self, task: str, label: str) -> str:
        return f"{self.aliases[task]}.{name(f'p_{label}')}::DOUBLE"


def _condition(task: str, holds: str, probability: str) -> str:
    return (
        f"{{'task': {literal(task)}, 'holds': {holds}, "
        f"'probability': coalesce({probability}, 0)::DOUBLE}}"
    )
