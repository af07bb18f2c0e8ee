"""A file's records are cached, and the cache must never outlive the truth."""

import pytest

from climate_pipeline.assets import sources
from climate_pipeline.study import create_study
from climate_pipeline_tests.studies import Workbench, failures


@pytest.fixture
def bench(tmp_path):
    bench = Workbench(create_study(tmp_path))
    bench.write("bluesky/a.csv", {"text": ["Hot"], "party": ["Green"]})
    return bench


def test_a_cached_file_that_is_cut_short_is_read_again(bench):
    bench.run(assets=["bluesky_files"])
    (cached,) = (bench.study.cache / "records").rglob("*.parquet")
    cached.write_bytes(cached.read_bytes()[:-20])
    bench.write("bluesky/b.csv", {"text": ["Cold"]})
    bench.run(assets=["posts", "file_readings"])
    assert list(bench.table("posts")["text"]) == ["Hot", "Cold"]
    assert list(bench.table("file_readings")["unread"]) == ["party", ""]


def test_an_edit_made_while_reading_is_not_kept_once_it_is_undone(bench, monkeypatch):
    file, read_file = bench.study.raw / "bluesky/a.csv", sources.read_file
    original = file.read_bytes()

    def edit_and_read(*arguments, **options):
        file.write_text("text\nEdited\n")
        return read_file(*arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(sources, "read_file", edit_and_read)
        assert "a.csv changed while" in failures(bench.execute(assets=["bluesky_files"]))[0]
    file.write_bytes(original)
    bench.run(assets=["posts"])
    assert list(bench.table("posts")["text"]) == ["Hot"]
