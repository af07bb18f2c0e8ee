"""Assets for what a study found."""

from pathlib import Path

from climate_pipeline.assets.stage import NotApplicable, Stage, Step, stage
from climate_pipeline.findings import quality, schemas
from climate_pipeline.findings.network import reply_edges
from climate_pipeline.findings.observations import observe
from climate_pipeline.findings.trends import share_trends
from climate_pipeline.report.trend_charts import trend_charts
from climate_pipeline.runtime.parquet import Rows, query, row_count
from climate_pipeline.settings import Findings, Settings

GROUP = "findings"

_SHAREABLE = """
WITH pairs AS (
    SELECT post_uid, label AS agreement, probabilities AS of_pair FROM read_parquet($observations)
    WHERE task = 'agreement' QUALIFY row_number() OVER (PARTITION BY post_uid ORDER BY uid) = 1
)
SELECT corpus, platform, id, parent_id, counted AS on_topic, label AS stance,
    probabilities[1] AS p_believe, probabilities[2] AS p_ambiguous, probabilities[3] AS p_deny,
    agreement, of_pair[1] AS p_agree, of_pair[2] AS p_neutral, of_pair[3] AS p_disagree
FROM read_parquet($observations) LEFT JOIN pairs USING (post_uid)
WHERE task = 'stance' AND id IS NOT NULL ORDER BY corpus, platform, id, uid
"""


def _require(observations: Path) -> None:
    if not row_count(observations):
        raise NotApplicable("no post has a label")


@stage(GROUP, schemas.OBSERVATIONS, version="1")
def observations(
    posts: Path,
    labels: Path,
    stance_predictions: Path,
    agreement_predictions: Path,
    findings: Findings,
    target: str,
) -> Rows:
    """One row per post or pair that a model labelled, with its groups and whether it counts."""
    if not row_count(posts):
        raise NotApplicable("there are no posts")
    return observe(findings, target, posts, labels, stance_predictions, agreement_predictions)


@stage(GROUP, schemas.TRENDS, version="1", charts=trend_charts)
def trends(step: Step, observations: Path, audit_labels: Path, target: str) -> Rows:
    """One row per label, group and period: its share, with and without retweets."""
    _require(observations)
    table = share_trends(observations, audit_labels, target)
    whole = table.query("by == 'all' and period == 'all' and retweets == 'with'")
    used = whole.drop_duplicates(["task", "corpus"]).query(f"method == '{schemas.CORRECTED}'")
    if unused := row_count(audit_labels) - used["audit_labels"].sum():
        step.notes.append(
            f"{unused:,} audit labels do not correct an overall share. That takes 30 labels for "
            "today's target, from the top of the sheet in output/audit/ and with few gaps."
        )
    return table


@stage(GROUP, schemas.REPLY_NETWORK, version="1")
def reply_network(observations: Path, replies: Path) -> Rows:
    """One row per author and other author that they answer, signed by agreement."""
    if not row_count(replies):
        raise NotApplicable("there are no replies")
    return reply_edges(observations, replies)


@stage(GROUP, schemas.SHAREABLE_LABELS, version="1")
def shareable_labels(observations: Path) -> Rows:
    """One row per post that has an id, with the models' labels and no text, author or time."""
    _require(observations)
    return query(_SHAREABLE, observations=observations)


@stage(GROUP, schemas.MODEL_QUALITY, version="1", charts=quality.quality_charts)
def model_quality(held_out_predictions: Path, observations: Path) -> Rows:
    """One row per true label, predicted label and confidence, for the models that were chosen."""
    if not row_count(held_out_predictions):
        raise NotApplicable("no labelled rows are held out")
    return quality.model_quality(held_out_predictions, observations)


def stages(settings: Settings) -> list[Stage]:
    return [
        observations,
        trends,
        reply_network,
        shareable_labels,
        model_quality,
    ]
