"""A blind search for work that the budget does not count.

Each try takes a test case, makes a request to one of the routes from it, and inflates two of its parts at once.
The server's CPU time and memory are then held against the steps that it charged. A finding is saved in target/growth/.

Needs Linux. Usage: growth.py [--binary PATH] [--seed N] [--tries N]
"""

import argparse
import http.client
import json
import random
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from inflation import inflated_request

FINDINGS = Path("target/growth")
# What any request may take.
MOST_SECONDS, MOST_MIB = 2.0, 512
# What the steps, and the bytes of the request and the reply, explain. A step is meant to take 10 ns.
BASE_SECONDS, SECONDS_A_STEP, SECONDS_A_BYTE = 0.05, 40e-9, 40e-9
BASE_MIB, BYTES_A_STEP, BYTES_A_BYTE = 48, 12, 24


@dataclass
class Cost:
    status: int
    seconds: float
    mib: float
    steps: int
    reply_bytes: int

    def excess(self, body_bytes: int) -> float:
        """Above 1, it is a finding."""
        moved = body_bytes + self.reply_bytes
        seconds = min(MOST_SECONDS, BASE_SECONDS + SECONDS_A_STEP * self.steps + SECONDS_A_BYTE * moved)
        mib = min(MOST_MIB, BASE_MIB + (BYTES_A_STEP * self.steps + BYTES_A_BYTE * moved) / 2**20)
        return max(self.seconds / seconds, self.mib / mib) if 200 <= self.status < 500 else float("inf")


@contextmanager
def serving(binary: str) -> Iterator[tuple[Path, http.client.HTTPConnection]]:
    """A fresh process, so that its peak and its counters are those of one request."""
    with subprocess.Popen([binary, "serve", "--listen", "127.0.0.1:0"], stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            address = re.findall(r"127\.0\.0\.1:\d+", server.stderr.readline())[0]
            yield Path(f"/proc/{server.pid}"), http.client.HTTPConnection(address, timeout=10 * MOST_SECONDS)
        finally:
            server.kill()


def cpu_seconds(process: Path) -> float:
    return sum(int(thread.read_text().split()[0]) for thread in process.glob("task/*/schedstat")) / 1e9


def cost_of(binary: str, route: str, body: bytes) -> Cost:
    with serving(binary) as (process, connection):
        at_start = cpu_seconds(process)
        try:
            connection.request("POST", route, body)
            reply = connection.getresponse()
            reply_bytes = len(reply.read())
            connection.request("GET", "/metrics")
            steps = re.findall(r"^fillplan_work_steps\w* (\d+)", connection.getresponse().read().decode(), re.MULTILINE)
        except (OSError, http.client.HTTPException):
            return Cost(0, 0, 0, 0, 0)
        kib = re.findall(r"VmHWM:\s*(\d+)", (process / "status").read_text())[0]
        return Cost(reply.status, cpu_seconds(process) - at_start, int(kib) / 1024, int(steps[0]), reply_bytes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", default="target/release/fillplan")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--tries", type=int, default=2000)
    arguments = parser.parse_args()
    findings, slowest, largest = 0, 0.0, 0.0
    for number in range(arguments.tries):
        name = f"{arguments.seed}-{number}"
        route, request, recipe = inflated_request(random.Random(name))
        body = json.dumps(request, ensure_ascii=False).encode(errors="replace")
        if len(body) > 8 << 20:
            continue
        cost = cost_of(arguments.binary, route, body)
        # A busy machine can make one run slow.
        if cost.excess(len(body)) > 1 and (cost := cost_of(arguments.binary, route, body)).excess(len(body)) > 1:
            findings += 1
            FINDINGS.mkdir(parents=True, exist_ok=True)
            (FINDINGS / f"{name}.json").write_bytes(body)
            figures = f"{cost.seconds:.2f} s, {cost.mib:.0f} MiB, {cost.steps:,} steps, {len(body):,} bytes"
            print(f"{name} {route} {cost.status or 'no reply'}: {figures}; {recipe}", flush=True)
        slowest, largest = max(slowest, cost.seconds), max(largest, cost.mib)
    print(f"{findings} findings in {arguments.tries} tries; at most {slowest:.2f} s and {largest:.0f} MiB")
    sys.exit(findings > 0)


if __name__ == "__main__":
    main()
