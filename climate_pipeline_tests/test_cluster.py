"""On a real Ray cluster of two nodes, both on this machine."""

import os
import secrets
import signal
import socket
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import numpy as np
import pandas as pd
import pytest

from climate_pipeline import score
from climate_pipeline.assets.resources import TrainingResource
from climate_pipeline.errors import PipelineError
from climate_pipeline.runtime.context import Runtime
from climate_pipeline.runtime.downloads import download_folder
from climate_pipeline.runtime.parquet import SHARD_ROWS
from climate_pipeline.runtime.progress import Progress
from climate_pipeline_tests.studies import SAMPLE, TWEETS, Workbench, command, start_run, wait_for

pytestmark = pytest.mark.ray

PER_TEXT = [
    "named_entities", "snippet_sentiment", "emotion_labels", "sentence_embeddings",
    "stance_predictions", "agreement_predictions",
]  # fmt: skip
MANY = 3 * SHARD_ROWS + 5


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """With usage statistics off, a head still asks cloud metadata servers where it is, unless it
    finds a launcher's file at home, and reports once that they are off. Neither may happen here.
    """
    from huggingface_hub.constants import HF_HOME

    home = tmp_path_factory.mktemp("home")
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    with pytest.MonkeyPatch.context() as patch:
        for name, value in {
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_USAGE_STATS_REPORT_URL": "",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # On any system: keep to the loopback.
            "RAY_AUTH_TOKEN": secrets.token_hex(),
            "HF_HOME": HF_HOME,
            "CLIMATE_PIPELINE_CACHE": str(download_folder()),
        }.items():
            patch.setenv(name, value)
        import ray
        from ray.cluster_utils import Cluster

        assert ray.util.get_node_ip_address() == "127.0.0.1"
        with patch.context() as starting:
            starting.setenv("HOME", str(home))
            nodes = Cluster()
            nodes.add_node(include_dashboard=True, dashboard_port=0)
            nodes.add_node()
        yield nodes
        ray.shutdown()
        nodes.shutdown()


def studies(folder, tiny, cluster):
    local = Workbench.create(folder / "local", tiny)
    local.set(compute={"precision": "fp32"})
    local.study.secret()
    remote = local.copy_to(folder / "remote")
    remote.set(ray={"address": cluster.address})
    remote.trainer = TrainingResource()
    return local, remote


def distinct_posts(count):
    words = pd.read_csv(SAMPLE / TWEETS)["text"].str.split().explode().to_numpy()
    return [" ".join(row) for row in np.random.default_rng(0).choice(words, (count, 12))]


def assert_same_table(local, remote, name):
    assert len(local.table(name))
    pd.testing.assert_frame_equal(remote.table(name), local.table(name), atol=1e-4, obj=name)


def jobs(cluster):
    from ray.job_submission import JobSubmissionClient

    return JobSubmissionClient(cluster.address)


def test_a_study_equals_the_local_one_and_trains_in_jobs(cluster, tiny, tmp_path):
    local, remote = studies(tmp_path, tiny, cluster)
    owner = {"climate-pipeline/study": str(remote.study.cache / "texts")}
    leftover = jobs(cluster).submit_job(entrypoint="sleep 600", metadata=owner)
    here, there = local.run_models(), remote.run_models()
    for name in [*PER_TEXT, "held_out_predictions"]:
        assert_same_table(local, remote, name)
        assert there[name].get("new texts") == here[name].get("new texts")
    ended = {job.submission_id: job.status for job in jobs(cluster).list_jobs()}
    assert ended.pop(leftover) == "STOPPED"
    assert list(ended.values()).count("SUCCEEDED") >= 4 and "FAILED" not in ended.values()

    remote.write("tweets/more.csv", {"text": ["The glaciers are melting."]})
    more = remote.run(assets=["tweet_files", "posts", "sentence_embeddings"])
    assert more["sentence_embeddings"]["new texts"] == 1
    remote.run(assets=["sims"])
    remote.set(ray={"address": ""})
    assert not remote.run(assets=["sentence_embeddings", "sims"])


