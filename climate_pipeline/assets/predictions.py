"""Assets that answer each question for every row, with the best model for the row's corpus."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from climate_pipeline.assets.stage import NotApplicable, Stage, Step, stage
from climate_pipeline.assets.training import held_out, trained_models
from climate_pipeline.evaluation.breakdown import provenance, with_labels
from climate_pipeline.evaluation.choice import SHIPPED, choose_model
from climate_pipeline.models.conditions import with_applies
from climate_pipeline.models.labelling import Labeller, ModelLabeller, label_in_shards, label_rows
from climate_pipeline.models.model import load_model, shipped_files, shipped_model
from climate_pipeline.models.predictor import Predictor
from climate_pipeline.models.schemas import predictions_schema
from climate_pipeline.questions import Question
from climate_pipeline.runtime.context import Runtime
from climate_pipeline.runtime.parquet import Rows, query_frame, row_count
from climate_pipeline.settings import Compute, Settings

Chosen = dict[str, tuple[str, Labeller]]
"""For each corpus, its labeller and that labeller's name."""


def _predictions(question: Question, settings: Settings) -> Stage:
    name = question.name
    models = [f"shipped_{name}", *(model.name for model in trained_models(question, settings))]
    conditions = {other: f"{other}_predictions" for other in question.only}
    schema = predictions_schema(question)

    @stage(
        "results",
        schema,
        name=f"{name}_predictions",
        description=f"One row for each of the {question.table}: its label for {name}, and the "
        "model that gave it.",
        version="2",
        reads={
            "question": f"asked.{name}",
            "table": question.table,
            "examples": f"{name}_examples",
        },
        gathers=[*models, *conditions.values()],
        files=lambda study, settings: shipped_files(question) if question.shipped_as else [],
    )
    def build(
        step: Step,
        question: Question,
        table: Path,
        examples: Path,
        languages: list[str],
        query_hashtags: list[str],
        seed: int,
        compute: Compute,
        **gathered: Path,
    ) -> Rows:
        if not row_count(table):
            raise NotApplicable(f"there are no {question.table}")
        folders = {model: gathered[model] for model in models if gathered[model]}
        chosen = _best_models(step, question, table, examples, folders, query_hashtags, seed)
        if conditions:
            answers = {other: gathered[asset] for other, asset in conditions.items()}
            table = with_applies(table, question, answers, step.checkpoints)
        shards = _labelled(table, question, chosen, languages, step.runtime)
        return (shard.reindex(columns=schema.names) for shard in shards)

    return build


def _best_models(
    step: Step,
    question: Question,
    table: Path,
    examples: Path,
    folders: dict[str, Path],
    hashtags: list[str],
    seed: int,
) -> Chosen:
    labelled = pd.read_parquet(examples)
    labelled = labelled[labelled["target"].str.casefold() == question.target.casefold()]
    scored = with_labels(held_out(*folders.values()), labelled)
    sql = "SELECT DISTINCT corpus FROM read_parquet($table) ORDER BY corpus"
    chosen: Chosen = {}
    for corpus in query_frame(sql, table=table)["corpus"]:
        rows = scored[scored["corpus"] == corpus]
        if rows.empty and not question.shipped_as:
            step.notes.append(f"{corpus}: not labelled, as no model answers {question.name} yet.")
            continue
        name, reason = choose_model(rows, question, seed)
        source = f" Labels: {stated}." if (stated := provenance(rows)) else ""
        step.notes.append(f"{corpus}: labelled by the {name} model; {reason}.{source}")
        if name == SHIPPED:
            model = shipped_model(question)
        else:
            model = load_model(own if (own := folders[name] / corpus).exists() else folders[name])
        chosen[corpus] = name, ModelLabeller(Predictor(model, step.runtime, hashtags), question)
    return chosen


def _labelled(
    table: Path, question: Question, chosen: Chosen, languages: list[str], runtime: Runtime
) -> Iterator[pd.DataFrame]:
    def label(shard: pd.DataFrame) -> pd.DataFrame:
        shard = shard.assign(target=question.target)
        parts = []
        for corpus, (name, labeller) in chosen.items():
            labels = label_rows(shard[shard["corpus"] == corpus], question, labeller, languages)
            parts.append(labels.dropna(how="all").assign(model=name))
        return shard.join(pd.concat(parts)) if parts else shard

    reads_threads = any(labeller.reads_threads for _, labeller in chosen.values())
    return label_in_shards(table, label, reads_threads, runtime)


def stages(settings: Settings) -> list[Stage]:
    return [_predictions(question, settings) for question in settings.asked.values()]
