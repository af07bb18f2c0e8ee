import gzip

import pandas as pd
import pytest

from climate_pipeline.corpus.readers.files import read_file
from climate_pipeline.runtime import progress
from climate_pipeline.runtime.context import Runtime
from climate_pipeline.runtime.parquet import SHARD_ROWS, split
from climate_pipeline.settings import FileSettings


@pytest.fixture
def messages(monkeypatch):
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_REPORTS", 0)
    with progress.following((shown := []).append):
        yield shown


def test_work_inside_a_shard_counts_towards_the_whole_stage(messages):
    runtime, rows = Runtime(), pd.DataFrame({"text": map(str, range(2 * SHARD_ROWS))})

    def work(shard):
        texts = list(shard["text"])
        return shard.assign(found=runtime.per_text("inner", 1, texts, lambda new: [b""] * len(new)))

    list(runtime.map_shards(work, split(rows), progress.Progress("Stage", len(rows))))
    expected = [f"Stage: {done:,} of 16,384" for done in range(1024, len(rows), 1024)]
    assert [message.rpartition(", ")[0] for message in messages] == expected
    assert all(message.endswith(" left") for message in messages)


def test_reading_a_compressed_file_tells_the_time_left(messages, tmp_path):
    content = "text\n" + "".join(f"Post {number} {'x' * 90}\n" for number in range(20_000))
    (tmp_path / "in.csv.gz").write_bytes(gzip.compress(content.encode(), compresslevel=0))
    assert len(list(read_file(tmp_path / "in.csv.gz", "in", FileSettings()))) == 20_000
    assert any(message.startswith("Reading in.csv.gz, MB: 1 of 2, 0:") for message in messages)
