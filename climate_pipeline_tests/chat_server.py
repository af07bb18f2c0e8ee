"""A small server on loopback that speaks OpenAI's chat API, and fails when it is told to."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request | {"headers": self.headers, "path": self.path})
        reply = self.server.reply(request["messages"][-1]["content"])
        if not isinstance(reply, tuple):
            choice = {"index": 0, "message": {"role": "assistant", "content": reply}}
            reply = 200, json.dumps({"choices": [choice]})
        status, body = reply
        self.send_response(status)
        self.send_header("Content-Type", "text/html" if body[0] == "<" else "application/json")
        self.send_header("Retry-After-Ms", "1")
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@contextmanager
def chat_server(reply):
    """`reply` gives a message's answer, or a status and a body. It can be exchanged."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.reply, server.requests = reply, []
        server.address = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
