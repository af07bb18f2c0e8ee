"""Parquet in shards, and SQL over it in bounded memory."""

import glob
import re
import tempfile
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import duckdb
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

type Shard = pd.DataFrame | pa.RecordBatch
type Rows = pd.DataFrame | Iterable[Shard]

SHARD_ROWS = 8192
_GROUP_ROWS = 32_768
_SMALL_BYTES = 2**23
_SQL_LIMITS: dict[str, Any] = {"memory_limit": "900MB", "threads": 2}


def write_table(path: Path, rows: Rows, schema: pa.Schema) -> None:
    """Compresses one row group on a second core while the next is being made."""
    with (
        pq.ParquetWriter(path, schema, compression="zstd", use_dictionary=False) as writer,
        ThreadPoolExecutor(1) as background,
    ):
        writing = background.submit(lambda: None)
        for group in _row_groups([rows] if isinstance(rows, pd.DataFrame) else rows, schema):
            writing.result()
            writing = background.submit(writer.write, group.combine_chunks())
        writing.result()


def _row_groups(shards: Iterable[Shard], schema: pa.Schema) -> Iterator[pa.Table]:
    group = schema.empty_table()
    for shard in filter(len, shards):
        if isinstance(shard, pd.DataFrame):
            shard = pa.Table.from_pandas(shard[schema.names], preserve_index=False)
        group = pa.concat_tables([group, pa.table(shard).select(schema.names).cast(schema)])
        if len(group) >= _GROUP_ROWS:
            yield group
            group = schema.empty_table()
    if len(group):
        yield group


def row_count(path: Path) -> int:
    return pq.read_metadata(path).num_rows


def shards(path: Path, columns: list[str]) -> Iterator[pd.DataFrame]:
    # With its read-ahead, Arrow would hold on to all that it has read of the file.
    with pq.ParquetFile(path, pre_buffer=False) as table:
        for batch in table.iter_batches(SHARD_ROWS, columns=columns):
            yield batch.to_pandas()


def split(rows: pd.DataFrame) -> Iterator[pd.DataFrame]:
    return (rows.iloc[start : start + SHARD_ROWS] for start in range(0, len(rows), SHARD_ROWS))


def query(sql: str, **values: Any) -> Iterator[pa.RecordBatch]:
    """Streams the result of `sql`. Paths among its $parameters go to `read_parquet`."""
    paths = {name: value for name, value in values.items() if _is_paths(value)}
    files = {name: value if isinstance(value, list) else [value] for name, value in paths.items()}
    values |= {name: [glob.escape(str(path)) for path in files[name]] for name in files}
    # Or a folder on the way that is named like language=de would overwrite that column.
    sql = re.sub(r"read_parquet\(\s*\$\w+", r"\g<0>, hive_partitioning = false", sql)
    with _connection([path for group in files.values() for path in group]) as database:
        database.execute("SET enable_progress_bar = false")
        reader = database.sql(sql, params=values).to_arrow_reader(SHARD_ROWS * 4)
        # An empty batch first gives even an empty result its columns.
        yield pa.RecordBatch.from_pylist([], reader.schema)
        yield from reader


@contextmanager
def _connection(files: list[Path]) -> Iterator[duckdb.DuckDBPyConnection]:
    """Opening a database takes longer than a query on small files, so those share one."""
    if sum(map(_unpacked_bytes, files)) < _SMALL_BYTES:
        with _shared_database().cursor() as cursor:
            yield cursor
        return
    # Beside the data, because the system's temporary folder is often small or held in memory.
    folder = min(files, key=lambda file: len(file.parts)).parent
    with (
        tempfile.TemporaryDirectory(prefix=".", suffix=".draft", dir=folder) as spill,
        duckdb.connect(config=_SQL_LIMITS | {"temp_directory": spill}) as database,
    ):
        yield database


def _unpacked_bytes(file: Path) -> int:
    facts = pq.read_metadata(file)
    return sum(facts.row_group(number).total_byte_size for number in range(facts.num_row_groups))


@cache
def _shared_database() -> duckdb.DuckDBPyConnection:
    # It keeps nothing of a file, which may be another by the next query.
    forgetful: dict[str, Any] = {"temp_directory": "", "enable_external_file_cache": False}
    return duckdb.connect(config=_SQL_LIMITS | forgetful)


def query_frame(sql: str, **values: Any) -> pd.DataFrame:
    return pa.Table.from_batches(query(sql, **values)).to_pandas()


def _is_paths(value: Any) -> bool:
    return isinstance(value[0] if value and isinstance(value, list) else value, Path)
