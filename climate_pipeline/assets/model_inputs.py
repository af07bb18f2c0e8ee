"""Assets for what the papers' models read. They hold labelled rows only."""

from pathlib import Path
from typing import Any

import pandas as pd

from climate_pipeline.assets.features import aliases_in
from climate_pipeline.assets.stage import Stage, Step, stage
from climate_pipeline.assets.training import require_training
from climate_pipeline.features.entities import entity_list
from climate_pipeline.features.graph import GraphSettings, build_graph, load_graph, save_graph
from climate_pipeline.features.ner import count_names
from climate_pipeline.features.schemas import ENTITIES
from climate_pipeline.features.tokens import TokenEmbedder, load_tokens
from climate_pipeline.models.inputs import text_pairs
from climate_pipeline.models.schemas import AFFECT_EXAMPLES
from climate_pipeline.questions import AGREEMENT, STANCE
from climate_pipeline.runtime.parquet import Rows, query
from climate_pipeline.settings import (
    Compute,
    Emotions,
    Entities,
    Ner,
    Sentences,
    Sentiment,
    Settings,
    Tokens,
)

_GROUP = "model_inputs"


@stage(_GROUP, ENTITIES, version="3")
def pair_entities(
    step: Step,
    agreement_examples: Path,
    entity_curation: Path,
    ner: Ner,
    entities: Entities,
    query_hashtags: list[str],
    must_train: bool,
) -> Rows:
    """One row per entity in ClimateSent-GAT's own list, which comes from its training pairs."""
    require_training(agreement_examples, must_train)
    pairs = pd.read_parquet(agreement_examples).query("split == 'train'")
    texts = (text for pair in text_pairs(pairs, AGREEMENT, query_hashtags) for text in pair)
    names = count_names(texts, ner, step.runtime)
    return entity_list(names, pd.read_parquet(entity_curation), entities)


def _graph_summary(folder: Path) -> dict[str, Any]:
    if not any(folder.iterdir()):
        return {}
    graph, _ = load_graph(folder)
    return {
        "nodes": len(graph["embedding"]),
        "edges": graph["edge_index"].shape[1],
        "nodes that mention an entity": int((graph["sentiment"] != 0).sum()),
    }


@stage(_GROUP, version="2", summary=_graph_summary)
def reply_graph(
    step: Step,
    agreement_examples: Path,
    pair_entities: Path,
    sentences: Sentences,
    sentiment: Sentiment,
    query_hashtags: list[str],
    compute: Compute,
    must_train: bool,
) -> None:
    """A node per comment, with embedding and entity sentiment, and an edge per labelled pair."""
    require_training(agreement_examples, must_train)
    pairs, runtime = pd.read_parquet(agreement_examples), step.runtime
    recipe = GraphSettings(
        sentence_model=runtime.pretrained(sentences.model).name,
        sentiment=Sentiment(
            model=runtime.pretrained(sentiment.snippet_model).name, window=sentiment.window
        ),
        aliases=aliases_in(pair_entities),
    )
    texts = text_pairs(pairs, AGREEMENT, query_hashtags)
    save_graph(build_graph(pairs, texts, recipe, runtime), recipe, step.output)


@stage(_GROUP, AFFECT_EXAMPLES, version="1")
def affect_examples(stance_examples: Path, emotion_labels: Path, must_train: bool) -> Rows:
    """One row per stance example, with the emotion labels that SIMS learns beside it."""
    require_training(stance_examples, must_train)
    sql = """
        FROM read_parquet($examples) example JOIN read_parquet($emotions) emotion USING (uid)
        ORDER BY uid, target
    """
    return query(sql, examples=stance_examples, emotions=emotion_labels)


def _token_summary(folder: Path) -> dict[str, Any]:
    if not any(folder.iterdir()):
        return {}
    tokens, recipe = load_tokens(folder)
    return {
        "dagster/row_count": len(tokens.offsets) // 2,
        "tokens": len(tokens.values),
        "megabytes": round(tokens.values.nbytes / 1e6, 1),
        "backbone": recipe.tokens.model,
    }


@stage(_GROUP, version="2", summary=_token_summary)
def token_embeddings(
    step: Step,
    affect_examples: Path,
    tokens: Tokens,
    emotions: Emotions,
    query_hashtags: list[str],
    compute: Compute,
    must_train: bool,
) -> None:
    """A vector per token of each stance example and of its affect words, unpadded, in 16 bits."""
    require_training(affect_examples, must_train)
    rows = pd.read_parquet(affect_examples)
    texts = [text for text, _ in text_pairs(rows, STANCE, query_hashtags)]
    embedder = TokenEmbedder(tokens, emotions.preprocessing, step.runtime)
    embedder.save(texts, list(rows["affect_words"]), step.output)


def stages(settings: Settings) -> list[Stage]:
    needs_graph = settings.gat.is_on or settings.experiments.enabled
    for_gat = [pair_entities, reply_graph] if needs_graph else []
    return for_gat + ([affect_examples, token_embeddings] if settings.sims.is_on else [])
