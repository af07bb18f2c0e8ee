import time

import dagster as dg
import pytest

from climate_pipeline.assets.resources import study_lock
from climate_pipeline.errors import PipelineError


def tick(bench, name, cursor=None):
    definitions = bench.definitions()
    if name == "rebuild":
        return definitions.resolve_schedule_def(name).evaluate_tick(dg.build_schedule_context())
    return definitions.resolve_sensor_def(name).evaluate_tick(
        dg.build_sensor_context(cursor=cursor)
    )


@pytest.mark.parametrize("name", ["rebuild", "new_files"])
def test_a_tick_asks_for_a_run_only_after_a_finished_change(trained, monkeypatch, name):
    trained.set(automation={"settle_seconds": 600})
    later = time.time() + 601

    def after_settling():
        with monkeypatch.context() as patch:
            patch.setattr(time, "time", lambda: later + 300)
            return tick(trained, name)

    assert "Nothing has changed" in after_settling().skip_message
    trained.write("tweets/new.csv", {"text": ["New"]})
    assert "to finish copying" in tick(trained, name).skip_message
    with study_lock(trained.study):
        assert "under way" in after_settling().skip_message
    assert len(after_settling().run_requests) == 1


def test_the_sensor_does_not_retry_the_same_files(trained):
    trained.set(automation={"settle_seconds": 1})
    trained.write("tweets/bad.csv", {"nothing": ["here"]})
    time.sleep(1.1)
    first = tick(trained, "new_files")
    assert (
        first.run_requests
        and "Nothing in raw/" in tick(trained, "new_files", first.cursor).skip_message
    )


def test_the_schedule_follows_the_settings(trained):
    trained.set(automation={"cron": "5 4 * * 1", "timezone": "Europe/Berlin"})
    schedule = trained.definitions().resolve_schedule_def("rebuild")
    assert (schedule.cron_schedule, schedule.execution_timezone) == ("5 4 * * 1", "Europe/Berlin")


@pytest.mark.parametrize("bad", [{"cron": "nightly"}, {"timezone": "Mars/Olympus"}])
def test_a_bad_schedule_is_explained(trained, bad):
    trained.set(automation=bad)
    with pytest.raises(PipelineError, match=next(iter(bad.values()))):
        trained.definitions()
