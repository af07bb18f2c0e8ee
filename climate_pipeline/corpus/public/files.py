"""The files of the public corpora. `files.csv` has each one's checksum and pinned address."""

import csv
from dataclasses import dataclass
from pathlib import Path

from climate_pipeline.runtime.downloads import fetch

_GITHUB = "https://raw.githubusercontent.com"


@dataclass(frozen=True)
class PublicFile:
    name: str
    checksum: str
    github_path: str
    split: str | None = None
    """Its official split. `development` is divided into train and validation."""

    def fetch(self) -> Path:
        return fetch(self.name, self.checksum, f"{_GITHUB}/{self.github_path}")


@dataclass(frozen=True)
class BundledFile(PublicFile):
    """A file of this package, under its own folder."""

    def fetch(self) -> Path:
        return Path(__file__).parent / self.name


def files_of(folder: str, **splits: str) -> tuple[PublicFile, ...]:
    """A folder's files. `splits` gives a split with the part of a file's name that marks it."""
    with Path(__file__).with_suffix(".csv").open(encoding="utf-8") as listing:
        rows = [row for row in csv.DictReader(listing) if row["name"].startswith(folder)]
    for row in rows:
        row["split"] = next((split for split, mark in splits.items() if mark in row["name"]), None)
    return tuple(PublicFile(**row) for row in rows)
