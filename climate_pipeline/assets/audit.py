"""Assets for the audit: the user's own labels for a random sample."""

from climate_pipeline.assets.corpus import Source, source_records
from climate_pipeline.assets.stage import Stage, stage
from climate_pipeline.corpus.audit import read_audit_labels
from climate_pipeline.findings.schemas import AUDIT_LABELS
from climate_pipeline.runtime.parquet import Rows
from climate_pipeline.settings import Settings


@stage("corpus", AUDIT_LABELS, version="1")
def audit_labels(reddit_files: Source, tweet_files: Source, target: str) -> Rows:
    """One row per label on a filled-in audit sheet. They correct shares and train nothing."""
    return read_audit_labels(source_records(reddit_files, tweet_files), target)


def stages(settings: Settings) -> list[Stage]:
    return [audit_labels]
