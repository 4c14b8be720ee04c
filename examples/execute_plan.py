"""Walks a plan's tree, takes an answer for each field, and assembles the document.

Here the answers are scripted. A real executor asks a model, in the way that each field's `mode` says.
"""

import json
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import chain, repeat
from typing import Any

import httpx

Json = Any
FILLPLAN_URL = os.environ.get("FILLPLAN_URL", "http://127.0.0.1:7411")


@dataclass
class Executor:
    fields: list[Json]
    # The value for an entry of `fields`, or None if there is none.
    answer: Callable[[Json], Json]
    # Whether the source has a value, or one more, for this node.
    has: Callable[[Json], bool]
    visited: dict[str, Json] = field(default_factory=dict)

    def value(self, node: Json) -> Json:
        """None stands for null where the node is nullable, and else for no value."""
        may_lack = node["nullable"] or not node["required"]
        if may_lack and node["kind"] != "field" and not self.has(node):
            return None
        return self.build(node)

    def build(self, node: Json) -> Json:
        self.visited[node["pointer"]] = node
        match node["kind"]:
            case "field":
                return self.answer(self.fields[node["field"]])
            case "const":
                return node["value"]
            case "ref":
                return self.build(self.visited[node["target"]])
            case "union":
                options = self.fields[node["selector"]["field"]]["options"]
                return self.build(node["variants"][options.index(self.build(node["selector"]))])
            case "array":
                return self.items(node)
            case _:
                return self.members(node)

    def items(self, node: Json) -> list[Json]:
        items: list[Json] = []
        for slot in chain(node.get("prefix", []), repeat(node["item"])):
            if slot is None or len(items) == node["max_items"]:
                break
            if len(items) >= node["min_items"] and not self.has(slot):
                break
            items.append(self.value({**slot, "required": True}))
        return items

    def members(self, node: Json) -> dict[str, Json]:
        members = {}
        for member in node["properties"]:
            value = self.value(member["node"])
            if value is not None or member["node"]["nullable"]:
                members[member["name"]] = value
        for entry in node.get("entries", []):
            while self.has(entry["key"]):
                name = self.build(entry["key"])
                members[name] = self.value(entry["value"])
        return members


SCHEMA = {
    "type": "object",
    "required": ["task", "due"],
    "properties": {
        "task": {"type": "string"},
        "due": {
            "anyOf": [{"type": "string", "format": "date"}, {"type": "integer", "title": "days"}, {"type": "null"}]
        },
        "hours": {"type": "object", "additionalProperties": {"type": "number"}},
        "steps": {"type": "array", "items": {"$ref": "#"}},
    },
}
# By pointer, in the order asked.
ANSWERS: dict[str, list[Json]] = {
    "/task": ["Move office", "Pack"],
    "/due/~which": ["days"],
    "/due/~as:days": [14],
    "/hours/~key": ["planning"],
    "/hours/~value": [2.5],
}
PRESENCE = {"/due": [True], "/hours": [True], "/hours/~key": [True], "/steps": [True], "/steps/*": [True]}


def next_in(script: dict[str, list[Any]], place: Json) -> Any:
    waiting = script.get(place["pointer"])
    return waiting.pop(0) if waiting else None


def post(route: str, request: Json) -> Json:
    reply = httpx.post(FILLPLAN_URL + route, json=request).json()
    return sys.exit(json.dumps(reply)) if "error" in reply else reply


if __name__ == "__main__":
    plan = post("/compile", {"schema": SCHEMA, "profile": "extended"})
    executor = Executor(plan["fields"], lambda leaf: next_in(ANSWERS, leaf), lambda node: bool(next_in(PRESENCE, node)))
    document = executor.value(plan["tree"])
    print(json.dumps(post("/validate", {"schema": SCHEMA, "output": json.dumps(document), "repair": False})["value"]))
