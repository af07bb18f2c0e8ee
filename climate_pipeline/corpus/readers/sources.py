"""Opens plain and compressed files alike, as bytes or as lines of text."""

import bz2
import gzip
import io
import lzma
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

import ftfy
from backports import zstd

from climate_pipeline.errors import PipelineError
from climate_pipeline.runtime.progress import Progress

MAX_LINE = 32_000_000
MAX_DOCUMENT = 256_000_000
_HEAD_BYTES = 8_000_000
_BUFFER_BYTES = 2**18
# Reddit's dumps are compressed with a window of 2 GB, which zstd refuses unless told.
_LONG_WINDOW: dict[int, int] = {zstd.DecompressionParameter.window_log_max: 31}
_DECOMPRESSORS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": partial(zstd.open, options=_LONG_WINDOW),
}
_NOT_DATA_SUFFIXES = {".md", ".part", ".partial", ".crdownload", ".tmp"}
_NOT_DATA_NAMES = {"thumbs.db", "desktop.ini", "readme", "readme.txt", "license", "license.txt"}


@dataclass
class Source:
    name: str
    suffix: str
    open: Callable[[], IO[bytes]]

    @cached_property
    def encoding(self) -> str:
        with self.open() as stream:
            head = stream.read(_HEAD_BYTES) + stream.readline(MAX_LINE)
        # A line of UTF-16 ends one byte after its newline.
        return ftfy.guess_bytes(head + b"\0" * (len(head) % 2))[1].removesuffix("-variants")

    def text(self) -> IO[str]:
        encoding = self.encoding.replace("utf-8", "utf-8-sig")
        return io.TextIOWrapper(self.open(), encoding, errors="surrogateescape")

    def lines(self) -> Iterator[str]:
        with self.text() as text:
            for number, line in enumerate(iter(partial(text.readline, MAX_LINE + 1), ""), 1):
                if len(line) > MAX_LINE:
                    raise PipelineError(
                        f"{self.name}, line {number}: longer than {MAX_LINE:,} characters. "
                        "Save the file with one post per line."
                    )
                yield line

    def whole(self) -> bytes:
        with self.open() as stream:
            content = stream.read(MAX_DOCUMENT + 1)
        if len(content) > MAX_DOCUMENT:
            raise PipelineError(
                f"{self.name} is read whole, and so is limited to {MAX_DOCUMENT:,} bytes. "
                "Save it as JSON Lines, CSV or Parquet, which have no limit."
            )
        return content


def is_data(path: PurePosixPath | Path) -> bool:
    """False for notes, unfinished downloads, and what systems and editors leave behind."""
    return not (
        any(part.startswith((".", "~$", "__MACOSX")) for part in path.parts)
        or path.suffix.lower() in _NOT_DATA_SUFFIXES
        or path.name.lower() in _NOT_DATA_NAMES
    )


def sources(path: Path, name: str) -> Iterator[Source]:
    """The file, or each file in a zip archive."""
    if path.suffix.lower() != ".zip":
        yield _decompressed(name, PurePosixPath(path.name), partial(_opened, path))
        return
    with _opened(path) as file, zipfile.ZipFile(file) as archive:
        for member in sorted(archive.namelist()):
            if not member.endswith("/") and is_data(PurePosixPath(member)):
                if archive.getinfo(member).flag_bits & 1:
                    raise PipelineError(f"{name} has a password. Unpack it first.")
                opener = partial(archive.open, member)
                yield _decompressed(f"{name}/{member}", PurePosixPath(member), opener)


class _Watched(io.FileIO):
    """Reports the bytes read, since how many rows a file holds is not known before its end."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.progress = Progress(f"Reading {path.name}, MB", path.stat().st_size / 1e6)

    def readinto(self, buffer: Any) -> int:
        size = super().readinto(buffer) or 0
        self.progress.advance(size / 1e6)
        return size


def _opened(path: Path) -> IO[bytes]:
    return io.BufferedReader(_Watched(path), _BUFFER_BYTES)


def _decompressed(name: str, path: PurePosixPath, opener: Callable[[], Any]) -> Source:
    if decompress := _DECOMPRESSORS.get(path.suffix.lower()):
        return Source(name, path.with_suffix("").suffix.lower(), lambda: decompress(opener()))
    return Source(name, path.suffix.lower(), opener)
