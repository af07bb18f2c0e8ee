"""The Dagster instance of a study, which `run` and `ui` share."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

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
    history, template = study.dagster_home, (TEMPLATES / _CONFIG).read_bytes()
    if not (history / _CONFIG).exists():
        with replacing(history / _CONFIG) as draft:
            draft.write_bytes(template)
    place = {"base_dir": str(history)}
    artifacts = {"module": "dagster._core.storage.root", "class": "LocalArtifactStorage"}
    config = yaml.safe_load(template) | {
        "storage": {"sqlite": place},
        "local_artifact_storage": artifacts | {"config": place},
    }
    try:
        config |= yaml.safe_load((history / _CONFIG).read_bytes()) or {}
    except (yaml.YAMLError, ValueError) as error:
        raise _damaged(study) from error
    with TemporaryDirectory(prefix="climate-pipeline-") as home:
        Path(home, _CONFIG).write_text(yaml.safe_dump(config))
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


def _damaged(study: Study) -> PipelineError:
    return PipelineError(
        f"The history of runs is damaged. Delete the folder {study.dagster_home} and try again. "
        "Your tables and models stay, and nothing has to be recomputed."
    )