def test_terminating_a_run_stops_its_training_job(cluster, trained):
    trained.set(ray={"address": cluster.address}, gat={"epochs": 100_000, "patience": 100_000})
    earlier = {job.submission_id for job in jobs(cluster).list_jobs()}
    run = start_run(trained)
    next(line for line in run.stderr if "epoch" in line)
    (job,) = {job.submission_id for job in jobs(cluster).list_jobs()} - earlier - {None}
    # The UI's "Terminate" interrupts a run's process in the same way.
    run.send_signal(signal.SIGINT)
    run.communicate(timeout=120)
    wait_for(lambda: jobs(cluster).get_job_status(job) == "STOPPED")


def test_score_gives_the_local_labels(cluster, trained_original, tmp_path):
    model = trained_original.study.output / "models/stance_encoder"
    table = pd.DataFrame({"text": ["", *distinct_posts(SHARD_ROWS + 5)]})
    expected = score(table, model=model)
    from_python = score(table, model=model, ray_address=cluster.address)
    table.reset_index().to_csv(tmp_path / "in.csv", index=False)
    options = ["--task", "stance", "--model", model, "--ray-address", cluster.address]
    command("score", tmp_path / "in.csv", *options, "-o", tmp_path / "out.csv", check=True)
    # `score` takes bf16 where it can, which rounds differently in other batches.
    for found in (from_python, pd.read_csv(tmp_path / "out.csv")):
        np.testing.assert_allclose(found.iloc[:, -3:], expected.iloc[:, -3:], atol=0.05)
        assert (found["stance"] == expected["stance"]).mean() > 0.995


def test_a_workers_error_arrives_as_its_message(cluster):
    with pytest.raises(PipelineError, match="^The device 'mps' is not available"):
        score(["The sea is rising."], device="mps", ray_address=cluster.address)


def test_a_wrong_address_is_refused(tmp_path):
    (tmp_path / "in.csv").write_text("text\nHello\n")
    arguments = ["score", tmp_path / "in.csv", "--task", "stance", "-o", tmp_path / "out.csv"]
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        assert "No Ray cluster answers" in command(*arguments, "--ray-address", address).stderr
        assert "HOST:PORT" in command(*arguments, "--ray-address", f"ray://{address}").stderr


def test_both_nodes_work_and_a_killed_workers_shard_is_redone(cluster, tmp_path):
    def work(shard):
        import ray

        (tmp_path / f"node-{ray.get_runtime_context().get_node_id()}").touch()
        wait_for(lambda: len(list(tmp_path.glob("node-*"))) == 2)
        if shard["number"][0] == 3 and not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return shard * 2

    shards = [pd.DataFrame({"number": [number]}) for number in range(6)]
    results = Runtime(ray_address=cluster.address).map_shards(work, shards, Progress("Work", 6))
    assert list(pd.concat(results)["number"]) == [0, 2, 4, 6, 8, 10]
    assert (tmp_path / "killed").exists()


def test_a_node_that_dies_midway_changes_nothing(cluster, tiny, tmp_path):
    assets = ["tweet_files", "posts", "sentence_embeddings"]
    local, remote = studies(tmp_path, tiny, cluster)
    for bench in (local, remote):
        bench.write(TWEETS, {"text": distinct_posts(MANY)})

    def embedded():
        for file in (remote.study.cache / "texts").glob("*.sqlite"):
            with closing(sqlite3.connect(file)) as cache, suppress(sqlite3.OperationalError):
                return cache.execute("SELECT count(*) FROM results").fetchone()[0]
        return 0

    def kill_node():
        wait_for(embedded)
        (node,) = cluster.worker_nodes
        node.kill_raylet()
        return embedded()

    with ThreadPoolExecutor() as background:
        done_when_killed = background.submit(kill_node)
        remote.run(assets=assets)
    assert 0 < done_when_killed.result() < MANY
    local.run(assets=assets)
    assert_same_table(local, remote, "sentence_embeddings")
