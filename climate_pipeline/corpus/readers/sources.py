"""Opens plain and compressed files alike, as bytes or as lines of text."""

import bz2
import codecs
import gzip
import io
import json
import lzma
import zipfile
from collections.abc import Callable, Iterator
from compression import zstd
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO, Any

from climate_pipeline.errors import PipelineError
from climate_pipeline.runtime.progress import Progress

MAX_LINE = 32_000_000
MAX_DOCUMENT = 256_000_000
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
# academictwitteR notes its search in a file of this name.
_NOT_DATA_NAMES.add("query")


def _as_cp1252(error: Any) -> tuple[str, int]:
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


# A byte that is no UTF-8 is read as cp1252. So are files in cp1252, and files that mix the two.
codecs.register_error("as_cp1252", _as_cp1252)


@dataclass
class Source:
    name: str
    suffix: str
    open: Callable[[], IO[bytes]]
    max_lines: int | None = None

    def text(self) -> IO[str]:
        return _decoded(self.open())

    def whole_text(self) -> str:
        return _decoded(io.BufferedReader(io.BytesIO(self.whole()))).read()

    def lines(self) -> Iterator[str]:
        with self.text() as text:
            lines = iter(partial(text.readline, MAX_LINE + 1), "")
            for number, line in enumerate(islice(lines, self.max_lines), 1):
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


def _decoded(stream: Any) -> IO[str]:
    return io.TextIOWrapper(stream, json.detect_encoding(stream.peek(4)[:4]), "as_cp1252")


def is_data(path: PurePosixPath | Path) -> bool:
    """False for notes, unfinished downloads, and what systems and editors leave behind."""
    return not (
        any(part.startswith((".", "~$", "__MACOSX")) for part in path.parts)
        or path.suffix.lower() in _NOT_DATA_SUFFIXES
        or path.name.lower() in _NOT_DATA_NAMES
    )


def sources(path: Path, name: str, max_lines: int | None = None) -> Iterator[Source]:
    """The file, or each file in a zip archive."""
    if path.suffix.lower() != ".zip":
        yield _decompressed(name, PurePosixPath(path.name), partial(_opened, path), max_lines)
        return
    with _opened(path) as file, zipfile.ZipFile(file) as archive:
        for member in sorted(archive.namelist()):
            if not member.endswith("/") and is_data(PurePosixPath(member)):
                if archive.getinfo(member).flag_bits & 1:
                    raise PipelineError(f"{name} has a password. Unpack it first.")
                opener = partial(archive.open, member)
                yield _decompressed(f"{name}/{member}", PurePosixPath(member), opener, max_lines)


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


def _decompressed(
    name: str, path: PurePosixPath, opener: Callable[[], Any], max_lines: int | None
) -> Source:
    if decompress := _DECOMPRESSORS.get(path.suffix.lower()):
        return Source(
            name, path.with_suffix("").suffix.lower(), lambda: decompress(opener()), max_lines
        )
    return Source(name, path.suffix.lower(), opener, max_lines)
