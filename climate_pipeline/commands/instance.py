"""The Dagster instance of a study, which `run` and `ui` share."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import dagster as dg
import yaml
from filelock import FileLock
from sqlalchemy.exc import DatabaseError, OperationalError

from climate_pipeline.errors import PipelineError
from climate_pipeline.runtime.files import replacing
from climate_pipeline.study import TEMPLATES, Study

_CONFIG = "dagster.yaml"


@contextmanager
def dagster_home(study: Study) -> Iterator[Path]:
    """A folder with the study's dagster.yaml, which keeps the history in the study.

    Dagster reads the file's path as a pattern, so it would miss it in a folder like "Wave [2023]".
    """
    config, history = _config(study), study.dagster_home
    with TemporaryDirectory(prefix="climate-pipeline-") as home:
        # It also makes the history's path into a URL, in which these would mean something else.
        if re.search(r"\?|%[0-9a-fA-F]{2}", str(history)):
            (history := Path(home, "study")).symlink_to(study.dagster_home)
        place = {"base_dir": str(history)}
        artifacts = {"module": "dagster._core.storage.root", "class": "LocalArtifactStorage"}
        places = {
            "storage": {"sqlite": place},
            "local_artifact_storage": artifacts | {"config": place},
        }
        Path(home, _CONFIG).write_text(yaml.safe_dump(places | config))
        yield Path(home)


@contextmanager
def open_instance(study: Study) -> Iterator[dg.DagsterInstance]:
    try:
        with dagster_home(study) as home:
            # Two first runs would both try to create the history's database.
            with FileLock(study.dagster_home / "opening.lock"):
                instance = dg.DagsterInstance.from_config(str(home))
            with instance:
                # Dagster opens this database only when it needs it, in the middle of a run.
                instance.all_asset_keys()
                yield instance
    except OperationalError as error:
        raise PipelineError(
            f"The history in {study.dagster_home} cannot be written: {error.orig}"
        ) from error
    except (DatabaseError, sqlite3.DatabaseError, dg.DagsterInvalidConfigError) as error:
        raise _damaged(study) from error


def _config(study: Study) -> dict[str, Any]:
    """The template's settings, and over them those of the study's copy, which users may edit."""
    template, copy = (TEMPLATES / _CONFIG).read_bytes(), study.dagster_home / _CONFIG
    if not copy.exists():
        with replacing(copy) as draft:
            draft.write_bytes(template)
    try:
        return {**yaml.safe_load(template), **(yaml.safe_load(copy.read_bytes()) or {})}
    except (yaml.YAMLError, TypeError) as error:
        raise _damaged(study) from error


def _damaged(study: Study) -> PipelineError:
    return PipelineError(
        f"The history of runs is damaged. Delete the folder {study.dagster_home} and try again. "
        "Your tables and models stay, and nothing has to be recomputed."
    )
