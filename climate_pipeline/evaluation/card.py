"""A model card: what a model learned from, how well it does, and where it falls short."""

import re
from functools import partial
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd

from climate_pipeline.corpus.public import CORPORA
from climate_pipeline.evaluation.breakdown import headline, per_subset, provenance
from climate_pipeline.evaluation.metrics import scores
from climate_pipeline.evaluation.schemas import EVALUATION
from climate_pipeline.models.model import Model
from climate_pipeline.questions import Question
from climate_pipeline.runtime.spreadsheet import write_csv

_NAMES_SHOWN = 5
_LIMITS = """\
- It reads English only, and one post or pair at a time: no images, links or user histories.
- Sarcasm, quotation and reported speech are its usual errors.
- The scores and the calibration hold for data like the above. Check a sample of your own.
- Counting its labels gives biased shares, most of all for a rare class.
- It is for studying discussions. Do not judge a person by it."""


def write_card(
    folder: Path,
    name: str,
    model: Model,
    answers: list[tuple[Question, pd.DataFrame, np.ndarray]],
    notes: list[str],
    seed: int,
) -> None:
    """`answers` has each question with its examples, and the held-out ones' probabilities."""
    about = model.description
    examples = pd.concat(rows.assign(task=question.name) for question, rows, _ in answers)
    scored = examples[examples["split"] != "train"].assign(
        model=name,
        backbone=about.backbone,
        probabilities=[row for *_, probabilities in answers for row in probabilities],
    )
    questions = {question.name: question for question in about.questions}
    evaluation = pd.concat(per_subset(scored, questions, partial(scores, seed=seed)))
    whole = evaluation.loc[evaluation["subset"] == "all", EVALUATION.names]
    write_csv(folder / "scores.csv", [whole.round(4)])
    settings = about.settings.get(about.kind, about.settings)
    libraries = ("climate-pipeline", "torch", "transformers")
    facts = [
        *(f"Question: {q.name}, with the labels {', '.join(q.labels)}" for q in about.questions),
        f"Backbone and revision: {about.backbone}",
        *(f"{key}: {value}" for key, value in settings.items() if key != "backbone"),
        *notes,
        f"Seed: {seed}",
        "Made with " + ", ".join(f"{library} {version(library)}" for library in libraries),
    ]
    sections = {
        f"# {name}": "\n".join(f"- {_plain(fact)}" for fact in facts),
        "## Data": _table(_data(examples))
        + "\n\nRows are split by thread, or else by duplicate text. Official test sets are kept."
        "\n`seen.safetensors` holds short hashes of the training texts, so that no study scores "
        "the model on them.",
        "## Scores": _table(_scores(evaluation))
        + "\n\nF1 is macro-F1; for SemEval-2016 it is the mean of F1(believe) and F1(deny)."
        "\nIntervals are 95% bootstrap intervals over groups. The validation rows tuned and "
        "calibrated the model.\n`scores.csv` has each label's precision and recall.",
        "## Limits": _LIMITS,
    }
    card = "\n\n".join(f"{title}\n\n{body}" for title, body in sections.items())
    (folder / "README.md").write_text(card + "\n", "utf-8")


def _data(examples: pd.DataFrame) -> list[dict[str, object]]:
    return [
        {
            "Question": task,
            "Corpus": corpus,
            "Source": provenance(rows) or "the study's files",
            "Terms": CORPORA[corpus].terms if corpus in CORPORA else "the study's own",
            "Targets": _some(rows["target"].value_counts().index),
            **{
                split.title(): f"{(rows['split'] == split).sum():,}"
                for split in ("train", "validation", "test")
            },
        }
        for (task, corpus), rows in examples.groupby(["task", "corpus"])
    ]


def _some(names: pd.Index) -> str:
    rest = len(names) - _NAMES_SHOWN
    return "; ".join(names[:_NAMES_SHOWN]) + f" and {rest:,} more" * (rest > 0)


def _scores(evaluation: pd.DataFrame) -> list[dict[str, object]]:
    return [
        {
            "Question": row.task,
            "Corpus": row.corpus,
            "Split": split,
            "Rows": f"{row.rows:,}",
            "F1": f"{100 * row.value:.1f}",
            "Interval": f"{100 * row.low:.1f} to {100 * row.high:.1f}",
            "Calibration error": f"{row.calibration_error:.3f}",
        }
        for split in ("test", "validation")
        for row in headline(evaluation, split).itertuples()
    ]


def _table(rows: list[dict[str, object]]) -> str:
    lines = [list(rows[0]), ["---"] * len(rows[0]), *(map(_plain, row.values()) for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _plain(value: object) -> str:
    """Users' text stays text in Markdown."""
    return re.sub(r"([\\`*\[\]<>|!])", r"\\\1", " ".join(str(value).split()))
