import hashlib
import subprocess
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from climate_pipeline.errors import PipelineError
from climate_pipeline.runtime.downloads import fetch
from climate_pipeline.runtime.files import files_in
from climate_pipeline.runtime.hub import fetch_pretrained

CHECKSUM = "sha256:" + hashlib.sha256(b"content").hexdigest()


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("CLIMATE_PIPELINE_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("CLIMATE_PIPELINE_MIRROR", raising=False)
    (tmp_path / "a.csv").write_text("content")
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as http:
        threading.Thread(target=http.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{http.server_port}"
        http.shutdown()


def test_a_download_is_cached(server, tmp_path):
    fetch("a.csv", CHECKSUM, f"{server}/a.csv")
    (tmp_path / "a.csv").unlink()
    assert fetch("a.csv", CHECKSUM, f"{server}/a.csv").read_text() == "content"


def test_a_mirror_and_a_git_checksum(server, tmp_path, monkeypatch):
    monkeypatch.setenv("CLIMATE_PIPELINE_MIRROR", f"{server}/")
    blob = subprocess.check_output(["git", "hash-object", tmp_path / "a.csv"], text=True).strip()
    assert fetch("a.csv", f"git-blob:{blob}", f"{server}/missing").read_text() == "content"


@pytest.mark.parametrize(
    ("name", "checksum", "message"),
    [("a.csv", "sha256:0", "wrong checksum"), ("missing.csv", CHECKSUM, "Could not fetch")],
)
def test_a_failure_leaves_no_file(server, tmp_path, name, checksum, message):
    with pytest.raises(PipelineError, match=message):
        fetch(name, checksum, f"{server}/{name}")
    assert not files_in(tmp_path / "cache") and not list(tmp_path.rglob("*.draft"))


def test_pickled_weights_are_refused(tmp_path):
    (tmp_path / "pytorch_model.bin").write_bytes(b"\x80\x04.")
    with pytest.raises(PipelineError, match="no safetensors"):
        fetch_pretrained(str(tmp_path))


def test_changed_weights_are_no_silent_substitute(tmp_path):
    (tmp_path / "model.safetensors").write_text("old")
    name = fetch_pretrained(str(tmp_path)).name
    assert fetch_pretrained(name).folder == tmp_path
    (tmp_path / "model.safetensors").write_text("new")
    with pytest.raises(PipelineError, match="have changed"):
        fetch_pretrained(name)
