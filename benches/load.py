"""Measures the release build over HTTP: usual requests on one core, then floods of large ones.

Needs Linux, two cores and wrk. Run from the project's root: python3 benches/load.py
"""

import http.client
import json
import os
import re
import socket
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

BINARY = "target/release/fillplan"
ROUNDS = 5
CONNECTIONS = 32
OVERLOAD_CLIENTS = 200
OVERLOAD_BYTES = 4_000_000
# Puts a new number in place of NUMBER in each request, and reports as JSON.
WRK_SCRIPT = """
local body, number = io.open(os.getenv("BODY")):read("*a"), os.time() * 1000
local at = body:find("NUMBER")
function request()
  number = number + 1
  if body == "" then return wrk.format("GET") end
  return wrk.format("POST", nil, nil, at and body:sub(1, at - 1) .. number .. body:sub(at + 6) or body)
end
function done(summary, latency)
  print(string.format('{"requests": %d, "micros": %d, "refused": %d, "p50": %d, "p99": %d}',
    summary.requests, summary.duration, summary.errors.status, latency:percentile(50), latency:percentile(99)))
end
"""


@dataclass
class Server:
    pid: int
    port: int

    def status(self, route: str, body: bytes | None = None) -> int:
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        connection.request("POST" if body else "GET", route, body)
        response = connection.getresponse()
        response.read()
        connection.close()
        return response.status

    def cpu_micros(self) -> float:
        user, system = Path(f"/proc/{self.pid}/stat").read_text().split()[13:15]
        return (int(user) + int(system)) * 1e6 / os.sysconf("SC_CLK_TCK")

    def peak_mib(self) -> float:
        return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{self.pid}/status").read_text())[0]) / 1024


