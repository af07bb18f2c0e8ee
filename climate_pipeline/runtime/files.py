"""Writes that a kill or a full disk cannot leave half done, and content hashes."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A place to write a file or folder, which becomes `path` only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.draft")
    retired = path.with_name(f".{path.name}.{os.getpid()}.retired.draft")
    try:
        yield draft
        # Without this, a power cut can keep the rename and lose the content.
        for file in files_in(draft):
            with file.open("r+b") as written:
                os.fsync(written.fileno())
        if draft.is_dir() and path.is_dir():
            path.replace(retired)
        draft.replace(path)
    finally:
        remove(draft)
        remove(retired)


def remove_drafts(folder: Path) -> None:
    """Clears what killed processes left. The caller must be the folder's only writer."""
    for draft in list(folder.rglob(".*.draft")):
        remove(draft)


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def write_json(path: Path, value: Any) -> None:
    with replacing(path) as draft:
        draft.write_text(json.dumps(value, indent=2) + "\n", encoding="utf-8")


def files_in(path: Path) -> list[Path]:
    """The file itself, or a folder's files without hidden ones such as .DS_Store."""
    if path.is_file():
        return [path]
    return sorted(file for file in path.rglob("[!.]*") if file.is_file())


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def value_digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]
