"""Assets that answer each question for every row, with the best model for the row's corpus."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from climate_pipeline.assets.corpus import OWN_SOURCES
from climate_pipeline.assets.sources import record_files
from climate_pipeline.assets.stage import NotApplicable, Stage, Step, stage
from climate_pipeline.assets.training import candidates, examples_for, held_out
from climate_pipeline.corpus.readers.files import settings_for
from climate_pipeline.evaluation.breakdown import provenance
from climate_pipeline.evaluation.choice import ANSWERS, LLM, SHIPPED, choose_model
from climate_pipeline.evaluation.stored import corpus_model, is_outdated
from climate_pipeline.models.answers import KnownAnswers, column_answers, commonest
from climate_pipeline.models.conditions import with_applies
from climate_pipeline.models.labelling import (
    Labeller,
    ModelLabeller,
    is_asked,
    label_in_shards,
    label_rows,
)
from climate_pipeline.models.llm.sample import is_complete, text_keys
from climate_pipeline.models.model import shipped_files, shipped_model
from climate_pipeline.models.predictor import Predictor
from climate_pipeline.models.schemas import COLUMN_ANSWERS, predictions_schema
from climate_pipeline.questions import Question
from climate_pipeline.runtime.parquet import Rows, query_frame, row_count
from climate_pipeline.schemas import OWN_CORPUS
from climate_pipeline.settings import Compute, FileSettings, Settings

Chosen = dict[str, dict[str, Labeller]]
"""For each corpus, its labellers by name. Each gets the rows that those before it left."""
Gathered = Mapping[str, Path]


def conditions(question: Question) -> list[str]:
    """The assets that say where a question's `only` is met."""
    return [f"{other}_predictions" for other in question.only]


def rows_to_label(step: Step, question: Question, table: Path, gathered: Gathered) -> Path:
    """The table, with the column `applies` if the question has an `only`."""
    if not row_count(table):
        raise NotApplicable(f"there are no {question.table}")
    assets = zip(question.only, conditions(question), strict=True)
    answers = {other: gathered[asset] for other, asset in assets}
    return with_applies(table, question, answers, step.checkpoints) if answers else table


def judged(
    question: Question, examples: Path, models: list[str], gathered: Gathered
) -> pd.DataFrame:
    """The models' predictions for rows that they did not learn from, beside today's labels."""
    labelled = pd.read_parquet(examples)
    labelled = labelled[labelled["target"].str.casefold() == question.target.casefold()]
    # A job that trains nothing may find a model of an earlier codebook.
    folders = [gathered[name] for name in models if not is_outdated(gathered[name], question)]
    return held_out(*folders).merge(labelled, on=["uid", "target"])


def _predictions(question: Question, reads: dict[str, str], **options: Any) -> Callable[..., Stage]:
    return stage(
        "results",
        predictions_schema(question),
        name=f"{question.name}_predictions",
        description=f"One row for each of the {question.table}: its label for {question.name}, "
        "and the model that gave it.",
        version="4",
        reads={"question": f"asked.{question.name}", "table": question.table, **reads},
        **options,
    )


def _column(question: Question) -> Stage:
    @stage(
        "results",
        COLUMN_ANSWERS,
        name=f"{question.name}_answers",
        version="1",
        reads={"question": f"asked.{question.name}"},
        gathers=OWN_SOURCES,
    )
    def build(
        step: Step, question: Question, files: dict[str, FileSettings], **gathered: Path | None
    ) -> Rows:
        """One row per post for which the column of answers made elsewhere holds a label."""
        labels, others = column_answers(
            record_files(*gathered.values()),
            question,
            lambda file: settings_for(file.removeprefix("raw/"), files).labels,
        )
        step.notes.append(f"{len(labels):,} answers are from '{question.answers}'.")
        if others:
            step.notes.append(f"{others.total():,} more are no label, such as {commonest(others)}.")
        return pd.DataFrame(sorted(labels.items()), columns=COLUMN_ANSWERS.names)

    return build


