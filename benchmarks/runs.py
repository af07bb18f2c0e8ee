"""A whole study, by `run` and as the UI launches it, beside the sum of its stages' baselines."""

import socket
import subprocess
import tempfile
import time
from pathlib import Path

import baselines
import pandas as pd
from dagster import DagsterRunStatus
from dagster_graphql import DagsterGraphQLClient
from real_posts import distinct_tweets
from timing import COMMAND, command_seconds, show, stage_seconds

from climate_pipeline.study import Study, create_study

_UNDER_WAY = ("QUEUED", "NOT_STARTED", "STARTING", "STARTED")


def _by_command(study: Study) -> float:
    return command_seconds("run", study.root)


def _by_ui(study: Study) -> float:
    """From the click to the end of the run."""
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


def _baseline(study: Study, posts: int) -> float:
    snippets = pd.read_parquet(study.output / "snippet_sentiment.parquet")["snippet"].unique()
    each = baselines.labelling("stance") + baselines.sentence_embeddings() + baselines.entities()
    each += baselines.tokens() + baselines.emotions()
    sentiment = len(snippets) * baselines.sentiment(list(snippets))
    return baselines.labelling_start() + posts * each + sentiment


def main() -> None:
    for posts in (500, 10_000):
        theirs = None
        for name, launch in (("`run`", _by_command), ("the UI", _by_ui)):
            with tempfile.TemporaryDirectory() as folder:
                study = create_study(Path(folder))
                distinct_tweets()[["text"]][:posts].to_csv(study.raw / "tweets/t.csv", index=False)
                taken, theirs = launch(study), theirs or _baseline(study, posts)
                stages = list(stage_seconds(study).items())
                slowest = ", ".join(f"{stage} {seconds} s" for stage, seconds in stages[:4])
                show(f"A study of tweets, by {name}", posts, theirs, taken, slowest)
