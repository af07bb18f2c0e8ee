"""A study against `transformers serve`. Its model is far too small to be right, but it is real."""

import socket
import subprocess
import sys
from pathlib import Path

import pytest

from climate_pipeline.runtime.hub import fetch_pretrained
from climate_pipeline.study import create_study
from climate_pipeline_tests.studies import TWEETS, Workbench, wait_for

pytestmark = pytest.mark.llm

POSTS = ["It is so hot today.", "It is freezing cold.", "A heat wave again.", "Snow and ice here."]


@pytest.fixture
def served():
    model = str(fetch_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct").folder)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [Path(sys.executable).with_name("transformers"), "serve", model, "--device", "cpu"]
    options = ["--dtype", "float32", "--host", "127.0.0.1", "--port", str(port)]

    def is_listening():
        assert server.poll() is None, "the server did not start"
        with socket.socket() as probe:
            return not probe.connect_ex(("127.0.0.1", port))

    with subprocess.Popen([*command, *options]) as server:
        try:
            wait_for(is_listening, 300)
            yield {"address": f"http://127.0.0.1:{port}/v1", "model": model}
        finally:
            server.kill()


def test_a_real_server_answers_each_post_once(served, tmp_path):
    bench = Workbench(create_study(tmp_path / "study"))
    bench.write(TWEETS, {"text": POSTS, "lang": "en"})
    weather = {"asks": "Is it hot or cold?", "labels": {"hot": "Heat.", "cold": "Cold."}}
    bench.set(questions={"weather": weather}, llm=served | {"parallel": 2})
    built = bench.run(assets=["weather_predictions"])
    answers, predictions = bench.table("weather_llm"), bench.table("weather_predictions")
    assert "4 texts were sent" in built["weather_llm"]["notes"] and all(answers["answer"])
    labels = predictions.set_index("uid")["weather"]
    assert labels.dropna().to_dict() == answers.set_index("uid")["label"].dropna().to_dict()
    (bench.study.output / "weather_llm.parquet").unlink()
    assert "0 texts were sent" in bench.run(assets=["weather_llm"])["weather_llm"]["notes"]
