"""The graph that people see. Bookkeeping stages are folded into the asset that they serve."""

from graphlib import TopologicalSorter
from pathlib import Path

from climate_pipeline.assets.ledger import Ledger
from climate_pipeline.assets.stage import EXPERIMENTS, Stage
from climate_pipeline.questions import BUILT_IN, SENTIMENT
from climate_pipeline.settings import Settings
from climate_pipeline.study import Study

# A folded stage keeps its file and its page in the catalog.
# Only a stage that lies next to its asset can be folded: with another between them, the graph
# would have a cycle.
_FOLDED_INTO = {
    "entity_curation": "climate_entities",
    "nrc_lexicon": "emotion_labels",
    "rejected_rows": "row_counts",
    "file_readings": "row_counts",
    "pair_sentiment": "snippet_sentiment",
    "post_entities": "snippet_sentiment",
    "pair_entities": "reply_graph",
    "affect_examples": "token_embeddings",
    "{question}_examples": "splits",
    "{question}_regression": "{question}_encoder",
    "{question}_student_regression": "{question}_student_encoder",
    "{question}_llm_examples": "{question}_llm",
    "{question}_answers": "{question}_predictions",
    "shipped_{question}": "{question}_predictions",
    "{question}_baselines": "evaluation",
    "held_out_predictions": "evaluation",
    "confusion": "evaluation",
    "coverage": "evaluation",
    "audit_labels": "observations",
    "audit_keys": "observations",
    "audited_rows": "trends",
    "audit_summary": "trends",
    "active_authors": "trends",
    "post_emotions": "emotion_profiles",
    "post_themes": "themes",
    "to_label": "audit_sample",
    "reply_network": "exports",
    "labelled_posts": "exports",
    "shareable_labels": "exports",
    "model_quality": "report",
}
# The UI draws an asset just before its first reader, and would stretch its group that far.
_SHOWN_IN = {"row_counts": "results"}


class Graph:
    def __init__(self, study: Study, settings: Settings, stages: list[Stage]) -> None:
        self.study, self.settings, self.ledger = study, settings, Ledger(study, stages)
        self.stages = self.ledger.stages
        folded = {
            name.format(question=question): asset.format(question=question)
            for name, asset in _FOLDED_INTO.items()
            for question in (*settings.asked, *BUILT_IN, SENTIMENT.name)
        }
        self.asset_of = {
            name: folded[name] if folded.get(name) in self.stages else name for name in self.stages
        }
        self.parts: dict[str, list[Stage]] = {}
        """Each asset's stages, in the order in which they are built."""
        upstream = {name: sorted(self.ledger.upstream(name)) for name in self.stages}
        for name in TopologicalSorter(upstream).static_order():
            self.parts.setdefault(self.asset_of[name], []).append(self.stages[name])
        self.parents = {
            asset: {self.asset_of[name] for part in parts for name in upstream[part.name]} - {asset}
            for asset, parts in self.parts.items()
        }
        self.assets = list(TopologicalSorter(self.parents).static_order())
        """Each comes after its parents."""
        self.training = {name for name in self.assets if self.stages[name].pool}

    def in_group(self, group: str) -> set[str]:
        return {name for name in self.assets if self.stages[name].group == group}

    def shown_group(self, asset: str) -> str:
        return _SHOWN_IN.get(asset, self.stages[asset].group)

    def needed_for(self, assets: set[str], without: set[str]) -> set[str]:
        """These assets and all above them, on paths that do not lead through `without`."""
        needed = assets - without
        for name in reversed(self.assets):
            if name in needed:
                needed |= self.parents[name] - without
        return needed & set(self.assets)

    def drawn_parents(self, asset: str) -> set[str]:
        """Leaves out each edge that a longer path implies.

        Edges also order a run's steps, so a path through assets that a job skips does not count.
        """
        skippable = self.training | self.in_group(EXPERIMENTS)
        between = self.needed_for(self.parents[asset], without=skippable)
        return self.parents[asset].difference(*(self.parents[name] for name in between))

    def raw_files(self) -> list[Path]:
        sources = (self.stages[name] for name in sorted(self.in_group("sources")))
        files = (file for stage in sources for file in stage.files(self.study, self.settings))
        return [file for file in files if file.is_relative_to(self.study.raw)]
