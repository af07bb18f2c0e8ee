"""Assets for the papers' experiments: two that train, and the tables made from their runs."""

from pathlib import Path
from typing import Any

import pandas as pd
from pydantic_core import to_jsonable_python

from climate_pipeline.assets.stage import NotApplicable, Stage, Step, stage
from climate_pipeline.assets.training import require_training, train
from climate_pipeline.features.graph import load_graph
from climate_pipeline.papers import emotions, entities, figures, schemas
from climate_pipeline.papers.comparison import comparison
from climate_pipeline.papers.costs import run_costs
from climate_pipeline.papers.leakage import audit_table
from climate_pipeline.papers.store import RUNS_FILE, predictions_of, runs_of
from climate_pipeline.questions import AGREEMENT, STANCE
from climate_pipeline.runtime.parquet import Rows
from climate_pipeline.settings import (
    Compute,
    Emotions,
    Energy,
    Experiments,
    Gat,
    Settings,
    Sims,
    Tokens,
)

GROUP = "experiments"
_QUESTIONS = {"sims": STANCE, "gat": AGREEMENT}
_IF_ENABLED = {"enabled": "experiments.enabled", "community": "experiments.community"}


def _require(enabled: bool, examples: Path, is_on: bool = True) -> pd.DataFrame:
    if not enabled:
        raise NotApplicable("set enabled = true under [experiments] in study.toml")
    if not is_on:
        raise NotApplicable("the model's epochs are set to 0")
    require_training(examples)
    return pd.read_parquet(examples)


def _run_all(step: Step, examples: Path, settings: dict[str, Any], **job: Any) -> None:
    # Runs outlive the asset's attempt: after a change, only those that it touches are made again.
    step.checkpoints = step.study.cache / GROUP
    train(step, examples, to_jsonable_python(settings), trainer="experiments", **job)


@stage(GROUP, version="1", pool="gpu")
def gat_runs(
    step: Step,
    agreement_examples: Path,
    reply_graph: Path,
    experiments: Experiments,
    gat: Gat,
    query_hashtags: list[str],
    seed: int,
    compute: Compute,
) -> None:
    """Every training run for the ClimateSent-GAT paper, with its held-out predictions."""
    _require(experiments.enabled, agreement_examples, gat.is_on)
    job = {"network_inputs": reply_graph, "question": AGREEMENT, "query_hashtags": query_hashtags}
    _run_all(step, agreement_examples, {"experiments": experiments, "gat": gat}, **job)


@stage(GROUP, version="1", pool="gpu")
def sims_runs(
    step: Step,
    stance_examples: Path,
    experiments: Experiments,
    sims: Sims,
    tokens: Tokens,
    emotions: Emotions,
    query_hashtags: list[str],
    seed: int,
    compute: Compute,
) -> None:
    """Every training run for the SIMS paper, with its held-out predictions."""
    _require(experiments.enabled, stance_examples)
    settings = {"experiments": experiments, "sims": sims, "tokens": tokens, "emotions": emotions}
    _run_all(step, stance_examples, settings, question=STANCE, query_hashtags=query_hashtags)


def _runs(folder: Path, experiment: str) -> pd.DataFrame:
    if not (folder / RUNS_FILE).exists() or (runs := runs_of(folder, experiment)).empty:
        raise NotApplicable(f"{folder.name} holds no such runs")
    return runs


def _compared(paper: str, experiment: str, description: str) -> Stage:
    @stage(
        GROUP,
        schemas.COMPARISON,
        name=f"{paper}_{experiment}",
        description=f"{description} One row per variant, subset and metric.",
        version="1",
        reads={"folder": f"{paper}_runs"},
        charts=figures.comparison_charts,
    )
    def build(folder: Path, seed: int) -> Rows:
        return comparison(folder, _runs(folder, experiment), _QUESTIONS[paper], seed)

    return build


gat_comparison = _compared("gat", "comparison", "Table 2: the GAT beside its baselines.")
gat_ablations = _compared("gat", "ablations", "Table 3: the GAT without each of its inputs.")
gat_over_encoder = _compared("gat", "over_encoder", "The GAT over our encoder's vectors.")
sims_cross_validation = _compared("sims", "cross_validation", "SIMS, cross-validated.")
sims_single_task = _compared("sims", "single_task", "Table 2: stance alone, part by part.")
sims_multi_task = _compared("sims", "multi_task", "Table 3: side tasks, sharing and fusion.")
sims_preprocessing = _compared("sims", "preprocessing", "The paper's preprocessing beside ours.")
sims_baselines = _compared("sims", "baselines", "SIMS beside its baselines, on each corpus.")


@stage(GROUP, schemas.CORPUS_STATISTICS, version="1", reads=_IF_ENABLED)
def gat_corpus(agreement_examples: Path, enabled: bool, community: str) -> Rows:
    """Table 1: one row per corpus and subreddit, with its pairs and the shares of their labels."""
    return entities.corpus_statistics(_require(enabled, agreement_examples), community)


