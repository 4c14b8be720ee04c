"""A stand-in for a model server: mock_model.py [PORT]. It invents a total, and corrects it once told where."""

import json
import re
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer

ENVELOPE = {"id": "1", "created": 0, "model": "mock"}
CHUNK_CHARS = 50


class MockModel(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.reply({"object": "list", "data": [{"id": "mock", "object": "model", "created": 0, "owned_by": "none"}]})

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        # With images, a turn is a list of parts.
        asked = str(request["messages"][-1]["content"])
        total = 1284.5 if "/total" in asked else 1300
        invoice = {"supplier": "Harlow Paper", "issued": "2031-03-05", "total": total, "status": "open"}
        # On the PDFs it reads the total, but still names the supplier that it knows.
        if printed := re.search(r"Invoice \d+.*Total due: EUR ([\d,.]+)", asked, re.DOTALL):
            invoice["total"] = float(printed[1].replace(",", ""))
        constraint = json.dumps(request.get("response_format") or request.get("grammar"))
        invoice = {name: value for name, value in invoice.items() if name in constraint} or invoice
        text = f"Here is the invoice:\n```python\n{invoice}\n```"
        if request.get("stream"):
            self.stream(text)
        else:
            choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
            self.reply({**ENVELOPE, "object": "chat.completion", "choices": [choice]})

    def stream(self, text: str) -> None:
        parts = [text[at : at + CHUNK_CHARS] for at in range(0, len(text), CHUNK_CHARS)]
        choices = [{"index": 0, "delta": {"content": part}} for part in parts]
        choices.append({"index": 0, "delta": {}, "finish_reason": "stop"})
        chunks = [json.dumps({**ENVELOPE, "object": "chat.completion.chunk", "choices": [one]}) for one in choices]
        self.send("text/event-stream", "".join(f"data: {data}\n\n" for data in [*chunks, "[DONE]"]))

    def reply(self, body: object) -> None:
        self.send("application/json", json.dumps(body))

    def send(self, media_type: str, body: str) -> None:
        self.send_response(200)
        self.send_header("Content-Type", media_type)
        self.end_headers()
        self.wfile.write(body.encode())


if __name__ == "__main__":
    server = HTTPServer(("127.0.0.1", int(sys.argv[1]) if sys.argv[1:] else 8000), MockModel)
    print(f"listening on 127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()
