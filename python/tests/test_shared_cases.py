"""The cases that the Node.js package runs too, so that the two cannot drift apart."""

import json
from pathlib import Path

import pytest

import fillplan

CASES = [
    json.loads(line) for line in (Path(__file__).parents[2] / "tests/cases/packages.jsonl").read_bytes().splitlines()
]


def value_of(case, calls):
    given, schema, members = case["given"], case["schema"], case["members"]
    if case["call"] == "parse":
        return fillplan.loads(given, **members) if schema is None else fillplan.parse(given, schema, **members)
    if case["call"] == "score":
        return fillplan.score(given, schema)["totals"]["accuracy"]
    if case["call"] == "fill":
        return fillplan.fill(lambda **body: calls.append(body) or given[len(calls) - 1], schema, **members).value
    stream = fillplan.Stream(schema, **members)
    for chunk in given:
        stream.feed(chunk)
    return stream.finish()


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_case(case):
    calls, expected = [], dict(case["expect"])
    try:
        outcome = {"value": value_of(case, calls)}
    except (fillplan.Error, TypeError) as error:
        assert expected.pop("message", "") in str(error)
        outcome = {"error": getattr(error, "type", "TypeError"), "guess": getattr(error, "guess", None)}
    outcome["calls"] = len(calls)
    assert {name: outcome.get(name) for name in expected} == expected, outcome
