"""Assets that score every model on held-out rows."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from climate_pipeline.assets.metadata import bar_chart, preview
from climate_pipeline.assets.stage import NotApplicable, Stage, stage
from climate_pipeline.assets.training import held_out
from climate_pipeline.evaluation.breakdown import headline, per_subset, with_labels
from climate_pipeline.evaluation.metrics import confusion_rows, coverage_rows, scores
from climate_pipeline.evaluation.schemas import CONFUSION, COVERAGE, EVALUATION
from climate_pipeline.models.schemas import HELD_OUT_LABELLED
from climate_pipeline.runtime.parquet import Rows
from climate_pipeline.schemas import Task
from climate_pipeline.settings import Settings

# A job for one platform leaves the other's models unbuilt.
Maybe = Path | None


@stage("results", HELD_OUT_LABELLED, version="1")
def held_out_predictions(
    stance_examples: Maybe,
    agreement_examples: Maybe,
    baselines: Maybe,
    climatesent_gat: Maybe,
    sims: Maybe,
    shipped_stance: Maybe,
    shipped_agreement: Maybe,
    stance_encoder: Maybe,
    agreement_encoder: Maybe,
    stance_teacher: Maybe,
    agreement_teacher: Maybe,
) -> Rows:
    """One row per model and validation or test row, with its true label: all that is scored."""
    predictions = held_out(
        *(baselines, climatesent_gat, sims, shipped_stance, shipped_agreement),
        *(stance_encoder, agreement_encoder, stance_teacher, agreement_teacher),
    )
    if predictions.empty:
        raise NotApplicable("no labelled rows are held out")
    tasks = {"stance": stance_examples, "agreement": agreement_examples}
    return [
        with_labels(predictions, pd.read_parquet(examples)).assign(task=task)
        for task, examples in tasks.items()
        if examples
    ]


def _scores_summary(path: Path) -> dict[str, Any]:
    rows = headline(pd.read_parquet(path))
    if rows.empty:
        return {}
    # The data's provenance is part of each name, so a score is never shown without it.
    data = rows["corpus"] + (" (" + rows["provenance"] + ")").where(
        rows["corpus"] == "study"
    ).fillna("")
    names = rows["task"] + " F1, " + rows["model"] + ", " + data
    columns = ["task", "corpus", "model", "value", "low", "high", "rows", "provenance"]
    bars = rows.set_index(["task", "corpus", "model"])
    title = "\n".join(["Test F1 with 95% intervals", *dict.fromkeys(data[data != rows["corpus"]])])
    return dict(zip(names, rows["value"].round(4), strict=True)) | {
        "preview": preview(rows[columns]),
        "chart": bar_chart(bars["value"], title, bars),
    }


def _measured(
    name: str,
    description: str,
    schema: pa.Schema,
    measure: Callable[[pd.DataFrame, Task, int], pd.DataFrame],
    **options: Any,
) -> Stage:
    @stage("results", schema, name=name, description=description, version="1", **options)
    def build(held_out_predictions: Path, seed: int) -> Rows:
        scored = pd.read_parquet(held_out_predictions)
        if scored.empty:
            raise NotApplicable("no labelled rows are held out")
        return per_subset(scored, lambda rows, task: measure(rows, task, seed))

    return build


evaluation = _measured(
    "evaluation",
    "One row per model, corpus, split and metric, with a bootstrap interval over groups.",
    EVALUATION,
    scores,
    summary=_scores_summary,
)
confusion = _measured(
    "confusion",
    "One row per cell of each model's confusion matrix.",
    CONFUSION,
    lambda rows, task, seed: confusion_rows(rows, task),
)
coverage = _measured(
    "coverage",
    "One row per model and tenth: its accuracy when only its most confident rows are kept.",
    COVERAGE,
    lambda rows, task, seed: coverage_rows(rows, task),
)


def stages(settings: Settings) -> list[Stage]:
    return [held_out_predictions, evaluation, confusion, coverage]
