"""How the models that labelled the study did on its test rows."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import pandas as pd

from climate_pipeline.questions import Question
from climate_pipeline.runtime.parquet import query_frame

_QUALITY = """
WITH used AS (SELECT DISTINCT task, corpus, model FROM read_parquet($observations)),
tested AS (
    SELECT *, list_max(probabilities) AS top
    FROM read_parquet($held_out) SEMI JOIN used USING (task, corpus, model)
    WHERE split = 'test' AND task = $task
)
SELECT task, corpus, model, provenance, label,
    ($labels::VARCHAR[])[list_position(probabilities, top)] AS predicted,
    least(floor(10 * top), 9) / 10 AS bin, round(avg(top), 6) AS confidence, count(*) AS rows
FROM tested GROUP BY ALL ORDER BY ALL
"""


def model_quality(
    held_out: Path, observations: Path, questions: Mapping[str, Question]
) -> Iterator[pd.DataFrame]:
    for task, question in questions.items():
        labels = list(question.labels)
        yield query_frame(
            _QUALITY, held_out=held_out, observations=observations, task=task, labels=labels
        )
