"""`climate-pipeline ui`: Dagster's web server and daemon, kept in step with the study's files."""

import os
import signal
import socket
import subprocess
import sys
import webbrowser
from contextlib import suppress

import requests

from climate_pipeline.assets.materialize import shown_version
from climate_pipeline.commands.instance import dagster_home
from climate_pipeline.commands.terminal import say
from climate_pipeline.definitions import study_definitions, study_stages
from climate_pipeline.errors import USER_ERRORS, PipelineError
from climate_pipeline.study import STUDY_VARIABLE, Study

_HOST = "127.0.0.1"
_SECONDS_BETWEEN_LOOKS = 2


def serve(study: Study, port: int, open_browser: bool) -> None:
    study_definitions(study)
    home, url = dagster_home(study), f"http://{_HOST}:{port}"
    _require_free(port)
    command = [sys.executable, "-P", "-m", "dagster", "dev", "-m", "climate_pipeline.definitions"]
    options = [
        "--host",
        _HOST,
        "--port",
        str(port),
        "--log-level",
        "error",
        "--code-server-log-level",
        "error",
    ]
    environment = os.environ | {
        "DAGSTER_HOME": str(home),
        STUDY_VARIABLE: str(study.root),
        "PYTHONWARNINGS": "ignore",
    }
    # A background shell ignores SIGINT. Dagster would inherit that, and could not be stopped.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    log = home / "ui.log"
    with log.open("w") as output:
        server = subprocess.Popen(
            [*command, *options], env=environment, cwd=home, stdout=output, stderr=output
        )
    try:
        _attend(server, study, url, open_browser)
        raise PipelineError(f"The Dagster UI stopped. Its log is in {log}.")
    except KeyboardInterrupt:
        say("Stopping")
    finally:
        server.terminate()
        server.wait()


def _attend(server: subprocess.Popen, study: Study, url: str, open_browser: bool) -> None:
    """Reloads the definitions after each change, so that the UI marks what is out of date."""
    loaded, is_up = _inputs(study), False
    session = requests.Session()
    session.trust_env = False
    while server.poll() is None:
        with suppress(requests.RequestException):
            if not is_up and session.get(f"{url}/server_info", timeout=5).ok:
                is_up = True
                say(f"The Dagster UI is at {url}/asset-groups. Press Ctrl+C to stop it.")
                if open_browser:
                    webbrowser.open(f"{url}/asset-groups")
            if is_up and (inputs := _inputs(study)) != loaded:
                reload = {"query": "mutation { reloadWorkspace { __typename } }"}
                session.post(f"{url}/graphql", json=reload, timeout=120)
                loaded = inputs
        with suppress(subprocess.TimeoutExpired):
            server.wait(_SECONDS_BETWEEN_LOOKS)


def _inputs(study: Study) -> object:
    try:
        settings = study.settings()
        return settings, [shown_version(stage, study, settings) for stage in study_stages(settings)]
    except USER_ERRORS as error:
        return str(error)


def _require_free(port: int) -> None:
    try:
        socket.create_server((_HOST, port)).close()
    except OSError as error:
        raise PipelineError(f"Port {port} is in use. Choose another with --port.") from error
