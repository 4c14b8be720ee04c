"""A stand-in for a model server: mock_model.py [PORT]. It invents a total, and corrects it once told where."""

import json
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer


class MockModel(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.reply({"object": "list", "data": [{"id": "mock", "object": "model", "created": 0, "owned_by": "none"}]})

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        total = 1284.5 if "/total" in request["messages"][-1]["content"] else 1300
        invoice = {"supplier": "Harlow Paper", "issued": "2031-03-05", "total": total, "status": "open"}
        message = {"role": "assistant", "content": f"Here is the invoice:\n```python\n{invoice}\n```"}
        choice = {"index": 0, "message": message, "finish_reason": "stop"}
        self.reply({"id": "1", "object": "chat.completion", "created": 0, "model": "mock", "choices": [choice]})

    def reply(self, body: object) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


if __name__ == "__main__":
    server = HTTPServer(("127.0.0.1", int(sys.argv[1]) if sys.argv[1:] else 8000), MockModel)
    print(f"listening on 127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()
