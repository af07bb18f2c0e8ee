"""Reads one question's predictions beside those of the questions that it depends on."""

from collections.abc import Iterator, Mapping
from itertools import starmap
from pathlib import Path

import pyarrow as pa

from climate_pipeline.findings.scope import Scope
from climate_pipeline.findings.sql import literal, name
from climate_pipeline.questions import Question
from climate_pipeline.runtime.parquet import query, query_frame

_CONDITIONS = "STRUCT(task VARCHAR, holds BOOLEAN, probability DOUBLE)[]"


class Answers:
    def __init__(self, scope: Scope, predictions: Mapping[str, Path]) -> None:
        self.scope, self.predictions = scope, predictions
        self.aliases = {task: f"q{number}" for number, task in enumerate(predictions)}

    def rows(self, question: Question, needs_term: bool) -> Iterator[pa.RecordBatch]:
        """With `needs_term`, words decide what is on topic, so that condition is left out."""
        scope, own = self.scope, self.aliases[question.name]
        is_reply = question.about == "replies"
        post = f"{own}.reply_uid" if is_reply else f"{own}.uid"
        drawn_by = scope.drawn_by(question)
        needed = {question.name, drawn_by.name}
        needed |= {*scope.conditions(drawn_by), *scope.conditions(question)}
        joins = " ".join(
            f"LEFT JOIN read_parquet(${alias}) {alias} ON {alias}.uid = "
            + (post if scope.questions[task].about == "posts" else f"{own}.uid")
            for task, alias in self.aliases.items()
            if task in needed and task != question.name
        )
        conditions = [
            f"{{'task': {literal(task)}, 'holds': {self._has(task, label)}, "
            f"'probability': coalesce({self._probability(task, label)}, 0)}}"
            for task, label in scope.conditions(question).items()
            if not (needs_term and task in scope.conditions(scope.stance))
        ]
        applies = " AND ".join(["true", *starmap(self._has, scope.conditions(drawn_by).items())])
        probabilities = [self._probability(question.name, label) for label in question.labels]
        tables = {self.aliases[task]: self.predictions[task] for task in needed}
        # Rows without an answer are kept for the audit: an LLM may refuse the nastiest posts.
        sql = f"""
            SELECT {literal(question.name)} AS task, {own}.uid, {post} AS post_uid,
                {f"{own}.parent_uid" if is_reply else "NULL"}::VARCHAR AS parent_uid,
                {self._label(question.name)} AS label, {own}.model::VARCHAR AS model,
                if({self._is_read(question)}, [{", ".join(probabilities)}], NULL) AS probabilities,
                {self._is_answered(question)} AND NOT {self._is_read(question)} AS lacks_answer,
                [{", ".join(conditions)}]::{_CONDITIONS} AS conditions,
                coalesce(if({applies}, {self._label(drawn_by.name)}, NULL), '') AS stratum
            FROM read_parquet(${own}) {own} {joins}
            WHERE {own}.is_asked
        """
        return query(sql, **tables)

    def _is_answered(self, question: Question) -> bool:
        sql = "SELECT count(model) AS answers FROM read_parquet($table)"
        return bool(query_frame(sql, table=self.predictions[question.name])["answers"][0])

    def _is_read(self, question: Question) -> str:
        return f"({self._probability(question.name, question.labels[0])} IS NOT NULL)"

    def _label(self, task: str) -> str:
        return f"{self.aliases[task]}.{name(task)}::VARCHAR"

    def _has(self, task: str, label: str) -> str:
        return f"coalesce({self._label(task)} = {literal(label)}, false)"

    def _probability(self, task: str, label: str) -> str:
        return f"{self.aliases[task]}.{name(f'p_{label}')}::DOUBLE"