@stage(GROUP, schemas.LEAKAGE_AUDIT, version="1", charts=figures.leakage_charts)
def leakage_audit(gat_runs: Path, seed: int) -> Rows:
    """A diagnostic, not a result: one row for the paper's row-level split, and one for ours."""
    held_out = predictions_of(gat_runs, _runs(gat_runs, "leakage"))
    return audit_table(held_out.query("split == 'test'"), seed)


@stage(GROUP, schemas.ATTENTION, version="1", charts=figures.attention_charts)
def gat_attention(gat_runs: Path) -> Rows:
    """Figure 2: one row per held-out pair, with the attention that the reply pays its parent."""
    whole = _runs(gat_runs, "comparison").drop_duplicates("corpus")
    return predictions_of(gat_runs, whole)


@stage(GROUP, schemas.LABELLED_MENTIONS, version="1", reads=_IF_ENABLED | {"is_on": "gat.is_on"})
def labelled_mentions(
    step: Step,
    agreement_examples: Path,
    reply_graph: Path,
    enabled: bool,
    is_on: bool,
    query_hashtags: list[str],
    compute: Compute,
) -> Rows:
    """One row per labelled pair and entity of the GAT's list, with each side's sentiment."""
    pairs = _require(enabled, agreement_examples, is_on)
    return entities.mention_rows(pairs, load_graph(reply_graph)[1], query_hashtags, step.runtime)


def _mentions(path: Path) -> pd.DataFrame:
    if (mentions := pd.read_parquet(path)).empty:
        raise NotApplicable("labelled_mentions is empty")
    return mentions


@stage(GROUP, schemas.ENTITY_ATTENTION, version="1", charts=figures.entity_attention_charts)
def gat_entity_attention(gat_attention: Path, labelled_mentions: Path) -> Rows:
    """Figure 5: one row per label and each of the ten entities most tied to it."""
    return entities.entity_attention(pd.read_parquet(gat_attention), _mentions(labelled_mentions))


@stage(
    GROUP, schemas.ENTITY_LABELS, version="1", reads=_IF_ENABLED, charts=figures.entity_label_charts
)
def gat_entities(agreement_examples: Path, labelled_mentions: Path, community: str) -> Rows:
    """Figures 3 and 4, Appendices A and B: one row per entity, with labels and sentiment."""
    pairs = pd.read_parquet(agreement_examples)
    return entities.entity_labels(pairs, _mentions(labelled_mentions), community)


@stage(
    GROUP, schemas.EMOTIONS_BY_STANCE, version="1", reads=_IF_ENABLED, charts=figures.emotion_charts
)
def sims_emotions(stance_examples: Path, emotion_labels: Path, enabled: bool) -> Rows:
    """Table 1 and its supplement: one row per corpus, stance and emotion."""
    rows = _require(enabled, stance_examples).merge(pd.read_parquet(emotion_labels), on="uid")
    return emotions.emotions_by_stance(rows)


@stage(GROUP, schemas.SIDE_TASKS, version="1")
def sims_side_tasks(sims_runs: Path, emotion_labels: Path) -> Rows:
    """One row per multi-task variant and head: how well it gives the lexicon's labels."""
    tested = predictions_of(sims_runs, _runs(sims_runs, "multi_task")).query("split == 'test'")
    return emotions.side_task_scores(tested.merge(pd.read_parquet(emotion_labels), on="uid"))


@stage(GROUP, schemas.SEARCH, version="1")
def sims_search(sims_runs: Path) -> Rows:
    """One row per setting that the search tried, best first. It never sees a test row."""
    trials = _runs(sims_runs, "search").groupby(["corpus", "variant"], as_index=False)
    table = trials.agg({"validation": "mean", "budget": "first"})
    return table.sort_values(["corpus", "validation"], ascending=[True, False])


@stage(GROUP, schemas.COSTS, version="1")
def training_costs(gat_runs: Path, sims_runs: Path, energy: Energy) -> Rows:
    """One row per training run of the experiments, with its time, energy and CO2."""
    files = [file for folder in (gat_runs, sims_runs) for file in folder.glob(RUNS_FILE)]
    if not files:
        raise NotApplicable("no experiment was run")
    return run_costs(pd.concat(map(pd.read_parquet, files)), energy)


def stages(settings: Settings) -> list[Stage]:
    return [
        gat_runs,
        sims_runs,
        gat_comparison,
        gat_ablations,
        gat_over_encoder,
        sims_cross_validation,
        sims_single_task,
        sims_multi_task,
        sims_preprocessing,
        sims_baselines,
        gat_corpus,
        leakage_audit,
        gat_attention,
        labelled_mentions,
        gat_entity_attention,
        gat_entities,
        sims_emotions,
        sims_side_tasks,
        sims_search,
        training_costs,
    ]
