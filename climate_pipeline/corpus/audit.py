"""Audit labels: the user's labels for the pipeline's own random sample.

They stay out of `labels`, so no model is trained or chosen on them.
"""

from pathlib import Path

import pandas as pd

from climate_pipeline.errors import PipelineError
from climate_pipeline.runtime.parquet import query_frame

# The key is also the row's place in the draw. It depends on no setting, so that labels outlast
# them all, and starts with a letter, so that no spreadsheet takes it for a number.
KEY_SQL = "'k' || md5('audit' || uid)[:16]"

_LABELS = """
SELECT if(stance IS NULL, 'agreement', 'stance') AS task, id AS audit_key,
    if(stance IS NULL, '', coalesce(target, $target)) AS target,
    coalesce(stance, agreement) AS label, file, line
FROM read_parquet($records) WHERE status = 'audit' AND label IS NOT NULL ORDER BY ALL
"""


def read_audit_labels(records: list[Path], target: str) -> pd.DataFrame:
    """One row per sampled row and target, however many files repeat it."""
    labels = query_frame(_LABELS, records=records, target=target)
    labels.loc[labels["target"].str.casefold() == target.casefold(), "target"] = target
    keys = ["task", "audit_key", "target"]
    labels = labels.drop_duplicates([*keys, "label"])
    if len(rivals := labels[labels.duplicated(keys, keep=False)]):
        places = (
            f"'{row.label}' in {row.file}, row {row.line}"
            for row in rivals.sort_values(keys)[:2].itertuples()
        )
        raise PipelineError(f"One audit row is {' and '.join(places)}. Keep one of the two labels.")
    return labels
