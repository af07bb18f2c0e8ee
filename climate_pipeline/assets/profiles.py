"""Assets for what people talk about, how they feel, and about whom."""

from itertools import chain
from pathlib import Path

from climate_pipeline.assets.findings import GROUP, require_labels
from climate_pipeline.assets.stage import NotApplicable, Stage, Step, stage
from climate_pipeline.findings import emotions, entities, profile_schemas
from climate_pipeline.findings.scope import topic_terms
from climate_pipeline.findings.themes import TEXTS_PER_THEME, assign_themes, theme_profiles
from climate_pipeline.report.profile_charts import emotion_charts, entity_charts, theme_charts
from climate_pipeline.runtime.parquet import Rows, row_count
from climate_pipeline.settings import Findings, Settings


@stage(GROUP, profile_schemas.POST_ENTITIES, version="1")
def post_entities(snippet_sentiment: Path) -> Rows:
    """One row per post and entity that it mentions, with the author's attitude to it."""
    return entities.post_entities(snippet_sentiment)


@stage(GROUP, profile_schemas.ENTITY_PROFILES, version="4", charts=entity_charts)
def entity_profiles(observations: Path, post_entities: Path, post_emotions: Path) -> Rows:
    """One row per entity, with and without retweets: attitudes, stances, disagreement, emotions."""
    require_labels(observations)
    return entities.entity_profiles(observations, post_entities, post_emotions)


@stage(GROUP, profile_schemas.POST_EMOTIONS, version="2")
def post_emotions(
    emotion_labels: Path,
    nrc_lexicon: Path,
    climate_entities: Path,
    post_entities: Path,
    findings: Findings,
    target: str,
) -> Rows:
    """One row per post: its words for each emotion, without filler and names."""
    ignored = [target, *topic_terms(findings, target), *findings.not_emotions]
    return emotions.felt_emotions(
        emotion_labels, nrc_lexicon, climate_entities, post_entities, ignored
    )


@stage(GROUP, profile_schemas.EMOTION_PROFILES, version="3", charts=emotion_charts)
def emotion_profiles(observations: Path, post_emotions: Path, nrc_lexicon: Path) -> Rows:
    """One row per stance, period and emotion: its rate per word, and the words behind it."""
    require_labels(observations)
    return emotions.emotion_profiles(observations, post_emotions, nrc_lexicon)


@stage(GROUP, profile_schemas.POST_THEMES, version="1", reads={"most": "themes.count"})
def post_themes(
    step: Step,
    observations: Path,
    posts: Path,
    sentence_embeddings: Path,
    most: int,
    seed: int,
    query_hashtags: list[str],
) -> Rows:
    """One row per on-topic post, with its theme: a cluster of posts with similar embeddings."""
    require_labels(observations)
    parts = assign_themes(
        observations,
        posts,
        sentence_embeddings,
        most=most,
        seed=seed,
        hashtags=query_hashtags,
        secret=step.study.secret(),
    )
    if (first := next(parts, None)) is None:
        raise NotApplicable(f"themes take {2 * TEXTS_PER_THEME} distinct on-topic posts")
    return chain([first], parts)


@stage(GROUP, profile_schemas.THEMES, version="2", charts=theme_charts)
def themes(observations: Path, post_themes: Path) -> Rows:
    """One row per theme and period: its words, its share, and its denial and disagreement."""
    if not row_count(post_themes):
        raise NotApplicable("no post has a theme")
    return theme_profiles(observations, post_themes)


def stages(settings: Settings) -> list[Stage]:
    always = [post_entities, entity_profiles, post_emotions, emotion_profiles]
    return [*always, post_themes, themes] if settings.themes.count else always
