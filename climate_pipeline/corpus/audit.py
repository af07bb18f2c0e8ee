"""Reads filled-in audit sheets: the user's labels for the pipeline's own random sample.

They stay out of `labels`, so no model is trained or chosen on them.
"""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

import orjson
import pandas as pd

from climate_pipeline.corpus.readers.labels import MISSING, LabelReader
from climate_pipeline.errors import PipelineError
from climate_pipeline.questions import Question
from climate_pipeline.runtime.parquet import query_frame

SETTLED = "settled"
"""With a question's name, the heading of the column that ends a disagreement between coders."""

_ROWS = """
SELECT id AS audit_key, file, line, extra FROM read_parquet($records) WHERE status = 'audit'
ORDER BY file, line
"""
_COLUMNS = [
    "task", "audit_key", "target", "label", "coder", "is_settled", "file", "line", "text",
    "parent_text",
]  # fmt: skip
_A_CODER = re.compile("coder|rater|annotator")


def read_audit_labels(records: list[Path], questions: Mapping[str, Question]) -> pd.DataFrame:
    """One row per label. A coder is one column of one file."""
    sheets = query_frame(_ROWS, records=records).groupby("file")
    found = (column for _, rows in sheets for column in _label_columns(rows, questions))
    columns = [column for column in found if len(column)]
    return pd.concat(columns or [pd.DataFrame(columns=_COLUMNS)], ignore_index=True)[_COLUMNS]


def _label_columns(rows: pd.DataFrame, questions: Mapping[str, Question]) -> Iterator[pd.DataFrame]:
    file = rows["file"].iloc[0]
    cells = pd.DataFrame(map(orjson.loads, rows["extra"]), rows.index).fillna("")
    by_name = {_plain(heading): cells[heading].str.strip() for heading in reversed(cells.columns)}
    blank = pd.Series("", rows.index)
    is_of_replies = "reply_text" in by_name
    rows = rows.assign(
        text=by_name.get("reply_text" if is_of_replies else "text", blank),
        parent_text=by_name.get("parent_text", blank) if is_of_replies else None,
    )
    named = {heading: _question_in(heading, questions) for heading in cells}
    # A sheet's own question comes after those that it depends on.
    asked = [question for name, question in questions.items() if name in named.values()]
    targeted = [question.name for question in asked if question.target][-1:]
    for heading, name in named.items():
        if name is None and not (asked and _A_CODER.match(_plain(heading))):
            continue
        question = questions[name] if name else asked[-1]
        labels = _labels(cells[heading], rows, question)
        stated = by_name.get("target", blank) if question.name in targeted else blank
        is_todays = stated.str.casefold().isin(["", question.target.casefold()])
        yield rows.assign(
            task=question.name,
            target=stated.mask(is_todays, question.target),
            label=labels,
            coder=f"{file}, column {heading}",
            is_settled=SETTLED in _plain(heading).split("_"),
        ).dropna(subset="label")


def _question_in(heading: str, questions: Mapping[str, Question]) -> str | None:
    """The question that a heading such as `stance`, `Stance (Ann)` or `stance2` names."""
    named = [
        name
        for name in questions
        if re.search(rf"(^|_){re.escape(_plain(name))}(?![^\W\d_])", _plain(heading))
    ]
    is_context = _plain(heading) in ("audit_key", "thread_title", "parent_text", "reply_text")
    return None if is_context else max(named, key=len, default=None)


def _labels(cells: pd.Series, rows: pd.DataFrame, question: Question) -> pd.Series:
    """No labels at all if the column holds something else, as `stance_notes` may."""
    file, name = rows["file"].iloc[0], question.name
    reader = LabelReader(file, {}, {name: question})
    labels = cells.map(lambda cell: reader.label(name, cell))
    unread = labels.isna() & ~cells.str.strip().str.lower().isin(MISSING)
    if not unread.any():
        return labels
    if _plain(str(cells.name)) != _plain(name) and unread.sum() > labels.count():
        return labels.where(labels.isna())
    raise PipelineError(
        f"{file}, row {rows['line'][unread].iloc[0]}: '{cells[unread].iloc[0][:60]}' is no {name} "
        f"label. Write one of {', '.join(question.labels)}, or leave the cell blank. If you use "
        f'codes, say what they mean under [files] in study.toml: labels = {{ "1" = '
        f'"{question.labels[0]}" }}.'
    )


def _plain(heading: str) -> str:
    return re.sub(r"[\W_]+", "_", heading.casefold()).strip("_")
