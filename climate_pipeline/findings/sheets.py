"""The sheets that users label: the first rows of a fixed random order, with no model's guess."""

import shutil
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import orjson
import pandas as pd

from climate_pipeline.corpus.audit import SETTLED
from climate_pipeline.findings import coders
from climate_pipeline.findings.scope import Scope
from climate_pipeline.questions import Question
from climate_pipeline.runtime.files import file_digest, files_in, write_json
from climate_pipeline.runtime.parquet import query_frame
from climate_pipeline.runtime.spreadsheet import write_csv

_AS_WRITTEN = ".written.json"
_CONTEXT_LETTERS = 600

# Half of a sheet is spread over the strata by their sizes and half evenly, so that rare labels
# are on it. The strata come mixed, so a coder can stop anywhere and cannot tell the model's label.
# Rows that have a label stay on the sheet, so a new sheet can replace the old one in raw/.
_ROWS = """
WITH observed AS NOT MATERIALIZED (
    SELECT uid, post_uid, audit_key, place, stratum FROM read_parquet($observations)
    WHERE task = $task
),
strata AS (
    SELECT stratum, 1 + avg(count(*)) OVER () / count(*) AS chance FROM observed
    WHERE stratum IS NOT NULL GROUP BY stratum
),
turns AS NOT MATERIALIZED (
    SELECT *, place / chance AS turn FROM observed LEFT JOIN strata USING (stratum)
),
chosen AS (
    (FROM turns WHERE turn IS NOT NULL ORDER BY turn, uid LIMIT $size)
    UNION FROM turns WHERE uid IN (FROM unnest($labelled::VARCHAR[]))
),
drawn AS (
    SELECT chosen.*, corpus, thread, thread_title, text
    FROM chosen JOIN read_parquet($posts) posts ON posts.uid = post_uid
),
titles AS (
    SELECT corpus, thread, min(thread_title) AS title
    FROM read_parquet($posts) SEMI JOIN drawn USING (corpus, thread) GROUP BY ALL
),
parents AS (
    SELECT drawn.uid, min(parent_text) AS parent_text
    FROM drawn JOIN read_parquet($replies) pairs ON reply_uid = post_uid
    WHERE drawn.uid IN (post_uid, pairs.uid) GROUP BY ALL
)
SELECT uid, audit_key, coalesce(thread_title, title) AS thread_title, parent_text, text
FROM drawn LEFT JOIN titles USING (corpus, thread) LEFT JOIN parents USING (uid) ORDER BY turn, uid
"""


@dataclass
class Sheets:
    scope: Scope
    audit: pd.DataFrame
    tables: Mapping[str, Path]
    """observations, posts and replies."""

    def sample(self, question: Question, size: int) -> pd.DataFrame:
        """A column for each question that decides whether this one applies, and then its own."""
        tasks = [*self.scope.conditions(question), question.name]
        asked = [self.scope.questions[task] for task in tasks]
        labels = [coders.todays_labels(self.audit, one) for one in asked]
        rows = self._rows(question, size, pd.concat(labels)["uid"])
        for one, given in zip(asked, labels, strict=True):
            rows[one.name] = rows["uid"].map(coders.agreed(given, one))
        rows = pd.concat([rows, self._set_aside(asked, rows)], ignore_index=True)
        return self._finished(rows, asked, tasks)

    def disagreements(self, question: Question) -> pd.DataFrame:
        """Empty once all are settled. Until then it keeps the settled ones too."""
        labels = coders.todays_labels(self.audit, question)
        if coders.disagreements(labels).empty:
            return pd.DataFrame()
        coded = coders.disagreements(labels[~labels["is_settled"]])
        rows = self._rows(question, 0, coded.index.to_series())
        given = coded.apply(
            lambda row: "; ".join(f"{label} ({coder})" for coder, label in row.dropna().items()),
            axis=1,
        )
        settled = coders.agreed(labels[labels["is_settled"]], question)
        last = f"{question.name}_{SETTLED}"
        rows = rows.assign(given=rows["uid"].map(given), **{last: rows["uid"].map(settled)})
        return self._finished(rows, [question], ["given", last])

    def _rows(self, question: Question, size: int, labelled: pd.Series) -> pd.DataFrame:
        uids = labelled.unique().tolist()
        rows = query_frame(_ROWS, task=question.name, size=size, labelled=uids, **self.tables)
        if question.about == "posts":
            parents = rows["parent_text"].mask(rows["parent_text"] == rows["thread_title"])
            rows["parent_text"] = parents.str[:_CONTEXT_LETTERS]
        return rows

    def _set_aside(self, asked: list[Question], rows: pd.DataFrame) -> pd.DataFrame:
        """Labels for another target, or for posts that are gone, in case those come back."""
        targets = {question.name: question.target for question in asked}
        labels = self.audit[self.audit["task"].isin(targets)]
        is_todays = labels["target"] == labels["task"].map(targets)
        labels = labels.assign(target=labels["target"].mask(is_todays, ""))
        labels = labels[~(is_todays & labels["uid"].isin(rows["uid"]))]
        given = pd.DataFrame({task: labels["label"][labels["task"] == task] for task in targets})
        kept = labels[["audit_key", "target", "parent_text", "text"]].join(given)
        return kept.groupby(["audit_key", "target"], as_index=False).first()

    def _finished(self, rows: pd.DataFrame, asked: list[Question], last: list[str]) -> pd.DataFrame:
        targets = [one.target for one in asked if one.target]
        context = [name for name in ("thread_title", "parent_text") if rows[name].notna().any()]
        sheet = rows[["audit_key", *context, "text"]].copy()
        if targets:
            stated = rows.get("target", pd.Series(index=rows.index, dtype="str"))
            sheet["target"] = stated.mask(stated == "").fillna(targets[-1])
        sheet["codebook"] = pd.Series(_codebook(self.scope, asked), sheet.index[:1])
        sheet[last] = rows[last]
        return sheet.rename(columns={"text": asked[-1].text_columns[-1]})


def _codebook(scope: Scope, questions: list[Question]) -> str:
    lines = []
    for question in questions:
        conditions = [f"{task} is {label}" for task, label in scope.conditions(question).items()]
        only = f" Answer only if {' and '.join(conditions)}." if conditions else ""
        lines.append(f"{question.name.upper()}: {question.asks}{only}")
        lines += [f"{label}: {meaning}" for label, meaning in question.meanings.items()]
    return "\n".join(lines)


def write_sheets(sheets: Mapping[str, pd.DataFrame], folder: Path, previous: Path) -> list[str]:
    """Keeps whatever the user changed or added in the previous folder, and gives its names."""
    ours, written = {}, {}
    # Without the record, any file may be the user's.
    with suppress(OSError, ValueError, TypeError):
        ours = dict(orjson.loads((previous / _AS_WRITTEN).read_bytes()))
    if previous.exists():
        shutil.copytree(previous, folder, dirs_exist_ok=True)
    for file in files_in(folder):
        if ours.get(file.name) == file_digest(file):
            file.unlink()
    for stem, rows in sheets.items():
        if len(rows):
            write_csv(draft := folder / ".sheet", [rows])
            digest = file_digest(draft)
            names = (f"{stem}-{number}.csv" if number > 1 else f"{stem}.csv" for number in count(1))
            paths = (folder / name for name in names)
            path = next(path for path in paths if not path.exists() or file_digest(path) == digest)
            written[draft.replace(path).name] = digest
    write_json(folder / _AS_WRITTEN, written)
    return [file.name for file in files_in(folder) if file.name not in written]
