"""A whole study, by `run` and as the UI launches it, beside the sum of its stages' baselines."""

import socket
import subprocess
import tempfile
import time
from pathlib import Path

import baselines
from dagster import DagsterRunStatus
from dagster_graphql import DagsterGraphQLClient
from real_posts import distinct_tweets
from timing import COMMAND, command_seconds, show, sizes, stage_seconds

from climate_pipeline.study import Study, create_study

_UNDER_WAY = ("QUEUED", "NOT_STARTED", "STARTING", "STARTED")


def _by_command(study: Study) -> float:
    return command_seconds("run", study.root)


def _by_ui(study: Study) -> float:
    """From the click to the end of the run, always by the clock on the wall."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [*COMMAND, "ui", study.root, "--no-browser", "--port", str(port)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            next(line for line in server.stderr if "The Dagster UI is at" in line)
            client, started = DagsterGraphQLClient("127.0.0.1", port), time.perf_counter()
            run = client.submit_job_execution("everything")
            while (status := client.get_run_status(run)).value in _UNDER_WAY:
                time.sleep(1)
            assert status == DagsterRunStatus.SUCCESS, status
            return time.perf_counter() - started
        finally:
            server.terminate()


def _baseline(posts: int) -> float:
    """A pipeline each for topic, stance, claim and sentiment, and each feature's library."""
    each = 4 * baselines.labelling("tweets") + baselines.sentence_embeddings()
    each += baselines.entities() + baselines.tokens() + baselines.emotions()
    return baselines.labelling_start() + posts * each


def main() -> None:
    for posts in sizes(500, 10_000):
        theirs = _baseline(posts)
        for name, launch in (("`run`", _by_command), ("the UI", _by_ui)):
            with tempfile.TemporaryDirectory() as folder:
                study = create_study(Path(folder))
                distinct_tweets()[["text"]][:posts].to_csv(study.raw / "tweets/t.csv", index=False)
                taken = launch(study)
                stages = list(stage_seconds(study).items())
                slowest = ", ".join(f"{stage} {seconds} s" for stage, seconds in stages[:4])
                show(f"A study of tweets, by {name}", posts, theirs, taken, slowest)
