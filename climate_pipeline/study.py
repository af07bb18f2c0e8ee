"""A study's folder: its settings, its key and where everything in it lives."""

import secrets
import shutil
import tomllib
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from climate_pipeline.corpus.platforms import PLATFORMS
from climate_pipeline.errors import PipelineError, suggestion
from climate_pipeline.runtime.files import replacing
from climate_pipeline.settings import Settings
from climate_pipeline.settings.study_file import new_study_file, read_settings

TEMPLATES = Path(__file__).parent / "templates"
STUDY_VARIABLE = "CLIMATE_PIPELINE_STUDY"

_KEY_WAS_LOST = "key-was-lost"


@dataclass(frozen=True)
class Study:
    root: Path

    @property
    def raw(self) -> Path:
        return self.root / "raw"

    @property
    def output(self) -> Path:
        return self.root / "output"

    @property
    def charts(self) -> Path:
        return self.output / "charts"

    @property
    def cache(self) -> Path:
        return self.root / ".cache"

    @property
    def dagster_home(self) -> Path:
        return self.root / ".dagster"

    def settings(self) -> Settings:
        path = self.root / "study.toml"
        if not path.is_file():
            raise PipelineError(
                f"{self.root} has no study.toml. Create a study with: climate-pipeline init DIR"
            )
        return read_settings(path)

    def secret_file(self) -> Path:
        path = self.root / "secret.key"
        # Two first runs must not each make one.
        with FileLock(self.cache / "key.lock"):
            if not path.exists():
                if (self.output / "posts.parquet").exists():
                    (self.cache / _KEY_WAS_LOST).touch()
                with replacing(path) as draft:
                    draft.touch(0o600)
                    draft.write_text(secrets.token_hex(32) + "\n")
        return path

    def key_notes(self) -> list[str]:
        """Says, once, that a new key replaced the one that the earlier outputs were made with."""
        if not (self.cache / _KEY_WAS_LOST).exists():
            return []
        (self.cache / _KEY_WAS_LOST).unlink()
        return [
            "secret.key was missing, so a new one was made and every author has a new pseudonym. "
            "To get the old pseudonyms back, restore the old secret.key and run again."
        ]

    def secret(self) -> bytes:
        path = self.secret_file()
        if not 16 <= len(secret := path.read_bytes().strip()) <= 64:
            raise PipelineError(
                f"{path} must hold 16 to 64 characters. Deleting it gives new pseudonyms."
            )
        return secret


def create_study(root: Path, template: str | None = None) -> Study:
    """Adds a study's files to `root`, which may already hold others, and overwrites none."""
    if (root / "study.toml").exists():
        raise PipelineError(f"{root} is already a study.")
    names = sorted(path.stem for path in TEMPLATES.glob("*.toml"))
    if template and template not in names:
        raise PipelineError(f"There is no template '{template}'. {suggestion(template, names)}")
    for platform in PLATFORMS.values():
        (root / "raw" / platform.folder).mkdir(parents=True, exist_ok=True)
    _add(root / "entities.csv", "entity,action,into\n")
    _ignore_in_git(root, ["secret.key", "output/", ".cache/", ".dagster/"])
    if template and (TEMPLATES / template).is_dir():
        shutil.copytree(
            TEMPLATES / template, root / "raw", dirs_exist_ok=True, copy_function=_copy_new
        )
    values = tomllib.loads((TEMPLATES / f"{template}.toml").read_text("utf-8")) if template else {}
    _add(root / "study.toml", new_study_file(Settings.model_validate(values)))
    return Study(root.resolve())


def _add(path: Path, content: str) -> None:
    if not path.exists():
        with replacing(path) as draft:
            draft.write_text(content, "utf-8")


def _copy_new(source: str, destination: str) -> None:
    if not Path(destination).exists():
        shutil.copyfile(source, destination)


def _ignore_in_git(root: Path, patterns: list[str]) -> None:
    with (root / ".gitignore").open("a", encoding="utf-8") as file:
        file.write("\n" * bool(file.tell()) + "\n".join(patterns) + "\n")
