"""`climate-pipeline ui`: Dagster's web server and daemon, kept in step with the study's files."""

import os
import signal
import socket
import subprocess
import sys
import webbrowser
from contextlib import suppress
from pathlib import Path

import requests

from climate_pipeline.assets.notice import NOTICE
from climate_pipeline.commands.instance import dagster_home, open_instance
from climate_pipeline.commands.report_server import HOST, serving
from climate_pipeline.commands.terminal import say
from climate_pipeline.definitions import (
    NO_POSTS,
    REPORT_VARIABLE,
    Snapshot,
    study_graph,
    take_snapshot,
)
from climate_pipeline.errors import PipelineError
from climate_pipeline.study import STUDY_VARIABLE, Study

_SECONDS_BETWEEN_LOOKS = 2


def serve(study: Study, port: int, open_browser: bool) -> None:
    if not (study.root / "study.toml").is_file():
        study.settings()  # Says how to create a study.
    _require_free(port)
    with open_instance(study):
        log = study.dagster_home / "ui.log"
    # A background shell ignores SIGINT. Dagster would inherit that, and could not be stopped.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    with dagster_home(study) as home, serving(study.output / "report.html") as report_url:
        loaded = take_snapshot(study)
        server = _start_dagster(study, home, port, report_url, log)
        try:
            url = f"http://{HOST}:{port}"
            _attend(server, study, loaded, url, open_browser)
            raise PipelineError(f"The Dagster UI stopped. Its log is in {log}.")
        except KeyboardInterrupt:
            say("Stopping")
        finally:
            server.terminate()
            server.wait()


def first_screen(study: Study, snapshot: Snapshot) -> str:
    """The graph with its groups expanded, and any mistake's message open beside it."""
    graph = study_graph(study, snapshot.settings)
    groups = sorted({f"global@global:{graph.shown_group(name)}" for name in graph.assets})
    return f"/asset-groups/{NOTICE if snapshot.problem else ''}?expanded={','.join(groups)}"


def _start_dagster(
    study: Study, home: Path, port: int, report_url: str, log: Path
) -> subprocess.Popen:
    command = [sys.executable, "-P", "-m", "dagster", "dev", "-m", "climate_pipeline.definitions"]
    command += ["--host", HOST, "--port", str(port)]
    command += ["--log-level", "error", "--code-server-log-level", "error"]
    environment = os.environ | {
        "DAGSTER_HOME": str(home),
        STUDY_VARIABLE: str(study.root),
        REPORT_VARIABLE: report_url,
        "PYTHONWARNINGS": "ignore",
    }
    with log.open("w") as output:
        return subprocess.Popen(
            command, env=environment, cwd=study.dagster_home, stdout=output, stderr=output
        )


def _attend(
    server: subprocess.Popen, study: Study, loaded: Snapshot, url: str, open_browser: bool
) -> None:
    """Reloads the definitions after each change, so that the UI marks what is out of date."""
    session, is_up = requests.Session(), False
    session.trust_env = False
    while server.poll() is None:
        with suppress(requests.RequestException):
            if not is_up and session.get(f"{url}/server_info", timeout=5).ok:
                is_up = True
                say(f"The Dagster UI is at {url}/asset-groups. Press Ctrl+C to stop it.")
                _tell(loaded)
                if open_browser:
                    webbrowser.open(url + first_screen(study, loaded))
            if is_up and (snapshot := take_snapshot(study)) != loaded:
                reload = {"query": "mutation { reloadWorkspace { __typename } }"}
                session.post(f"{url}/graphql", json=reload, timeout=120)
                if (snapshot.problem, snapshot.is_empty) != (loaded.problem, loaded.is_empty):
                    _tell(snapshot, otherwise="The mistake is mended." if loaded.problem else "")
                loaded = snapshot
        with suppress(subprocess.TimeoutExpired):
            server.wait(_SECONDS_BETWEEN_LOOKS)


def _tell(snapshot: Snapshot, otherwise: str = "") -> None:
    if snapshot.problem:
        say(f"Error: {snapshot.problem}", "red")
    elif message := NO_POSTS if snapshot.is_empty else otherwise:
        say(message)


def _require_free(port: int) -> None:
    try:
        socket.create_server((HOST, port)).close()
    except OSError as error:
        raise PipelineError(f"Port {port} is in use. Choose another with --port.") from error
