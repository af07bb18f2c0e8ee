"""Assets that label every post and every reply, each with the best model for its corpus."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from climate_pipeline.assets.stage import NotApplicable, Stage, Step, stage
from climate_pipeline.assets.training import held_out, shipped_files
from climate_pipeline.corpus.language import is_readable
from climate_pipeline.corpus.threads import own_rows, shards_with_ancestors
from climate_pipeline.evaluation.breakdown import provenance, with_labels
from climate_pipeline.evaluation.choice import SHIPPED, choose_model
from climate_pipeline.models.model import load_model, shipped_model
from climate_pipeline.models.predictor import Predictor
from climate_pipeline.models.schemas import PREDICTIONS
from climate_pipeline.runtime.context import Runtime
from climate_pipeline.runtime.parquet import Rows, query_frame, row_count, shards
from climate_pipeline.runtime.progress import Progress
from climate_pipeline.schemas import TEXT_COLUMNS, Task
from climate_pipeline.settings import Compute, Settings

# The job that scores without training may run before any model was trained.
Trained = Path | None


@stage(
    "results",
    PREDICTIONS["stance"],
    version="1",
    files=lambda study, settings: shipped_files("stance"),
)
def stance_predictions(
    step: Step,
    posts: Path,
    stance_examples: Path,
    shipped_stance: Path,
    stance_encoder: Trained,
    sims: Trained,
    target: str,
    languages: list[str],
    query_hashtags: list[str],
    seed: int,
    compute: Compute,
) -> Rows:
    """One row per post: its stance towards the study's target, and the model that judged it."""
    examples = pd.read_parquet(stance_examples)
    examples = examples[examples["target"].str.casefold() == target.casefold()]
    candidates = [shipped_stance, stance_encoder, sims]
    models = _best_models(step, "stance", posts, examples, candidates, query_hashtags, seed)
    return _predictions("stance", posts, models, languages, target, step.runtime)


@stage(
    "results",
    PREDICTIONS["agreement"],
    version="1",
    files=lambda study, settings: shipped_files("agreement"),
)
def agreement_predictions(
    step: Step,
    replies: Path,
    agreement_examples: Path,
    shipped_agreement: Path,
    agreement_encoder: Trained,
    climatesent_gat: Trained,
    languages: list[str],
    query_hashtags: list[str],
    seed: int,
    compute: Compute,
) -> Rows:
    """One row per reply: whether it agrees with its parent, and the model that judged it."""
    examples = pd.read_parquet(agreement_examples)
    candidates = [shipped_agreement, agreement_encoder, climatesent_gat]
    models = _best_models(step, "agreement", replies, examples, candidates, query_hashtags, seed)
    return _predictions("agreement", replies, models, languages, "", step.runtime)


def _best_models(
    step: Step,
    task: Task,
    table: Path,
    examples: pd.DataFrame,
    candidates: list[Trained],
    hashtags: list[str],
    seed: int,
) -> dict[str, tuple[str, Predictor]]:
    if not row_count(table):
        raise NotApplicable(f"there are no {table.stem}")
    scored = with_labels(held_out(*candidates), examples)
    folders = {folder.name: folder for folder in candidates if folder}
    sql = "SELECT DISTINCT corpus FROM read_parquet($table) ORDER BY corpus"
    models = {}
    for corpus in query_frame(sql, table=table)["corpus"]:
        rows = scored[scored["corpus"] == corpus]
        name, reason = choose_model(rows, task, seed)
        source = f" Labels: {stated}." if (stated := provenance(rows)) else ""
        step.notes.append(f"{corpus}: labelled by the {name} model; {reason}.{source}")
        if name == SHIPPED:
            model = shipped_model(task)
        else:
            model = load_model(own if (own := folders[name] / corpus).exists() else folders[name])
        models[corpus] = name, Predictor(model, step.runtime, hashtags)
    return models


def _predictions(
    task: Task,
    table: Path,
    models: dict[str, tuple[str, Predictor]],
    languages: list[str],
    target: str,
    runtime: Runtime,
) -> Iterator[pd.DataFrame]:
    keys = ["parent_uid", "reply_uid"] if task == "agreement" else []
    columns = ["uid", "id", "platform", "corpus", "language", *keys, *TEXT_COLUMNS[task]]

    def label(shard: pd.DataFrame) -> pd.DataFrame:
        readable = shard[is_readable(shard["language"], languages)].assign(target=target)
        labels = [
            models[corpus][1].label(rows).assign(model=models[corpus][0])
            for corpus, rows in readable.groupby("corpus")
        ]
        labelled = own_rows(shard.join(pd.concat(labels)) if labels else shard)
        return labelled.assign(target=target).reindex(columns=PREDICTIONS[task].names)

    reads_threads = any(predictor.reads_threads for _, predictor in models.values())
    parts = (shards_with_ancestors if reads_threads else shards)(table, columns)
    return runtime.map_shards(label, parts, Progress(f"Labelling {table.stem}", row_count(table)))


def stages(settings: Settings) -> list[Stage]:
    return [stance_predictions, agreement_predictions]
