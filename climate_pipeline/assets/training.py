"""Assets that train models. Each writes a folder, with its predictions for held-out rows."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow.parquet as pq

from climate_pipeline.assets.stage import NotApplicable, Stage, Step, stage
from climate_pipeline.models.job import Outcome, too_few_labels
from climate_pipeline.models.model import model_files, starting_folder
from climate_pipeline.models.schemas import HELD_OUT, HELD_OUT_FILE
from climate_pipeline.questions import AGREEMENT, Question
from climate_pipeline.runtime.files import write_json
from climate_pipeline.settings import Compute, Encoder, Gat, Settings, Sims
from climate_pipeline.study import Study

OUTCOME_FILE = "outcome.json"


def require_training(examples: Path) -> None:
    """Leaves a model, or what only it would read, empty if it cannot be trained."""
    rows = pd.read_parquet(examples, columns=["split", "label"])
    if reason := "there are no labels" if rows.empty else too_few_labels(rows):
        raise NotApplicable(reason)


def train(step: Step, examples: Path, settings: dict[str, Any], **job: Any) -> None:
    require_training(examples)
    outcome: Outcome = step.train(
        name=step.name,
        examples=examples,
        settings=settings,
        output=step.output,
        previous=step.previous,
        checkpoints=step.checkpoints,
        cache=step.runtime.cache_folder,
        **job,
    )
    step.runtime.models_used.update(outcome.models_used)
    step.notes += outcome.skipped
    write_json(step.output / OUTCOME_FILE, outcome.model_dump())


def outcome_in(folder: Path) -> Outcome:
    file = folder / OUTCOME_FILE
    return Outcome.model_validate_json(file.read_bytes()) if file.exists() else Outcome()


def held_out(*folders: Path | None) -> pd.DataFrame:
    """The predictions for held-out rows of all models in these folders."""
    files = [file for folder in folders if folder for file in folder.glob(HELD_OUT_FILE)]
    table = pq.read_table(files, partitioning=None) if files else HELD_OUT.empty_table()
    return table.to_pandas()


def _training_summary(folder: Path) -> dict[str, Any]:
    outcome = outcome_in(folder)
    scores = {f"validation macro-F1, {name}": score for name, score in outcome.trained.items()}
    facts = {"device": outcome.device, "backbones": ", ".join(outcome.models_used)}
    return scores | facts | {"provenance of the labels": outcome.provenance} if scores else {}


def _model(**options: Any) -> Callable[[Callable[..., Any]], Stage]:
    # The resource applies `seed` and `compute`. A stage lists them so as to depend on them.
    return stage("training", version="3", pool="gpu", summary=_training_summary, **options)


@_model()
def climatesent_gat(
    step: Step,
    agreement_examples: Path,
    reply_graph: Path,
    gat: Gat,
    query_hashtags: list[str],
    seed: int,
    compute: Compute,
) -> None:
    """ClimateSent-GAT: does a reply agree? One model per corpus."""
    job = {"question": AGREEMENT, "network_inputs": reply_graph, "query_hashtags": query_hashtags}
    train(step, agreement_examples, gat.model_dump(), trainer="gat", **job)


@_model(reads={"question": "asked.stance"})
def sims(
    step: Step,
    question: Question,
    affect_examples: Path,
    token_embeddings: Path,
    sims: Sims,
    query_hashtags: list[str],
    seed: int,
    compute: Compute,
) -> None:
    """SIMS: does a post believe or deny? Emotions are its side tasks. One per corpus and target."""
    job = {"network_inputs": token_embeddings, "query_hashtags": query_hashtags}
    train(step, affect_examples, sims.model_dump(), trainer="sims", question=question, **job)


def _encoder(question: Question, settings: Settings, role: str) -> Stage:
    """`role` is "encoder" or "teacher"."""
    name, is_teacher = f"{question.name}_{role}", role == "teacher"
    section = name if is_teacher else settings.encoder_section(question)
    sides = [] if is_teacher else settings.learned_beside(question)
    lenders = [other for other in settings.asked if is_teacher and other != question.name]
    examples_of = [f"{other}_examples" for other in (*lenders, *(side.name for side in sides))]

    def start_files(study: Study, settings: Settings) -> list[Path]:
        folder = starting_folder(settings.at(section).backbone, question)
        return model_files(folder) if folder else []

    @_model(
        name=name,
        description=f"A larger encoder, from whose probabilities {question.name}_encoder learns."
        if is_teacher
        else f"An adapter on a text encoder, trained on all {question.name} labels.",
        reads={
            "question": f"asked.{question.name}",
            "examples": f"{question.name}_examples",
            "encoder": section,
        },
        gathers=examples_of + [f"{question.name}_teacher"] * (not is_teacher),
        files=start_files,
    )
    def build(
        step: Step,
        question: Question,
        examples: Path,
        encoder: Encoder,
        query_hashtags: list[str],
        seed: int,
        compute: Compute,
        **gathered: Path,
    ) -> None:
        teacher = gathered.get(f"{question.name}_teacher")
        train(
            step,
            examples,
            encoder.model_dump(),
            trainer=role,
            question=question,
            query_hashtags=query_hashtags,
            side_examples=[(side, gathered[f"{side.name}_examples"]) for side in sides],
            borrowed_examples=[gathered[f"{other}_examples"] for other in lenders],
            teacher=teacher if teacher and (teacher / "model.json").exists() else None,
        )

    return build


def trained_models(question: Question, settings: Settings) -> list[Stage]:
    """The models that the study trains for a question, its teacher aside."""
    papers = {"stance": (sims, settings.sims), "agreement": (climatesent_gat, settings.gat)}
    candidates = [
        (_encoder(question, settings, "encoder"), settings.at(settings.encoder_section(question))),
        *([papers[question.name]] if question.name in papers else []),
    ]
    return [model for model, section in candidates if section.is_on]


def teachers(question: Question, settings: Settings) -> list[Stage]:
    section = getattr(settings, f"{question.name}_teacher", None)
    return [_encoder(question, settings, "teacher")] if section and section.is_on else []


def stages(settings: Settings) -> list[Stage]:
    return [
        model
        for question in settings.asked.values()
        for model in (*teachers(question, settings), *trained_models(question, settings))
    ]
