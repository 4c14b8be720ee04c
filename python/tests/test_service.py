"""The package gives the service's result on every case. FILLPLAN_BINARY names the binary to compare with."""

import dataclasses
import http.client
import json
import os
import re
import subprocess
from pathlib import Path

import pytest

import fillplan

ROOT = Path(__file__).parents[2]
CASES = Path(os.environ.get("FILLPLAN_CASES", ROOT / "tests/cases"))


@pytest.fixture(scope="module")
def post():
    binary = os.environ.get("FILLPLAN_BINARY", ROOT / "target/debug/fillplan")
    with subprocess.Popen([binary, "serve", "--listen", "127.0.0.1:0"], stderr=subprocess.PIPE, text=True) as server:
        connection = http.client.HTTPConnection(re.search(r"127\.0\.0\.1:\d+", server.stderr.readline())[0])

        def post(route, request):
            connection.request("POST", route, json.dumps(request, separators=(",", ":")))
            return json.load(connection.getresponse())

        yield post
        server.kill()


def outcome(call, *arguments, **members):
    try:
        reply = call(*arguments, **members)
    except fillplan.Error as error:
        names = ["type", "status", "detail", "raw_text", "retry_prompt", "guess", "partial", "so_far"]
        return {"error": {name: getattr(error, name) for name in names if getattr(error, name) is not None}}
    return reply if isinstance(reply, dict) else dataclasses.asdict(reply)


def present(reply):
    """As text, so that the order of keys and the types of numbers count."""
    return {name: repr(member) for name, member in reply.items() if member is not None}


@pytest.mark.parametrize(
    "path", sorted({*CASES.glob("*.jsonl")} - {CASES / "packages.jsonl"}), ids=lambda path: path.stem
)
def test_every_case(post, path):
    cases = [json.loads(line) for line in path.read_bytes().splitlines()]
    assert cases
    for case in cases:
        members = dict(case.get("request") or {"schema": case["schema"]})
        if members.keys() & {"output", "response", "pieces"}:
            # To the package, None is no schema.
            if members.get("schema", True) is None:
                del members["schema"]
            expected = post("/validate", members)
            reply = members.pop("output") if "output" in members else members.pop("response", None)
            assert present(outcome(fillplan.validate, reply, **members)) == present(expected), case["id"]
            continue
        for route, more in [("compile", {}), ("compile", {"profile": "extended"}), ("prepare", {"target": "openai"})]:
            expected = post(f"/{route}", members | more)
            assert present(outcome(getattr(fillplan, route), **members | more)) == present(expected), case["id"]
