"""How well the model did: on the user's audit, or else on the nearest public data."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import pandas as pd

from climate_pipeline.corpus.public import CORPORA
from climate_pipeline.evaluation.breakdown import is_headline
from climate_pipeline.evaluation.choice import ANSWERS, LLM, SHIPPED, STUDENT
from climate_pipeline.findings.schemas import CORRECTED
from climate_pipeline.findings.validation import confusion
from climate_pipeline.models.model import shipped_folder
from climate_pipeline.questions import CLIMATE_CHANGE, Question
from climate_pipeline.report.layout import COUNT, SHARE, Table, named, table, with_interval
from climate_pipeline.report.results import Results
from climate_pipeline.report.wording import listed


def shipped_score_files() -> list[Path]:
    return sorted(shipped_folder().glob("*/scores.csv"))


def labellers(question: Question, results: Results) -> str:
    models = results.models(question.name)
    return listed(labeller(question, model) for model in models) if models else "no model"


def labeller(question: Question, model: str) -> str:
    if model.startswith(f"{question.name}{STUDENT}_"):
        return "a small model that learned from a language model's labels (model-labelled)"
    return {
        SHIPPED: "the shipped model",
        ANSWERS: f"the column ‘{question.answers}’, whose answers were made elsewhere",
        LLM: "a language model (model-labelled)",
    }.get(model, f"this study's model {model}")


def llm_rows(tables: Mapping[str, Path]) -> pd.DataFrame:
    """One row per question that a language model answered."""
    if "llm_summary" not in tables:
        return pd.DataFrame(columns=["task", "statement", "prompt"])
    return pd.read_parquet(tables["llm_summary"])


def notes(question: Question, results: Results) -> Iterator[str]:
    task, by = question.name, labellers(question, results)
    share = results.overall(task).iloc[0]
    if share["method"] == CORRECTED:
        labels = f"{share['audit_labels']:,} audit labels"
        yield (
            f"The shares come from {labels} alone."
            if not results.models(task)
            else f"Labelled by {by}, and corrected with {labels}."
        )
    else:
        yield (
            f"Labelled by {by}. The intervals leave out its errors, which "
            f"can be far larger. To correct for them, fill in output/audit/{task}.csv."
        )
    yield from llm_rows(results.tables).set_index("task")["statement"].filter([task])
    yield from coder_agreement(task, results)


def coder_agreement(task: str, results: Results) -> Iterator[str]:
    for row in results.rows("audit_summary", task=task).dropna(subset="alpha").itertuples():
        yield (
            f"{row.coders} coders labelled {task}. On the {row.double_coded:,} rows that more than "
            f"one of them read, Krippendorff's alpha is {row.alpha:.2f}."
        )


def tables(question: Question, results: Results) -> Iterator[Table]:
    counts, scores = confusion(results.rows("audited_rows", task=question.name), question.labels)
    if size := counts.sum(axis=None):
        cells = counts.add_prefix("says ").join(scores)
        columns = {f"says {label}": f"Model says {label}:{COUNT}" for label in counts}
        yield table(
            f"The model against the audit, on {_audited(size, question, results)}. Among these, "
            "precision is how often it is right when it gives a label, and recall how much of a "
            "label it finds. Both are weighted, since the sample holds more of the rare labels.",
            cells.assign(coders=cells.index),
            {"coders": "Coders say", "precision": f"Precision:{SHARE}", "recall": f"Recall:{SHARE}"}
            | columns,
        )
    elif SHIPPED in results.models(question.name):
        yield from public_scores(question, results.platforms, shipped_score_files())


def audit_scores(question: Question, results: Results) -> Iterator[str]:
    """For the methods."""
    counts, scores = confusion(results.rows("audited_rows", task=question.name), question.labels)
    if size := counts.sum(axis=None):
        parts = (
            f"{_percent(row['precision'])} and {_percent(row['recall'])} for {label} "
            f"(rows by the model's label: {_cells(counts.loc[label])})"
            for label, row in scores.iterrows()
        )
        yield (
            f"On {_audited(size, question, results)}, the weighted precision and recall for "
            f"{question.name} were {listed(parts)}."
        )


def _cells(counts: pd.Series) -> str:
    return ", ".join(f"{count:,} {label}" for label, count in counts.items())


def _audited(size: int, question: Question, results: Results) -> str:
    labels = [f"‘{label}’" for label in results.scope.conditions(question).values()]
    return f"{size:,} audited rows" + (f" that are {listed(labels)}" if labels else "")


def _percent(share: float) -> str:
    return "undefined" if pd.isna(share) else f"{share:.1%}"


def public_scores(question: Question, platforms: list[str], files: list[Path]) -> Iterator[Table]:
    if not files:
        return
    measured = pd.concat(map(pd.read_csv, files), ignore_index=True)
    is_wanted = (measured["task"] == question.shipped_as) & (measured["split"] == "test")
    measured = measured[is_wanted & (measured["subset"] == "all")]
    scores = measured[is_headline(measured)]
    scores = scores[scores["corpus"].isin(_nearest(set(scores["corpus"]), question, platforms))]
    label = question.headline
    of_label = measured[measured["label"] == label]
    of_label = of_label.pivot(index="corpus", columns="metric", values="value")
    scores = scores.join(of_label.reindex(columns=["recall", "precision"]), on="corpus")
    columns = named("corpus") | {
        "score": "F1",
        "recall": f"‘{label}’ is found:{SHARE}",
        "precision": f"‘{label}’ is right:{SHARE}",
        "rows": f"Test rows:{COUNT}",
        "provenance": "Who labelled them",
    }
    if len(scores):
        yield table(
            "Without an audit, the best guide is the model's score on the nearest public data: F1 "
            "from 0 to 100, with 95% intervals. It may do worse on your posts. The rarer a label "
            "is among them, the more often it is a false alarm.",
            scores.assign(score=with_interval(scores)),
            columns,
        )


def _nearest(corpora: set[str], question: Question, platforms: list[str]) -> set[str]:
    """Those about other targets, or else from the study's platforms, or else from any platform."""
    public = corpora & CORPORA.keys()
    if question.target not in ("", CLIMATE_CHANGE):
        return {name for name in public if CORPORA[name].tests_other_targets}
    of_posts = {name for name in public if CORPORA[name].platform}
    return {name for name in of_posts if CORPORA[name].platform in platforms} or of_posts
