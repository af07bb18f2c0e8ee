"""The runs behind the tables of the SIMS paper."""

from pathlib import Path
from typing import Any

import pandas as pd

from climate_pipeline.features.emotions import EmotionLabeller
from climate_pipeline.features.lexicon import load_lexicon
from climate_pipeline.features.tokens import TokenEmbedder
from climate_pipeline.models.inputs import text_pairs
from climate_pipeline.models.job import too_few_labels
from climate_pipeline.models.word_models import WORD_MODELS
from climate_pipeline.papers.budget import fine_tuned, within_budget
from climate_pipeline.papers.folds import folds
from climate_pipeline.papers.runner import Features, Record, Runner, Variant
from climate_pipeline.papers.search import search
from climate_pipeline.settings import Settings

SIMS = "SIMS"
_PLAIN: dict[str, Any] = {
    "side_tasks": [],
    "sharing": "none",
    "inducer": False,
    "task_attention": False,
}
# Each adds to the one before.
_SINGLE_TASK: dict[str, dict[str, Any]] = {
    "text only": {},
    "+ inducer": {"inducer": True},
    "+ task attention": {"task_attention": True},
    "+ emotions as inputs": {"emotion_features": True},
}
_MULTI_TASK: dict[str, dict[str, Any]] = {
    "SD": {"side_tasks": [], "sharing": "none"},
    "SD+ER": {"side_tasks": ["emotion"]},
    "SD+EI": {"side_tasks": ["intensity"]},
    "no inducer": {"inducer": False},
    "no shared attention": {"sharing": "none"},
    "concatenation": {"sharing": "concatenation"},
}


class SimsPlan:
    def __init__(self, runner: Runner, settings: Settings) -> None:
        self.runner, self.settings, self.experiments = runner, settings, settings.experiments
        self.word_models = [Variant(name, name, against=SIMS) for name in WORD_MODELS]
        self.fine_tuned = fine_tuned("stance", self.experiments, SIMS)

    def carry_out(self, rows: pd.DataFrame) -> None:
        """On the rows of one corpus."""
        # Every model must be scored on the same rows, also those that are trained per target.
        enough = rows.groupby("target").filter(lambda part: not too_few_labels(part))
        if enough.empty:
            self._skip("baselines", rows, "no target has enough labels")
            return
        if rows["corpus"].iloc[0] in self.experiments.ablated_corpora:
            self._cross_validate(enough)
            search(
                lambda name, changes: self._run(
                    "search", self.sims(name, **changes), enough.query("split != 'test'")
                ),
                self.experiments,
                self.runner.job.seed,
            )
        for variant in [self.sims(SIMS), *self.word_models, *self.fine_tuned]:
            self._run("baselines", variant, enough)

    def sims(
        self,
        name: str,
        against: str | None = None,
        model: str | None = None,
        preprocessing: str | None = None,
        **changes: Any,
    ) -> Variant:
        values = self.settings.sims.model_dump() | {"epochs": self.experiments.sims_epochs}
        return Variant(
            name, "sims", values | changes, against, lambda: self._tokens(model, preprocessing)
        )

    def _cross_validate(self, rows: pd.DataFrame) -> None:
        is_full = self.experiments.budget == "full"
        if not (parts := folds(rows, self.experiments.folds, self.runner.job.seed)):
            self._skip("cross_validation", rows, "too few threads or labels for so many folds")
        compared = [self.sims(SIMS), *self.word_models, *self.fine_tuned * is_full]
        for fold, part in enumerate(parts, 1):
            for variant in compared:
                self._run("cross_validation", variant, part, fold, is_cut=False)
            for experiment, variants in self._ablations().items() if is_full or fold == 1 else ():
                for variant in variants:
                    self._run(experiment, variant, part, fold)

    def _skip(self, experiment: str, rows: pd.DataFrame, reason: str) -> None:
        self.runner.note(
            experiment, rows["corpus"].iloc[0], self.sims(SIMS), Record(not_run=reason)
        )

    def _ablations(self) -> dict[str, list[Variant]]:
        single: list[Variant] = []
        changes = dict(_PLAIN)
        for name, change in _SINGLE_TASK.items():
            changes |= change
            single.append(self.sims(name, single[-1].name if single else None, **changes))
        others = [
            self.sims(f"text only, from {model}", single[0].name, model, **_PLAIN)
            for model in self.experiments.token_models
        ]
        whole = self.sims("SD+ER+EI")
        return {
            "single_task": [*single, *others, single[0].reseeded()],
            "multi_task": [
                whole,
                *(self.sims(name, whole.name, **change) for name, change in _MULTI_TASK.items()),
                whole.reseeded(),
            ],
            "preprocessing": [
                self.sims("words as written", preprocessing="words"),
                self.sims("the paper's", "words as written", preprocessing="paper"),
            ],
        }

    def _run(
        self, name: str, variant: Variant, rows: pd.DataFrame, fold: int = 0, is_cut: bool = True
    ) -> float | None:
        """Its validation score. A model that reads no target is trained once for each."""
        scores = []
        for _, part in rows.groupby("corpus" if variant.trainer == "encoder" else "target"):
            run, cut = variant, ""
            if is_cut:
                run, part, cut = within_budget(
                    variant, part, self.experiments, self.runner.job.seed
                )
            scores.append(self.runner.run(name, run, part, fold, cut).validation)
        return None if None in scores else pd.Series(scores).mean()

    def _tokens(self, model: str | None, preprocessing: str | None) -> Features:
        tokens, hashtags = self.settings.tokens, self.runner.job.query_hashtags
        tokens = tokens.model_copy(update={"model": model or tokens.model})
        preprocessing = preprocessing or self.settings.emotions.preprocessing
        embedder = TokenEmbedder(tokens, preprocessing, self.runner.runtime)

        def write(rows: pd.DataFrame, folder: Path) -> pd.DataFrame:
            texts = [text for text, _ in text_pairs(rows, self.runner.job.question, hashtags)]
            emotions = EmotionLabeller(load_lexicon(), preprocessing).label(texts)
            embedder.save(texts, list(emotions["affect_words"]), folder)
            return rows.reset_index(drop=True).join(emotions)

        return Features(embedder.recipe.model_dump(), write)
