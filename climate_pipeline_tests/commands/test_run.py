"""`climate-pipeline run` as real processes."""

import resource
import signal

import pandas as pd
import psutil
import pytest

from climate_pipeline.commands.instance import open_instance
from climate_pipeline.models.model import load_model
from climate_pipeline.runtime.files import file_digest, files_in
from climate_pipeline_tests.studies import command, start_run, wait_for


def assert_readable(bench):
    for file in bench.study.output.rglob("*.parquet"):
        if not any(part.startswith(".") for part in file.relative_to(bench.study.output).parts):
            pd.read_parquet(file)
    load_model(bench.study.output / "models/climatesent_gat")


def history(bench):
    with open_instance(bench.study) as instance:
        assert not instance.telemetry_enabled
        return instance.get_runs()


@pytest.mark.slow
def test_a_killed_training_resumes_from_its_last_epoch(trained):
    good = file_digest(trained.study.output / "models/climatesent_gat/study/model.safetensors")
    trained.set(gat={"epochs": 150, "patience": 150})
    run = start_run(trained)
    wait_for(lambda: list(trained.study.cache.glob("checkpoints/*/*/*.safetensors")))
    trainers = psutil.Process(run.pid).children()
    run.kill()
    run.communicate()
    wait_for(lambda: all(not p.is_running() or p.status() == "zombie" for p in trainers))
    assert_readable(trained)
    assert (
        file_digest(trained.study.output / "models/climatesent_gat/study/model.safetensors") == good
    )

    resumed = command("run", trained.study.root, timeout=200)
    assert resumed.returncode == 0, resumed.stderr
    assert (
        "model-written and model-labelled" in resumed.stdout and "climatesent_gat" in resumed.stdout
    )
    last, killed = history(trained)
    assert (last.is_success, killed.is_failure) == (True, True)
    with open_instance(trained.study) as instance:
        log = "\n".join(entry.user_message for entry in instance.all_logs(last.run_id))
    assert "resuming after epoch" in log and "epoch 1 of" not in log
    assert "epoch 150 of 150" in log and "validation macro-F1" in log
    assert not list(trained.study.root.rglob("*.draft"))


@pytest.mark.slow
def test_kills_while_tables_are_written_leave_them_whole(trained):
    trained.set(filters={"since": "2023-02-01"})
    for lines in (2, 4):
        run = start_run(trained)
        for _ in range(lines):
            run.stderr.readline()
        run.kill()
        run.communicate()
        assert_readable(trained)
    trained.run()
    assert trained.table("posts")["time"].min() >= pd.Timestamp("2023-02-01", tz="UTC")


@pytest.mark.slow
def test_a_full_disk_loses_nothing(trained):
    outputs = [file for file in files_in(trained.study.output) if "provenance" not in file.parts]
    before = list(map(file_digest, outputs))
    trained.write("tweets/big.csv", {"text": [f"{hash(str(n)):x}" * 2 for n in range(100_000)]})

    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1_500_000, 1_500_000))

    full = command("run", trained.study.root, "--job", "score_only", preexec_fn=no_room)
    assert full.returncode == 1 and "too large" in full.stderr and "Traceback" not in full.stderr
    assert list(map(file_digest, outputs)) == before
    assert not list(trained.study.root.rglob("*.draft"))


@pytest.mark.slow
def test_two_runs_take_turns(trained):
    (trained.study.output / "posts.parquet").unlink()
    runs = [start_run(trained), start_run(trained)]
    messages = [run.communicate()[1] for run in runs]
    assert [run.returncode for run in runs] == [0, 0], messages
    assert sum("✓ posts" in message for message in messages) == 1
    assert [run.is_success for run in history(trained)] == [True, True]


def test_an_empty_study_says_what_to_do(tmp_path):
    assert command("init", tmp_path / "study").returncode == 0
    result = command("run", cwd=tmp_path / "study")
    assert "There are no posts yet" in result.stdout
    assert all(line.startswith("✓") for line in result.stderr.splitlines()), result.stderr


@pytest.mark.slow
def test_ctrl_c_gets_one_plain_line(trained):
    trained.set(gat={"epochs": 100_000, "patience": 100_000})
    run = start_run(trained)
    next(line for line in run.stderr if "epoch" in line)
    run.send_signal(signal.SIGINT)
    lines = [line for line in run.communicate()[1].splitlines() if "epoch" not in line]
    assert run.returncode and lines == ["Stopped before the end."]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "."], "has no study.toml"),
        (["init", "s", "--template", "smaple"], "Did you mean 'sample'"),
    ],
)
def test_a_mistake_gets_one_line(tmp_path, arguments, message):
    result = command(*arguments, cwd=tmp_path)
    assert result.returncode == 1 and message in result.stderr and result.stderr.count("\n") == 1
    assert not list(tmp_path.iterdir())
