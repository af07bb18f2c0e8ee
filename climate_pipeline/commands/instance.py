"""The Dagster instance of a study, which `run` and `ui` share."""

from pathlib import Path

from climate_pipeline.runtime.files import replacing
from climate_pipeline.study import TEMPLATES, Study


def dagster_home(study: Study) -> Path:
    config = study.dagster_home / "dagster.yaml"
    if not config.exists():
        with replacing(config) as draft:
            draft.write_bytes((TEMPLATES / "dagster.yaml").read_bytes())
    return study.dagster_home
