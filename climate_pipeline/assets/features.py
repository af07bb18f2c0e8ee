"""Assets for features. Each is written once and serves both platforms."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from climate_pipeline.assets.metadata import bar_chart
from climate_pipeline.assets.stage import NotApplicable, Stage, Step, stage
from climate_pipeline.corpus.language import is_readable
from climate_pipeline.corpus.text import without_hashtags
from climate_pipeline.features.emotions import EmotionLabeller
from climate_pipeline.features.entities import entity_list
from climate_pipeline.features.ner import count_names
from climate_pipeline.features.schemas import (
    EMOTION_LABELS,
    ENTITIES,
    NAMED_ENTITIES,
    SENTENCE_EMBEDDINGS,
)
from climate_pipeline.features.sentences import SentenceEmbedder
from climate_pipeline.runtime.parquet import Rows, row_count, shards
from climate_pipeline.runtime.progress import Progress
from climate_pipeline.schemas import EMOTIONS
from climate_pipeline.settings import (
    Compute,
    Emotions,
    Entities,
    Ner,
    Sentences,
    Settings,
)


def readable_texts(
    posts: Path, languages: Sequence[str], hashtags: Sequence[str]
) -> Iterator[pd.DataFrame]:
    if not row_count(posts):
        raise NotApplicable("there are no posts")

    def as_read(shard: pd.DataFrame) -> pd.DataFrame:
        shard = shard.loc[is_readable(shard["language"], languages)].reset_index(drop=True)
        return shard.assign(text=[without_hashtags(text, hashtags) for text in shard["text"]])

    return map(as_read, shards(posts, ["uid", "text", "language"]))


@stage("features", NAMED_ENTITIES, version="2")
def named_entities(
    step: Step, posts: Path, ner: Ner, languages: list[str], query_hashtags: list[str]
) -> Rows:
    """One row per name and category that spaCy finds in a sample of posts. No numbers or dates."""
    texts = readable_texts(posts, languages, query_hashtags)
    return count_names((text for shard in texts for text in shard["text"]), ner, step.runtime)


@stage("features", ENTITIES, version="1")
def climate_entities(named_entities: Path, entity_curation: Path, entities: Entities) -> Rows:
    """One row per entity: NER's frequent names and core climate terms, shaped by entities.csv."""
    return entity_list(pd.read_parquet(named_entities), pd.read_parquet(entity_curation), entities)


def aliases_in(entities: Path) -> dict[str, list[str]]:
    table = pd.read_parquet(entities)
    return dict(sorted(zip(table["entity"], map(list, table["aliases"]), strict=True)))


def _emotion_chart(path: Path) -> dict[str, Any]:
    shares = pd.read_parquet(path, columns=list(EMOTIONS)).mean().dropna()
    return {"chart": bar_chart(shares, "Share of posts with a word for")} if len(shares) else {}


@stage("features", EMOTION_LABELS, version="1", summary=_emotion_chart)
def emotion_labels(
    step: Step,
    posts: Path,
    nrc_lexicon: Path,
    emotions: Emotions,
    languages: list[str],
    query_hashtags: list[str],
) -> Rows:
    """One row per post: its affect words, and the presence and intensity of eight emotions."""
    texts = readable_texts(posts, languages, query_hashtags)
    labeller = EmotionLabeller(pd.read_parquet(nrc_lexicon), emotions.preprocessing)
    return step.runtime.map_shards(
        lambda shard: labeller.label(shard["text"]).assign(uid=shard["uid"]),
        texts,
        Progress("Emotions, posts", row_count(posts)),
        wants_gpu=False,
    )


@stage("features", SENTENCE_EMBEDDINGS, version="1")
def sentence_embeddings(
    step: Step,
    posts: Path,
    sentences: Sentences,
    languages: list[str],
    query_hashtags: list[str],
    compute: Compute,
) -> Rows:
    """One row per post, with its Sentence-BERT vector."""
    texts = readable_texts(posts, languages, query_hashtags)
    embedder = SentenceEmbedder(sentences.model, step.runtime)
    return step.runtime.map_shards(
        lambda shard: shard[["uid"]].assign(embedding=list(embedder.embed(shard["text"]))),
        texts,
        Progress("Embeddings, posts", row_count(posts)),
    )


def stages(settings: Settings) -> list[Stage]:
    return [
        named_entities,
        climate_entities,
        emotion_labels,
        sentence_embeddings,
    ]
