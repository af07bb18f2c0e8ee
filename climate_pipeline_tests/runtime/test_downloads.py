import hashlib
import subprocess
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import huggingface_hub
import pytest

from climate_pipeline.errors import PipelineError
from climate_pipeline.runtime.downloads import fetch
from climate_pipeline.runtime.files import file_digest, files_in, value_digest
from climate_pipeline.runtime.hub import fetch_pretrained, local_model_files

CHECKSUM = "sha256:" + hashlib.sha256(b"content").hexdigest()


class FilesAndHub(SimpleHTTPRequestHandler):
    """Serves files, and refuses each model with the status and the error code in its name."""

    def do_GET(self):
        if not self.path.startswith("/api/models/"):
            return super().do_GET()
        status, code = self.path.split("/")[3:5]
        self.send_response(int(status))
        self.send_header("X-Error-Code", code)
        return self.end_headers()


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("CLIMATE_PIPELINE_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("CLIMATE_PIPELINE_MIRROR", raising=False)
    (tmp_path / "a.csv").write_text("content")
    with HTTPServer(("127.0.0.1", 0), partial(FilesAndHub, directory=tmp_path)) as http:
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


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("401/GatedRepo", "It is gated"),
        ("401/RepoNotFound", "Check its spelling"),
        ("404/RevisionNotFound@v9", "no such revision"),
        ("/no/such/folder", "neither a folder"),
    ],
)
def test_a_model_that_cannot_be_had_is_explained(server, tmp_path, monkeypatch, name, message):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", False)
    download = partial(
        huggingface_hub.snapshot_download, endpoint=server, cache_dir=tmp_path, token=False
    )
    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    with pytest.raises(PipelineError, match=message):
        fetch_pretrained(name)


@pytest.mark.parametrize("changed", ["model.safetensors", "tokenizer.json"])
def test_a_changed_folder_is_another_model_and_no_silent_substitute(tmp_path, changed):
    for file in ("model.safetensors", "tokenizer.json", "README.md"):
        (tmp_path / file).write_text("old")
    name = fetch_pretrained(str(tmp_path)).name
    (tmp_path / "README.md").write_text("new")
    assert fetch_pretrained(name).folder == tmp_path
    (tmp_path / changed).write_text("new")
    assert fetch_pretrained(str(tmp_path)).name != name
    with pytest.raises(PipelineError, match="have changed"):
        fetch_pretrained(name)
    settings = {"tokens": {"models": [str(tmp_path), ""], "asks": "why " * 999, "size": 3}}
    assert tmp_path / changed in local_model_files(settings)


def test_a_folder_is_still_found_by_the_name_in_a_model_of_format_1(tmp_path):
    for file in ("model.safetensors", "config.json"):
        (tmp_path / file).write_text(file)
    revision = value_digest([file_digest(tmp_path / "model.safetensors")])
    assert fetch_pretrained(f"{tmp_path}@{revision}").folder == tmp_path
