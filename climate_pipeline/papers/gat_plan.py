"""The runs behind the tables of the ClimateSent-GAT paper."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from climate_pipeline.features.graph import Arrays, GraphSettings, load_graph, save_graph
from climate_pipeline.models.encoder import representations
from climate_pipeline.models.inputs import text_pairs
from climate_pipeline.models.model import load_model
from climate_pipeline.papers.budget import OUR_ENCODER, fine_tuned, within_budget
from climate_pipeline.papers.entities import in_community, mention_rows
from climate_pipeline.papers.leakage import entity_graph, row_level_splits
from climate_pipeline.papers.runner import Features, Runner, Variant
from climate_pipeline.runtime.files import file_digest, files_in
from climate_pipeline.settings import Settings

GAT = "ClimateSent-GAT"
_EMBEDDINGS = ["parent_embedding", "reply_embedding"]
_SENTIMENTS = ["parent_sentiment", "reply_sentiment"]
_VECTORS_ONLY = "its vectors only"
_OVER_ENCODER = {
    _VECTORS_ONLY: ["graph", *_SENTIMENTS],
    "+ sentiment": ["graph"],
    "+ graph": _SENTIMENTS,
    "+ graph and sentiment": [],
}


class GatPlan:
    def __init__(self, runner: Runner, settings: Settings) -> None:
        assert runner.job.network_inputs
        self.runner, self.settings = runner, settings
        self.graph, self.recipe = load_graph(runner.job.network_inputs)
        self.version = [file_digest(file) for file in files_in(runner.job.network_inputs)]

    def carry_out(self, rows: pd.DataFrame) -> None:
        """On the pairs of one corpus."""
        runner, experiments = self.runner, self.settings.experiments
        features = self._features("pairs", lambda: self.graph, self.recipe)
        whole = self._gat(GAT, [], None, features)
        runner.run("comparison", whole, rows)
        runner.run("comparison", self._gat("GAT without text", _EMBEDDINGS, GAT, features), rows)
        runner.run("ablations", whole, rows)
        for part in _EMBEDDINGS + _SENTIMENTS:
            name = f"without {part.replace('_', ' ')}"
            runner.run("ablations", self._gat(name, [part], GAT, features), rows)
        runner.run("ablations", whole.reseeded(), rows)
        self._audit(rows)
        for uncut in fine_tuned("agreement", experiments, GAT):
            variant, part, cut = within_budget(uncut, rows, experiments, runner.job.seed)
            key = runner.run("comparison", variant, part, cut=cut).key
            if variant.name == OUR_ENCODER and key:
                runner.run("over_encoder", replace(variant, against=_VECTORS_ONLY), part, cut=cut)
                self._over_encoder(runner.folder(key), rows, cut)

    def _gat(
        self, name: str, without: list[str], against: str | None, features: Features
    ) -> Variant:
        settings = self.settings.gat.model_dump() | {"without": without}
        return Variant(name, "gat", settings, against, lambda: features)

    def _features(
        self, version: Any, graph: Callable[[], Arrays], recipe: GraphSettings
    ) -> Features:
        def write(rows: pd.DataFrame, folder: Path) -> pd.DataFrame:
            save_graph(graph(), recipe, folder)
            return rows

        return Features([self.version, version], write)

    def _audit(self, pairs: pd.DataFrame) -> None:
        job = self.runner.job
        pairs = in_community(pairs, self.settings.experiments.community)
        mentions = mention_rows(pairs, self.recipe, job.query_hashtags, self.runner.runtime)
        if mentions.empty:
            return
        rows = mentions.merge(pairs.assign(edge=pairs.index), on="uid")
        features = self._features("rows", lambda: entity_graph(self.graph, rows), self.recipe)
        for name, split in row_level_splits(rows, job.seed).items():
            self.runner.run("leakage", self._gat(name, [], None, features), split)

    def _over_encoder(self, folder: Path, pairs: pd.DataFrame, cut: str) -> None:
        """A reply's vector is that of its pair. A parent that answers nothing has their mean."""
        model = load_model(folder)

        @cache
        def graph() -> Arrays:
            texts = text_pairs(pairs, self.runner.job.question, self.runner.job.query_hashtags)
            vectors = pd.DataFrame(representations(model, texts, self.runner.runtime))
            embedding = np.zeros((len(self.graph["embedding"]), vectors.shape[1]), "f4")
            for nodes in self.graph["edge_index"][:, pairs.index]:
                means = vectors.groupby(nodes).mean()
                embedding[means.index] = means
            return self.graph | {"embedding": embedding}

        recipe = self.recipe.model_copy(update={"sentence_model": model.description.backbone})
        features = self._features(model.version, graph, recipe)
        for name, without in _OVER_ENCODER.items():
            against = None if name == _VECTORS_ONLY else _VECTORS_ONLY
            variant = self._gat(name, without, against, features)
            self.runner.run("over_encoder", variant, pairs, cut=cut and f"encoder: {cut}")
