"""One row per post with all its answers, for R and Stata, and the part that may be shared."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import pyarrow as pa

from climate_pipeline.corpus.audit_keys import IS_STUDIED
from climate_pipeline.corpus.privacy import without_user_names
from climate_pipeline.corpus.schemas import POSTS
from climate_pipeline.findings import columns
from climate_pipeline.findings.posts import COMMUNITY
from climate_pipeline.findings.sql import literal, name
from climate_pipeline.questions import BUILT_IN, STANCE, Question
from climate_pipeline.runtime.parquet import query
from climate_pipeline.schemas import FLAG, NUMBER, column, columns_of

_SHARED = ("corpus", "platform", "id", "parent_id")
_PRIVATE = ("uid", "time", "community", "author", "is_retweet")

# A reply that several files give several parents has the first of its pairs.
_ANSWERS = """
LEFT JOIN (
    SELECT post_uid, counted, observed.label, probabilities, model, weight,
        audited.label AS audit
    FROM read_parquet($observations) observed
    LEFT JOIN read_parquet($audited) audited USING (task, uid)
    WHERE task = {task} {first_pair}
) {alias} ON {alias}.post_uid = posts.uid
"""
_FIRST_PAIR = "QUALIFY row_number() OVER (PARTITION BY post_uid ORDER BY uid) = 1"


class FlatTable:
    def __init__(self, questions: Mapping[str, Question], own_columns: list[str]) -> None:
        self.questions = questions
        self.answers = [
            pair
            for number, question in enumerate(questions.values())
            for pair in _answer_columns(question, f"q{number}")
        ]
        taken = {*_SHARED, *_PRIVATE, *(field.name.lower() for field, _ in self.answers)}
        self.own = []
        for heading in own_columns:
            free = heading
            while free.lower() in taken:
                free += "_own"
            taken.add(free.lower())
            self.own.append((column(free, "A column of yours."), columns.cell(heading)))

    @property
    def schema(self) -> pa.Schema:
        about = columns_of(POSTS, *_SHARED, *_PRIVATE)
        return pa.schema([*about, *(field for field, _ in self.own + self.answers)])

    @property
    def shareable_schema(self) -> pa.Schema:
        return pa.schema([*columns_of(POSTS, *_SHARED), *(field for field, _ in self.answers)])

    def rows(self, posts: Path, observations: Path, audited: Path) -> Iterator[pa.RecordBatch]:
        joins = "".join(
            _ANSWERS.format(
                task=literal(question.name),
                alias=f"q{number}",
                first_pair=_FIRST_PAIR * (question.about == "replies"),
            )
            for number, question in enumerate(self.questions.values())
        )
        values = ", ".join(f"{sql} AS {name(field.name)}" for field, sql in self.own + self.answers)
        sql = f"""
            SELECT posts.* EXCLUDE (extra), {values} FROM (
                SELECT * REPLACE ({COMMUNITY} AS community) FROM (
                    SELECT {", ".join(_SHARED + _PRIVATE)}, extra FROM read_parquet($posts)
                    WHERE {IS_STUDIED}
                )
            ) posts {joins} ORDER BY corpus, platform, id, posts.uid
        """
        for batch in query(sql, posts=posts, observations=observations, audited=audited):
            for field, _ in self.own:
                cells = [
                    cell and without_user_names(cell) for cell in batch[field.name].to_pylist()
                ]
                position = batch.schema.get_field_index(field.name)
                batch = batch.set_column(position, field, pa.array(cells, field.type))
            yield batch


def _answer_columns(question: Question, alias: str) -> Iterator[tuple[pa.Field, str]]:
    """Each with its SQL."""
    task = question.name
    counted = "on_topic" if task == STANCE.name else f"{task}_counted"
    is_counted = f"coalesce({alias}.counted, false)"
    yield column(counted, f"Whether the shares of {task} count it.", FLAG), is_counted
    yield column(task, "The model's label."), f"{alias}.label"
    # Two of a study's own questions may have a label in common.
    prefix = "" if task in BUILT_IN else f"{task}_"
    for number, heading in enumerate(question.probability_columns, 1):
        probability = f"{alias}.probabilities[{number}]"
        yield column(prefix + heading, "Its probability.", NUMBER), probability
    yield column(f"{task}_model", "Who gave that label. llm is a language model."), f"{alias}.model"
    yield column(f"{task}_audit", "The coders' label, if it has one."), f"{alias}.audit"
    weight = column(f"{task}_weight", "How many counted rows that label stands for.", NUMBER)
    yield weight, f"{alias}.weight"
