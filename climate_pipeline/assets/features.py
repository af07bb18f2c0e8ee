"""Assets for features. Each is written once and serves both platforms."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from climate_pipeline.assets.metadata import bar_chart
from climate_pipeline.assets.stage import NotApplicable, Stage, Step, stage
from climate_pipeline.corpus.language import is_readable
from climate_pipeline.corpus.text import own_words, without_hashtags
from climate_pipeline.features.emotions import EmotionLabeller, word_count
from climate_pipeline.features.entities import entity_list
from climate_pipeline.features.ner import count_names_by_author, without_users
from climate_pipeline.features.schemas import (
    EMOTION_LABELS,
    ENTITIES,
    NAMED_ENTITIES,
    SENTENCE_EMBEDDINGS,
)
from climate_pipeline.features.sentences import SentenceEmbedder
from climate_pipeline.features.user_names import subject_text
from climate_pipeline.runtime.parquet import Rows, query_frame, row_count, shards
from climate_pipeline.runtime.progress import Progress
from climate_pipeline.schemas import EMOTIONS, OWN_CORPUS
from climate_pipeline.settings import (
    Compute,
    Emotions,
    Entities,
    Ner,
    Sentences,
    Settings,
)


def readable_texts(
    posts: Path, languages: Sequence[str], hashtags: Sequence[str], *, with_public: bool = False
) -> Iterator[pd.DataFrame]:
    """Public corpora beside a study's own posts are only there to train on, and are left out."""
    if not row_count(posts):
        raise NotApplicable("there are no posts")
    corpora = set(
        query_frame("SELECT DISTINCT corpus FROM read_parquet($posts)", posts=posts).corpus
    )
    wanted = {OWN_CORPUS} if OWN_CORPUS in corpora and not with_public else corpora

    def as_read(shard: pd.DataFrame) -> pd.DataFrame:
        is_read = shard["corpus"].isin(wanted) & is_readable(shard["language"], languages)
        shard = shard.loc[is_read].reset_index(drop=True)
        return shard.assign(
            text=[without_hashtags(text, hashtags) for text in shard["text"].tolist()]
        )

    return map(as_read, shards(posts, ["uid", "corpus", "author", "text", "language"]))


@stage("features", NAMED_ENTITIES, version="4")
def named_entities(
    step: Step, posts: Path, ner: Ner, languages: list[str], query_hashtags: list[str]
) -> Rows:
    """One row per name and category that spaCy finds in a sample of posts. No numbers or dates."""
    texts = readable_texts(posts, languages, query_hashtags)
    written = (post for shard in texts for post in zip(shard["text"], shard["author"], strict=True))
    names = count_names_by_author(written, ner, step.runtime)
    return without_users(names, posts, step.study.secret())


@stage("features", ENTITIES, version="3")
def climate_entities(named_entities: Path, entity_curation: Path, entities: Entities) -> Rows:
    """One row per entity: NER's frequent names and core climate terms, shaped by entities.csv."""
    return entity_list(pd.read_parquet(named_entities), pd.read_parquet(entity_curation), entities)


def aliases_in(entities: Path) -> dict[str, list[str]]:
    table = pd.read_parquet(entities)
    return dict(sorted(zip(table["entity"], map(list, table["aliases"]), strict=True)))


def _emotion_chart(path: Path) -> dict[str, Any]:
    shares = pd.read_parquet(path, columns=list(EMOTIONS)).mean().dropna()
    return {"chart": bar_chart(shares, "Share of posts with a word for")} if len(shares) else {}


@stage(
    "features",
    EMOTION_LABELS,
    version="2",
    summary=_emotion_chart,
    reads={"trains_sims": "sims.is_on", "runs_experiments": "experiments.enabled"},
)
def emotion_labels(
    step: Step,
    posts: Path,
    nrc_lexicon: Path,
    emotions: Emotions,
    languages: list[str],
    query_hashtags: list[str],
    trains_sims: bool,
    runs_experiments: bool,
) -> Rows:
    """One row per post: its affect words, and the presence and intensity of eight emotions."""
    with_public = trains_sims or runs_experiments
    texts = readable_texts(posts, languages, query_hashtags, with_public=with_public)
    labeller = EmotionLabeller(pd.read_parquet(nrc_lexicon), emotions.preprocessing)

    def label(shard: pd.DataFrame) -> pd.DataFrame:
        own = list(map(own_words, shard["text"]))
        return labeller.label(own).assign(uid=shard["uid"], words=list(map(word_count, own)))

    progress = Progress("Emotions, posts", row_count(posts))
    return step.runtime.map_shards(label, texts, progress, wants_gpu=False)


@stage("features", SENTENCE_EMBEDDINGS, version="2")
def sentence_embeddings(
    step: Step,
    posts: Path,
    sentences: Sentences,
    languages: list[str],
    query_hashtags: list[str],
    compute: Compute,
) -> Rows:
    """One row per post whose author wrote any words, with the Sentence-BERT vector of those."""
    texts = readable_texts(posts, languages, query_hashtags)
    embedder = SentenceEmbedder(sentences.model, step.runtime)

    def embed(shard: pd.DataFrame) -> pd.DataFrame:
        own = shard["text"].map(subject_text)
        own = own.loc[own != ""]
        return shard.loc[own.index, ["uid"]].assign(embedding=list(embedder.embed(own)))

    return step.runtime.map_shards(embed, texts, Progress("Embeddings, posts", row_count(posts)))


def stages(settings: Settings) -> list[Stage]:
    return [named_entities, climate_entities, emotion_labels, sentence_embeddings]
