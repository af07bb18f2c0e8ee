"""Puts a stage's files into output/. It removes only files that are as a run wrote them."""

import shutil
from itertools import count
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from climate_pipeline.runtime.cache import Store, remembered
from climate_pipeline.runtime.files import file_digest, write_json
from climate_pipeline.study import Study

Written = dict[str, list[str]]
"""Each file of a stage, by its path in output/, with the digests of what runs wrote there."""

_WRITTEN = TypeAdapter(Written)


def read_written(study: Study, stage_name: str) -> Written | None:
    try:
        return _WRITTEN.validate_json(_record(study, stage_name).read_bytes())
    except FileNotFoundError, ValidationError:
        return None


def save_written(study: Study, stage_name: str, written: Written) -> None:
    write_json(_record(study, stage_name), written)


def existing(study: Study, written: Written) -> list[Path]:
    return [file for name in sorted(written) if (file := study.output / name).is_file()]


def name_in_output(study: Study, file: Path) -> str:
    return file.relative_to(study.output).as_posix()


def publish(study: Study, stage_name: str, draft: Path, written: Written) -> list[Path]:
    """Moves the files of `draft`, which is laid out as output/ is, to their places.

    A file of the user's that is in the way moves to output/kept/. Returns where those went.
    """
    files = (file for file in draft.rglob("*") if file.is_file())
    new = {file.relative_to(draft).as_posix(): file_digest(file) for file in files}
    after = {name: [digest] for name, digest in new.items()}
    present = existing(study, written | after)
    found = {
        name_in_output(study, file): digest
        for file, digest in zip(present, digests(study, present), strict=True)
    }
    kept = []
    for name, digest in found.items():
        if digest in written.get(name, []):
            continue
        if digest == new.get(name):
            # The stage carried it over, as it does a filled-in audit sheet. It stays the user's.
            after[name] = []
        else:
            kept.append(_set_aside(study, name))
    # If the run is killed below, the next one knows both the old and the new files as its own.
    both = {name: written.get(name, []) + after.get(name, []) for name in written | after}
    save_written(study, stage_name, both)
    for name, digest in new.items():
        if found.get(name) != digest:
            _move(draft / name, study.output / name)
    for name in written.keys() - new.keys():
        _remove(study, name)
    save_written(study, stage_name, after)
    return kept


def digests(study: Study, files: list[Path]) -> list[str]:
    """A file is hashed again only after it was touched, since dumps take minutes."""
    found = remembered(
        Store(),
        study.cache / "digests.sqlite",
        [(str(file), *stamp(file)) for file in files],
        lambda new: [file_digest(Path(path)).encode() for path, *_ in new],
        "Checking files",
    )
    return [digest.decode() for digest in found]


def stamp(file: Path) -> tuple[int, int, int]:
    status = file.stat()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _set_aside(study: Study, name: str) -> Path:
    first = study.output / "kept" / name
    places = (first.with_stem(f"{first.stem}-{n}") if n > 1 else first for n in count(1))
    place = next(place for place in places if not place.exists())
    _move(study.output / name, place)
    return place


def _move(file: Path, place: Path) -> None:
    place.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(file, place)


def _remove(study: Study, name: str) -> None:
    """Takes along the folders that this leaves empty."""
    (study.output / name).unlink(missing_ok=True)
    for folder in (study.output / parent for parent in Path(name).parents[:-2]):
        if folder.is_dir() and not any(folder.iterdir()):
            folder.rmdir()


def _record(study: Study, stage_name: str) -> Path:
    return study.output / ".ledger" / "written" / f"{stage_name}.json"
