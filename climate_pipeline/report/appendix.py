"""The report's sections on the models' test scores and on what was read."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from climate_pipeline.corpus.readings import HOW_TO_CHANGE
from climate_pipeline.evaluation.breakdown import headline
from climate_pipeline.report.charts import saved_charts
from climate_pipeline.report.layout import (
    COUNT,
    MOST_ROWS,
    Figure,
    Section,
    Table,
    named,
    table,
    with_interval,
)
from climate_pipeline.runtime.parquet import query_frame

_LONG_LIST = r"^((?:[^,]*,){11}[^,]*),.*"
_USED = "SELECT DISTINCT task, corpus, model, 'yes' AS used FROM read_parquet($observations)"
# A reason may quote the row, so only its opening is shown.
_REASONS = """
SELECT regexp_replace(reason, '''.*''|\\d[\\w.]*', '…', 'gs') AS reason, count(*) AS rows
FROM read_parquet($rejected) GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10
"""


def quality_section(tables: Mapping[str, Path], charts: Path) -> Section | None:
    if "evaluation" not in tables or (scores := pd.read_parquet(tables["evaluation"])).empty:
        return None
    used = query_frame(_USED, observations=tables["observations"])
    rows = headline(scores).merge(used, how="left")
    exception = " For SemEval-2016, its official F1." * ("semeval2016" in set(rows["corpus"]))
    columns = named("task", "corpus", "model") | {"used": "Used for the findings", "score": "F1"}
    columns |= {"calibration_error": "Calibration error:{:.3f}", "rows": f"Rows:{COUNT}"}
    scored = table(
        f"Macro-F1 on test rows, with 95% bootstrap intervals.{exception}",
        rows.assign(score=with_interval(rows)),
        columns | {"provenance": "Labels"},
    )
    figures = [Figure.of(chart) for chart in saved_charts(charts / "model_quality")]
    return Section("Model quality", figures=figures, tables=[scored])


def reading_section(tables: Mapping[str, Path]) -> Section | None:
    counts = pd.read_parquet(tables["row_counts"])
    if len(counts) > MOST_ROWS:
        rest = counts[MOST_ROWS:].drop(columns="file")
        others = pd.DataFrame([{"file": f"{len(rest):,} more files", **rest.sum()}])
        counts = pd.concat([counts[:MOST_ROWS], others])
    numbers = {name: f"{title}:{COUNT}" for name, title in named(*counts.columns[1:]).items()}
    reasons = query_frame(_REASONS, rejected=tables["rejected_rows"])
    readings = pd.read_parquet(tables["file_readings"])
    found = [
        table("Input rows", counts, named("file") | numbers),
        _readings(readings[:MOST_ROWS]),
        table("Why rows were rejected", reasons, {"reason": "Reason", "rows": f"Rows:{COUNT}"}),
    ]
    section = Section("What was read", tables=[one for one in found if len(one.cells)])
    warned = readings.dropna(subset="warnings")[:MOST_ROWS]
    section.warnings += [f"{row.file}: {row.warnings}" for row in warned.itertuples()]
    return section if section.tables else None


def _readings(readings: pd.DataFrame) -> Table:
    counts = named("posts", "dated", "with_author", "replies", "parent_found")
    return table(
        f"How each file was read. {HOW_TO_CHANGE}",
        readings.assign(unread=readings["unread"].str.replace(_LONG_LIST, r"\1, …", regex=True)),
        named("file", "layout", "fields")
        | {name: f"{title}:{COUNT}" for name, title in counts.items()}
        | {"unread": "Columns not stored"},
    )
