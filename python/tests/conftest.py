import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest


def server_sent(event):
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        reply = self.server.replies.pop(0)
        is_stream = isinstance(reply, list)
        body = ("".join(map(server_sent, reply)) if is_stream else json.dumps(reply)).encode()
        self.send_response(400 if "error" in reply else 200)
        self.send_header("Content-Type", "text/event-stream" if is_stream else "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def provider(monkeypatch):
    """A server on loopback that gives its `replies` in turn, and keeps the `requests`. A list is a stream."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("LITELLM_LOCAL_MODEL_COST_MAP", "True")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.replies, server.url = [], [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
