"""Assets for the sentiment towards entities."""

from pathlib import Path
from typing import Any

from climate_pipeline.assets.features import aliases_in, readable_texts
from climate_pipeline.assets.metadata import bar_chart
from climate_pipeline.assets.stage import NotApplicable, Stage, Step, stage
from climate_pipeline.features.schemas import (
    PAIR_SENTIMENT,
    SNIPPET_SENTIMENT,
)
from climate_pipeline.features.sentiment import SnippetScorer, sentiment_by_pair
from climate_pipeline.models.entity_sentiment import MentionLabeller
from climate_pipeline.models.model import shipped_files
from climate_pipeline.questions import SENTIMENT
from climate_pipeline.runtime.parquet import Rows, query_frame, row_count
from climate_pipeline.runtime.progress import Progress
from climate_pipeline.settings import (
    Compute,
    Sentiment,
    Settings,
)


def _mention_chart(path: Path) -> dict[str, Any]:
    sql = "SELECT entity, count(*) AS n FROM read_parquet($path) GROUP BY 1 ORDER BY 2 DESC, 1"
    counts = query_frame(sql, path=path).set_index("entity")["n"].head(15)
    return {"chart": bar_chart(counts, "Mentions")} if len(counts) else {}


@stage(
    "features",
    SNIPPET_SENTIMENT,
    version="3",
    summary=_mention_chart,
    files=lambda study, settings: shipped_files(SENTIMENT),
)
def snippet_sentiment(
    step: Step,
    posts: Path,
    climate_entities: Path,
    sentiment: Sentiment,
    languages: list[str],
    query_hashtags: list[str],
    compute: Compute,
) -> Rows:
    """One row per mention of an entity, with the author's attitude to it."""
    texts = readable_texts(posts, languages, query_hashtags)
    aliases = aliases_in(climate_entities)
    scorer = (
        MentionLabeller(aliases, sentiment.window, step.runtime)
        if sentiment.model == "shipped"
        else SnippetScorer(aliases, sentiment, step.runtime)
    )
    return step.runtime.map_shards(
        lambda shard: scorer.mentions(shard["uid"], shard["text"]),
        texts,
        Progress("Sentiment, posts", row_count(posts)),
    )


@stage("features", PAIR_SENTIMENT, version="1")
def pair_sentiment(snippet_sentiment: Path, replies: Path) -> Rows:
    """One row per pair and entity that either side mentions. The other side counts as neutral."""
    if not row_count(replies):
        raise NotApplicable("there are no replies")
    return sentiment_by_pair(snippet_sentiment, replies)


def stages(settings: Settings) -> list[Stage]:
    return [snippet_sentiment, pair_sentiment]
