"""Assets that train models. Each writes a folder, with its predictions for held-out rows."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow.parquet as pq

from climate_pipeline.assets.stage import NotApplicable, Stage, Step, stage
from climate_pipeline.evaluation.breakdown import provenance
from climate_pipeline.evaluation.card import write_card
from climate_pipeline.evaluation.choice import REGRESSION, STUDENT, why_training_is_idle
from climate_pipeline.features.sentences import SentenceEmbedder
from climate_pipeline.models import regression
from climate_pipeline.models.job import Outcome, too_few_labels
from climate_pipeline.models.label_numbers import validation_score
from climate_pipeline.models.model import model_files, starting_folder
from climate_pipeline.models.schemas import HELD_OUT, HELD_OUT_FILE
from climate_pipeline.questions import AGREEMENT, BUILT_IN, Question
from climate_pipeline.runtime.files import write_json
from climate_pipeline.runtime.parquet import write_table
from climate_pipeline.schemas import OWN_CORPUS
from climate_pipeline.settings import Compute, Encoder, Gat, Sentences, Settings, Sims
from climate_pipeline.study import Study

OUTCOME_FILE = "outcome.json"

_CROSS_VALIDATED = "Fitted on the training and validation rows, whose scores are cross-validated"


def examples_for(question: Question, settings: Settings) -> str:
    """The asset that a question's models learn from and are chosen on."""
    return f"{question.name}{'_llm' * settings.llm.answers(question)}_examples"


def require_training(examples: Path, must_train: bool = True) -> None:
    """Leaves a model, or what only it would read, empty if it cannot be trained or chosen."""
    rows = pd.read_parquet(examples, columns=["corpus", "split", "label"])
    if reason := "there are no labels" if rows.empty else too_few_labels(rows):
        raise NotApplicable(reason)
    if not must_train and (reason := why_training_is_idle(rows)):
        raise NotApplicable(reason)


def own_rows(examples: pd.DataFrame, question: Question) -> pd.Series:
    """Whether each is from the study's own files, and labelled for the question's own target."""
    is_of_target = examples["target"].str.casefold() == question.target.casefold()
    return is_of_target & (examples["corpus"] == OWN_CORPUS)


def train(
    step: Step, examples: Path, settings: dict[str, Any], must_train: bool = True, **job: Any
) -> None:
    require_training(examples, must_train)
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
    return stage("training", version="4", pool="gpu", summary=_training_summary, **options)


@_model()
def climatesent_gat(
    step: Step,
    agreement_examples: Path,
    reply_graph: Path,
    gat: Gat,
    query_hashtags: list[str],
    seed: int,
    compute: Compute,
    must_train: bool,
) -> None:
    """ClimateSent-GAT: does a reply agree? One model per corpus."""
    job = {"question": AGREEMENT, "network_inputs": reply_graph, "query_hashtags": query_hashtags}
    train(step, agreement_examples, gat.model_dump(), must_train, trainer="gat", **job)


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
    must_train: bool,
) -> None:
    """SIMS: does a post believe or deny? Emotions are its side tasks. One per corpus and target."""
    job = {
        "question": question,
        "network_inputs": token_embeddings,
        "query_hashtags": query_hashtags,
    }
    train(step, affect_examples, sims.model_dump(), must_train, trainer="sims", **job)


def _stem(question: Question, settings: Settings) -> str:
    """A model that learns from a language model says so in its name."""
    return question.name + STUDENT * settings.llm.answers(question)


def _regression(question: Question, settings: Settings) -> Stage:
    @_model(
        name=_stem(question, settings) + REGRESSION,
        reads={"question": f"asked.{question.name}", "examples": examples_for(question, settings)},
    )
    def build(
        step: Step,
        question: Question,
        examples: Path,
        sentences: Sentences,
        query_hashtags: list[str],
        seed: int,
        compute: Compute,
        must_train: bool,
    ) -> None:
        """Logistic regression on sentence embeddings, cross-validated on the study's labels."""
        labelled = pd.read_parquet(examples)
        rows = labelled[own_rows(labelled, question)]
        if reason := "there are no labels" if rows.empty else regression.why_not(rows):
            raise NotApplicable(reason)
        if not must_train and (reason := why_training_is_idle(labelled)):
            step.notes.append(f"This is the only model that is trained: {reason}.")
        embedder = SentenceEmbedder(sentences.model, step.runtime)
        model, found = regression.train(rows, question, embedder, query_hashtags, seed)
        model.save(step.output)
        scored = rows.assign(model=step.name, backbone=embedder.model.name, probabilities=[*found])
        write_table(step.output / HELD_OUT_FILE, scored, HELD_OUT)
        if (is_held_out := (rows["split"] != "train").to_numpy()).any():
            answers = [(question, rows, found[is_held_out])]
            write_card(step.output, step.name, model, answers, [_CROSS_VALIDATED], seed)
        is_fitted = (rows["split"] != "test").to_numpy()
        outcome = Outcome(
            trained={step.name: validation_score(rows[is_fitted], found[is_fitted], question)},
            models_used=[embedder.model.name],
            device=step.runtime.hardware.device.type,
            provenance=provenance(rows),
        )
        write_json(step.output / OUTCOME_FILE, outcome.model_dump())

    return build


def _encoder(question: Question, settings: Settings, role: str) -> Stage:
    """`role` is "encoder" or "teacher"."""
    is_teacher = role == "teacher"
    name = f"{question.name if is_teacher else _stem(question, settings)}_{role}"
    section = name if is_teacher else settings.encoder_section(question)
    sides = settings.learned_beside(question, section)
    # Only built-in questions lend their texts, so that adding a question trains no other again.
    others = [other for other in settings.asked if other in BUILT_IN and other != question.name]
    lenders = others if is_teacher else []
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
            "examples": examples_for(question, settings),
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
        must_train: bool,
        **gathered: Path,
    ) -> None:
        teacher = gathered.get(f"{question.name}_teacher")
        train(
            step,
            examples,
            encoder.model_dump(exclude={"new_texts"}),
            must_train,
            trainer=role,
            question=question,
            query_hashtags=query_hashtags,
            side_examples=[(side, gathered[f"{side.name}_examples"]) for side in sides],
            borrowed_examples=[gathered[f"{other}_examples"] for other in lenders],
            new_texts=getattr(encoder, "new_texts", 0),
            teacher=teacher if teacher and (teacher / "model.json").exists() else None,
        )

    return build


def trained_models(question: Question, settings: Settings) -> list[Stage]:
    """The models that the study trains for a question, its teacher aside."""
    if question.answers:
        return []
    papers = {"stance": (sims, settings.sims), "agreement": (climatesent_gat, settings.gat)}
    larger = [
        (_encoder(question, settings, "encoder"), settings.at(settings.encoder_section(question))),
        *([papers[question.name]] if question.name in papers else []),
    ]
    return [_regression(question, settings), *(model for model, section in larger if section.is_on)]


def candidates(question: Question, settings: Settings) -> list[str]:
    """The assets among whose models one is chosen. The papers' learn from no language model."""
    names = [model.name for model in trained_models(question, settings)]
    own = [name for name in names if STUDENT in name or not settings.llm.answers(question)]
    return [f"shipped_{question.name}"] * bool(question.shipped_as) + own


def teachers(question: Question, settings: Settings) -> list[Stage]:
    section = getattr(settings, f"{question.name}_teacher", None)
    return [_encoder(question, settings, "teacher")] if section and section.is_on else []


def stages(settings: Settings) -> list[Stage]:
    return [
        model
        for question in settings.asked.values()
        for model in (*teachers(question, settings), *trained_models(question, settings))
    ]
