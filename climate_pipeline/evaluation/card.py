"""A model card: what a model learned from, how well it does, and where it falls short."""

import re
from functools import partial
from importlib.metadata import version

import pandas as pd

from climate_pipeline.corpus.public import CORPORA
from climate_pipeline.evaluation.breakdown import headline, per_subset, provenance
from climate_pipeline.evaluation.metrics import scores
from climate_pipeline.models.model import Model
from climate_pipeline.schemas import LABELS

_LIMITS = """\
- It reads English only, and one post or pair at a time: no images, links or user histories.
- Sarcasm, quotation and reported speech are its usual errors.
- The scores and the calibration hold for data like the above. Check a sample of your own.
- Counting its labels gives biased shares, most of all for a rare class.
- It is for studying discussions. Do not judge a person by it."""


def model_card(
    name: str,
    model: Model,
    examples: pd.DataFrame,
    scored: pd.DataFrame,
    notes: list[str],
    seed: int,
) -> str:
    about, task = model.description, model.description.task
    evaluation = pd.concat(per_subset(scored.assign(task=task), partial(scores, seed=seed)))
    settings = about.settings.get(about.kind, about.settings)
    libraries = ("climate-pipeline", "torch", "transformers")
    facts = [
        f"Task: {task}, with the labels {', '.join(LABELS[task])}",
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
        "\nIntervals are 95% bootstrap intervals over groups. The validation rows chose the epoch "
        "and the calibration.",
        "## Limits": _LIMITS,
    }
    return "\n\n".join(f"{title}\n\n{body}" for title, body in sections.items()) + "\n"


def _data(examples: pd.DataFrame) -> list[dict[str, object]]:
    return [
        {
            "Corpus": corpus,
            "Source": provenance(rows) or "the study's files",
            "Terms": CORPORA[corpus].terms if corpus in CORPORA else "the study's own",
            "Targets": "; ".join(sorted(rows["target"].unique())[:10]),
            **{
                split.title(): f"{(rows['split'] == split).sum():,}"
                for split in ("train", "validation", "test")
            },
        }
        for corpus, rows in examples.groupby("corpus")
    ]


def _scores(evaluation: pd.DataFrame) -> list[dict[str, object]]:
    return [
        {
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
