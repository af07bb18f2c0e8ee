"""Serves a study's report, and nothing else, to browsers on this machine."""

from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

HOST = "127.0.0.1"
_PATH = "/report.html"


@contextmanager
def serving(report: Path) -> Iterator[str]:
    """Gives the report's address. A page on http:// may not link to a file:// one."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            # Another host's name means that some website has pointed its name at this machine.
            if self.headers["Host"] != address or self.path != _PATH:
                self.send_error(HTTPStatus.NOT_FOUND)
            elif not report.is_file():
                self.send_error(HTTPStatus.NOT_FOUND, "There is no report yet: materialize it")
            else:
                self.send_response(HTTPStatus.OK)
                self.send_header("Content-Type", "text/html; charset=utf-8")
                self.send_header("Cache-Control", "no-store")
                self.end_headers()
                self.wfile.write(report.read_bytes())

        def log_message(self, format: str, *arguments: object) -> None:
            """Keeps requests out of the terminal."""

    with ThreadingHTTPServer((HOST, 0), Handler) as server:
        address = f"{HOST}:{server.server_port}"
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://{address}{_PATH}"
        finally:
            server.shutdown()
