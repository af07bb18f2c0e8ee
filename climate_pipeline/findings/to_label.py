"""The posts from which a model would learn most, for the user to label as training data."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from climate_pipeline.questions import Question
from climate_pipeline.runtime.parquet import query_frame
from climate_pipeline.schemas import OWN_CORPUS

SHEET_ROWS = 100

# First come the rows whose two likeliest labels are closest. Without a model the order is random,
# from the far end of the audit's order.
_ROWS = f"""
WITH observed AS NOT MATERIALIZED (
    SELECT *, list_reverse_sort(probabilities) AS ranked FROM read_parquet($observations)
    WHERE task = $task AND corpus = '{OWN_CORPUS}'
),
taken AS (
    SELECT audit_key FROM observed
    WHERE uid IN (SELECT uid FROM read_parquet($labels) WHERE task = $task)
    UNION FROM unnest($audited::VARCHAR[])
),
chosen AS (
    SELECT uid, post_uid, parent_uid, ranked[1] - ranked[2] AS margin, place
    FROM observed ANTI JOIN taken USING (audit_key) WHERE counted
    QUALIFY row_number() OVER (PARTITION BY audit_key ORDER BY uid) = 1
    ORDER BY margin, place DESC, uid LIMIT {SHEET_ROWS}
),
parents AS (
    SELECT chosen.uid, parent_text AS context FROM chosen JOIN read_parquet($replies) USING (uid)
)
SELECT 'row-' || post_uid AS id, context, text AS passage
FROM chosen JOIN read_parquet($posts) posts ON posts.uid = post_uid
LEFT JOIN parents ON parents.uid = chosen.uid ORDER BY margin, place DESC, chosen.uid
"""


def training_sheet(
    question: Question, audited: pd.Series, tables: Mapping[str, Path]
) -> pd.DataFrame:
    """No row is labelled already, or has one of the `audited` keys.

    No column is named like a text, so that the sheet is read as labels and not as more posts.
    """
    sheet = query_frame(_ROWS, task=question.name, audited=audited.tolist(), **tables)
    meanings = (f"{label}: {meaning}" for label, meaning in question.meanings.items())
    sheet["codebook"] = pd.Series("\n".join([question.asks, *meanings]), sheet.index[:1])
    sheet[question.name] = None
    return sheet if question.about == "replies" else sheet.drop(columns="context")