@contextmanager
def serving(cores: str) -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = ["taskset", "-c", cores, BINARY, "serve", "--listen", f"127.0.0.1:{port}"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            time.sleep(0.5)
            yield Server(process.pid, port)
        finally:
            process.kill()


def measure(server: Server, name: str, request: object) -> tuple[float, float, float, float]:
    """CPU microseconds a request, requests a second, and p50 and p99 in microseconds."""
    with tempfile.TemporaryDirectory() as folder:
        body, script = Path(folder, "body"), Path(folder, "script.lua")
        body.write_text(json.dumps(request, separators=(",", ":")) if request else "")
        script.write_text(WRK_SCRIPT)
        url = f"http://127.0.0.1:{server.port}{name.split()[0]}"
        connections = 1 if name.endswith("alone") else CONNECTIONS
        command = ["taskset", "-c", "1", "wrk", "-t1", f"-c{connections}", "-d2s", "-s", str(script), url]
        before = server.cpu_micros()
        report = json.loads(subprocess.check_output(command, env={**os.environ, "BODY": str(body)}).splitlines()[-1])
    if report["refused"]:
        raise SystemExit(f"{name} refused {report['refused']} requests")
    count = report["requests"]
    return (server.cpu_micros() - before) / count, count / report["micros"] * 1e6, report["p50"], report["p99"]


def document_with(value: dict[str, Any]) -> str:
    """2 KB of prose, and in its middle a line for each member of the value, or for each row of a list."""
    lines = []
    for name, member in value.items():
        for row in member if isinstance(member, list) else [member]:
            cells = row.values() if isinstance(row, dict) else [row]
            lines.append(f"{name}: " + " | ".join(map(str, cells)))
    facts = "\n".join(lines)
    prose = " ".join(Path("LICENSE-APACHE").read_text().split())[: 2048 - len(facts)]
    return f"{prose[: len(prose) // 2]}\n{facts}\n{prose[len(prose) // 2 :]}"


def usual_requests() -> None:
    invoice = json.loads(Path("tests/cases/invoice.json").read_text())
    schema, value = invoice["schema"], {**invoice["value"], "summary": "NUMBER " + invoice["value"]["summary"]}
    source = {"schema": schema, "context": document_with(invoice["value"])}
    loads: dict[str, object] = {
        "/healthz": None,
        "/validate fenced": {"schema": schema, "output": f"Here it is:\n```json\n{json.dumps(value)}\n```"},
        "/validate repaired": {"schema": schema, "output": repr(value)},
        "/compile known": {"schema": schema},
        "/compile new": {"schema": {**schema, "title": "NUMBER"}},
        "/prepare schema": {**source, "target": "openai"},
        "/prepare grammar": {**source, "target": "llama.cpp"},
        "/validate grounded": {**source, "output": json.dumps(value)},
    }
    loads |= {"/healthz alone": None, "/validate alone": loads["/validate fenced"]}
    with serving("0") as server:
        rounds = [[measure(server, name, request) for name, request in loads.items()] for _ in range(ROUNDS)]
        print(f"{'':20}{'CPU µs':>10}{'a second':>10}{'p50 µs':>10}{'p99 µs':>10}")
        for name, samples in zip(loads, zip(*rounds, strict=True), strict=True):
            cpu, *others = sorted(samples)[ROUNDS // 2]
            print(f"{name:20}{cpu:10.1f}" + "".join(f"{figure:10.0f}" for figure in others))
        print(f"peak memory {server.peak_mib():.0f} MiB")


def floods() -> dict[str, tuple[str, Callable[[int], bytes]]]:
    """The requests that take the most memory. Each client's schema is its own, so that none is cached."""
    row = "{'id': 1, 'note': 'a row of text'}, "
    rows = json.dumps({"output": f"[{row * (OVERLOAD_BYTES // len(row))}]", "schema": {"type": "array"}}).encode()
    values = json.dumps({"output": json.dumps([{"a": [n % 9]} for n in range(330_000)]), "coerce": "lenient"}).encode()
    wide = {"title": "NUMBER", "type": "object", "properties": {f"p{n}": {"type": "string"} for n in range(99_000)}}

    cells = "".join(f"<tr><td>lot&nbsp;{n}</td><td>{n % 12}</td><td>{n}.25</td></tr>\n" for n in range(128_000))
    lot = {"properties": {"lot": {"type": "string"}, "price": {"type": "number"}}}
    page = json.dumps({"schema": lot, "context": cells, "output": '{"lot": "lot 77", "price": 0.5}'}).encode()

    def with_wide(**members: str) -> Callable[[int], bytes]:
        body = json.dumps({"schema": wide, **members}).encode()
        return lambda number: body.replace(b"NUMBER", b"%d" % number)

    return {
        "4 MB of rows": ("/validate", lambda _: rows),
        "990,000 values": ("/validate", lambda _: values),
        f"{len(page) / 1e6:.1f} MB of HTML to ground in": ("/validate", lambda _: page),
        "99,000 fields to compile": ("/compile", with_wide()),
        "99,000 fields to validate with": ("/validate", with_wide(output="{}")),
        "99,000 fields to prepare": ("/prepare", with_wide(target="gemini")),
    }


def overload(name: str, route: str, request: Callable[[int], bytes]) -> None:
    with serving("0,1") as server, ThreadPoolExecutor(OVERLOAD_CLIENTS) as pool:
        clients = [pool.submit(server.status, route, body) for body in list(map(request, range(OVERLOAD_CLIENTS)))]
        probes: Counter[int] = Counter()
        slowest = 0.0
        while not all(client.done() for client in clients):
            started = time.perf_counter()
            probes[server.status("/healthz")] += 1
            slowest = max(slowest, time.perf_counter() - started)
            time.sleep(0.01)
        print(f"{name}: statuses {dict(Counter(client.result() for client in clients))}", end="; ")
        print(f"/healthz {dict(probes)}, slowest {slowest * 1000:.0f} ms; peak memory {server.peak_mib():.0f} MiB")


if __name__ == "__main__":
    usual_requests()
    for flood, (path, make) in floods().items():
        overload(flood, path, make)