def _from_column(question: Question) -> Stage:
    @_predictions(question, {"answers": f"{question.name}_answers"}, gathers=conditions(question))
    def build(
        step: Step,
        question: Question,
        table: Path,
        answers: Path,
        languages: list[str],
        **gathered: Path,
    ) -> Rows:
        table = rows_to_label(step, question, table, gathered)
        labels = pd.read_parquet(answers).set_index("uid")["label"]
        post = "reply_uid" if question.about == "replies" else "uid"
        labeller = KnownAnswers(question, labels, lambda rows: rows[post])
        return _labelled(step, table, question, {OWN_CORPUS: {ANSWERS: labeller}}, languages)

    return build


def _from_models(question: Question, settings: Settings) -> Stage:
    models, llm = candidates(question, settings), f"{question.name}_llm"

    @_predictions(
        question,
        {"examples": examples_for(question, settings)},
        gathers=[*models, *conditions(question), *[llm] * settings.llm.answers(question)],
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
        table = rows_to_label(step, question, table, gathered)
        scored = judged(question, examples, models, gathered)
        sql = "SELECT DISTINCT corpus FROM read_parquet($table) ORDER BY corpus"
        chosen: Chosen = {corpus: {} for corpus in query_frame(sql, table=table)["corpus"]}
        for corpus, labellers in chosen.items():
            if corpus == OWN_CORPUS and gathered.get(llm):
                answers = pd.read_parquet(gathered[llm])
                keys = partial(text_keys, question=question, hashtags=query_hashtags)
                labellers[LLM] = KnownAnswers(question, answers.set_index("key")["label"], keys)
                if is_complete(answers):
                    step.notes.append(f"{corpus}: model-labelled by the language model.")
                    continue
            if name := _best_model(step, question, corpus, scored, seed):
                is_shipped = name == SHIPPED
                model = (
                    shipped_model(question) if is_shipped else corpus_model(gathered[name], corpus)
                )
                predictor = Predictor(model, step.runtime, query_hashtags)
                labellers[name] = ModelLabeller(predictor, question)
        return _labelled(step, table, question, chosen, languages)

    return build


def _best_model(
    step: Step, question: Question, corpus: str, scored: pd.DataFrame, seed: int
) -> str | None:
    rows = scored[scored["corpus"] == corpus]
    if rows.empty and not question.shipped_as:
        step.notes.append(f"{corpus}: not labelled, as no model answers {question.name} yet.")
        return None
    name, reason = choose_model(rows, question, seed)
    source = f" Labels: {stated}." if (stated := provenance(rows)) else ""
    step.notes.append(f"{corpus}: labelled by the {name} model; {reason}.{source}")
    return name


def _labelled(
    step: Step, table: Path, question: Question, chosen: Chosen, languages: list[str]
) -> Iterator[pd.DataFrame]:
    columns = predictions_schema(question).names

    def label(shard: pd.DataFrame) -> pd.DataFrame:
        shard, parts = shard.assign(target=question.target), []
        shard["is_asked"] = is_asked(shard, question, languages)
        for corpus, labellers in chosen.items():
            rows = shard[shard["corpus"] == corpus]
            for name, labeller in labellers.items():
                labels = label_rows(rows, question, labeller).dropna(how="all")
                parts.append(labels.assign(model=name))
                rows = rows.drop(labels.index)
        return (shard.join(pd.concat(parts)) if parts else shard).reindex(columns=columns)

    reads_threads = any(one.reads_threads for some in chosen.values() for one in some.values())
    return label_in_shards(table, label, reads_threads, step.runtime)


def stages(settings: Settings) -> list[Stage]:
    return [
        part
        for one in settings.asked.values()
        for part in (
            [_column(one), _from_column(one)] if one.answers else [_from_models(one, settings)]
        )
    ]
