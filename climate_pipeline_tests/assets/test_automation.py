import time

import dagster as dg
import pytest

from climate_pipeline.assets import outputs
from climate_pipeline.assets.resources import study_lock
from climate_pipeline.commands.instance import open_instance


class Daemon:
    """Ticks as Dagster's daemon does, but only when it is told to."""

    def __init__(self, bench, instance, monkeypatch):
        self.bench, self.monkeypatch, self.cursor = bench, monkeypatch, None
        self.instance, self.definitions = instance, bench.definitions()

    def tick(self, name, seconds_later=2000):
        """Gives "run", or the reason for skipping."""
        with self.monkeypatch.context() as patch:
            patch.setattr(time, "time", lambda now=time.time: now() + seconds_later)
            if name == "rebuild":
                context = dg.build_schedule_context(self.instance)
                result = self.definitions.resolve_schedule_def(name).evaluate_tick(context)
            else:
                context = dg.build_sensor_context(self.instance, cursor=self.cursor)
                result = self.definitions.resolve_sensor_def(name).evaluate_tick(context)
                self.cursor = result.cursor
        return "run" if result.run_requests else result.skip_message

    def run(self):
        return self.bench.execute("routine", instance=self.instance).success


@pytest.fixture
def daemon(trained, monkeypatch):
    with open_instance(trained.study) as instance:
        yield Daemon(trained, instance, monkeypatch)


@pytest.mark.parametrize("name", ["rebuild", "new_files"])
def test_a_tick_asks_for_a_run_only_after_a_finished_change(trained, daemon, name):
    trained.set(automation={"settle_seconds": 1000})
    assert "Nothing has changed" in daemon.tick(name)
    trained.write("tweets/new.csv", {"text": ["New"]})
    assert "to finish copying" in daemon.tick(name, seconds_later=10)
    with study_lock(trained.study):
        assert "under way" in daemon.tick(name)
    assert daemon.tick(name) == "run"


def test_the_schedule_and_the_sensor_start_one_run_between_them(trained, daemon):
    trained.set(automation={"settle_seconds": 1})
    trained.write("tweets/new.csv", {"text": ["New"]})
    assert daemon.tick("new_files", seconds_later=2) == "run"
    assert "has just been started" in daemon.tick("rebuild", seconds_later=2)
    daemon.instance.create_run_for_job(daemon.definitions.resolve_job_def("routine"))
    assert "under way" in daemon.tick("rebuild")


def test_a_broken_file_fails_once_and_its_removal_clears_the_failure(trained, daemon):
    broken = trained.study.raw / "tweets/cut.csv.gz"
    broken.write_bytes(b"\x1f\x8b\x08")
    assert daemon.tick("rebuild") == "run" and not daemon.run()
    assert all("did not finish" in daemon.tick(name) for name in ("rebuild", "new_files"))
    broken.unlink()
    assert daemon.tick("new_files") == "run" and daemon.run()
    assert all("Nothing has changed" in daemon.tick(name) for name in ("rebuild", "new_files"))


def test_only_the_schedule_acts_on_settings_and_both_name_a_mistake(trained, daemon):
    daemon.tick("new_files")
    trained.set(gat={"dropout": 0.1})
    assert "Nothing has changed in raw/" in daemon.tick("new_files")
    assert daemon.tick("rebuild") == "run"
    trained.set(entities={"min_mentoins": 2})
    assert all("min_mentoins" in daemon.tick(name) for name in ("rebuild", "new_files"))


def test_a_tick_never_reads_a_dump(trained, daemon, monkeypatch):
    with (dump := trained.study.raw / "reddit/dump.ndjson").open("wb") as file:
        file.truncate(30_000_000)
    read, file_digest = [], outputs.file_digest
    monkeypatch.setattr(outputs, "file_digest", lambda path: read.append(path) or file_digest(path))
    (trained.study.root / "entities.csv").write_text("entity,action\nTuvalu,add\n")
    assert daemon.tick("rebuild") == "run"
    assert read and dump not in read


def test_the_schedule_follows_the_settings(trained):
    trained.set(automation={"cron": "5 4 * * 1", "timezone": "Europe/Berlin"})
    schedule = trained.definitions().resolve_schedule_def("rebuild")
    assert (schedule.cron_schedule, schedule.execution_timezone) == ("5 4 * * 1", "Europe/Berlin")
