"""Makes large requests from the test cases, for growth.py."""

import copy
import json
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

CASES = [
    [json.loads(line) for line in path.read_bytes().splitlines()]
    for path in sorted((Path(__file__).parent.parent / "tests/cases").glob("*.jsonl"))
    if path.stem != "packages"
]
TARGETS = ("openai", "anthropic", "gemini", "ollama", "vllm", "llama.cpp")
# To inflate one of these only makes the request invalid.
FIXED = {
    "type",
    "target",
    "role",
    "format",
    "pick",
    "coerce",
    "finish_reason",
    "profile",
    "use",
    "grounding",
    "$ref",
    "$schema",
}
# Members whose text may hold JSON, which is inflated as a value.
TEXTS = {"output", "arguments", "content", "text"}
FILLERS = ("\n", " ", "\x01", '"', "\\", "1", "1 ", "a.", "<b>", "&", "[", "é", "\u0301", "\u200b", "\ufdfa", "北")
ADDED_BYTES = (100_000, 100_000, 600_000, 3_000_000)
Spot = tuple[Any, Any, str]


class Embedded(list[Any]):
    """A text, as what stands before its JSON, the JSON's value, and what stands after it."""


def inflated_request(dice: random.Random) -> tuple[str, Any, str]:
    """The route, the request, and how it was made."""
    case = dice.choice(dice.choice(CASES))
    route, request = _request_from(copy.deepcopy(case.get("request") or {"schema": case["schema"]}), dice)
    request, steps = _opened(request), []
    for _ in range(2):
        spots = list(_spots(request, ""))
        # Each member gets its turn, however few parts it has.
        member = dice.choice(sorted({path.split("/")[1] for _, _, path in spots}) or [""])
        if own := [spot for spot in spots if spot[2].split("/")[1] == member]:
            steps.append(dice.choice(own))
    # A product needs a count, so lists get a turn more.
    lists = [spot for spot in _spots(request, "") if type(spot[0][spot[1]]) is list and spot[0][spot[1]]]
    if lists and steps and dice.random() < 0.4:
        steps[0] = dice.choice(lists)
    recipe = []
    for holder, key, path in sorted(steps, key=lambda spot: -len(spot[2])):
        holder[key], how = _inflated(holder[key], dice.choice(ADDED_BYTES), dice)
        recipe.append(f"{path:.60} {how}")
    if isinstance(request.get("schema"), dict) and dice.random() < 0.15:
        request["schema"] = _used_many_times(request["schema"], dice.choice((30, 3000)))
        recipe.append("the schema used many times")
    return route, _closed(request), f"{case['id']}: {', '.join(recipe)}"


def _request_from(request: dict[str, Any], dice: random.Random) -> tuple[str, dict[str, Any]]:
    schema = request.setdefault("schema", dice.choice(({}, {"type": "object"}, {"items": {"type": "string"}})))
    output: str = request["output"] if isinstance(request.get("output"), str) else '{"a": "Some words", "b": [12]}'
    source = request.get("context") or f"Some words, 12 of them, on 5 March 2031. {output}"
    tools = [{"name": name, "description": "A tool.", "parameters": copy.deepcopy(schema)} for name in ("find", "get")]
    target = dice.choice(TARGETS)
    if "response" not in request:
        request["output"] = output
    if dice.random() < 0.4:
        request |= {"context": source, "grounding": dice.choice(("report", "require"))}
    for name, value in (("target", target), ("coerce", "lenient"), ("warnings", "refuse")):
        request |= {name: value} if dice.random() < 0.25 else {}
    others = {name: member for name, member in request.items() if name not in ("output", "response")}
    asked = {"schema": schema, "target": target, "context": source}
    call = {"id": "a", "function": {"name": "find", "arguments": output}}
    written = f'<tool_call>{{"name": "find", "arguments": {output}}}</tool_call>\n'
    tokens = [{"token": output[at : at + 4], "logprob": -0.1} for at in range(0, len(output), 4)]
    chunk = {
        "object": "chat.completion.chunk",
        "choices": [{"index": 0, "delta": {"content": output, "tool_calls": [call]}}],
    }
    piece = {"start": 0, "end": len(source), "output": output}
    opened = _opened(output, "output")
    value = opened[1] if isinstance(opened, Embedded) else output
    as_calls = others | {"schema": tools, "pick": dice.choice(("all", "first"))}
    kinds: list[tuple[str, dict[str, Any]]] = [
        *[("/validate", request)] * 5,
        ("/validate", as_calls | {"output": written}),
        ("/validate", as_calls | {"response": {"role": "assistant", "tool_calls": [call]}}),
        (
            "/validate",
            others | {"response": {"choices": [{"message": {"content": output}, "logprobs": {"content": tokens}}]}},
        ),
        ("/validate", others | {"response": [chunk]}),
        ("/validate", others | {"context": source, "pieces": [piece, dict(piece)]}),
        ("/compile", {"schema": schema, "profile": dice.choice(("strict", "extended"))}),
        ("/prepare", asked),
        ("/prepare", asked | {"split": dice.choice((100, 8000)), "instructions": "Be brief."}),
        ("/prepare", asked | {"examples": [{"context": source, "value": value}]}),
        ("/validate", others | {"answers": [{"output": output}, {"output": output}, {"output": output.upper()}]}),
        ("/fill", asked | {"split": dice.choice((100, 8000)), "opinions": 2}),
        ("/score", {"schema": schema, "documents": [{"label": value, "value": copy.deepcopy(value), "baseline": {}}]}),
        ("/prepare", asked | {"schema": tools, "use": "tools", "messages": [{"role": "user", "content": "Go."}]}),
    ]
    return dice.choice(kinds)


def _opened(value: Any, name: str = "") -> Any:
    if isinstance(value, dict):
        return {name: _opened(member, name) for name, member in value.items()}
    if isinstance(value, list):
        return [_opened(item) for item in value]
    if isinstance(value, str) and name in TEXTS and (starts := [at for at in map(value.find, "{[") if at >= 0]):
        try:
            inner, end = json.JSONDecoder().raw_decode(value, min(starts))
        except (ValueError, RecursionError):
            return value
        return Embedded([value[: min(starts)], inner, value[end:]])
    return value


def _closed(value: Any) -> Any:
    if isinstance(value, Embedded):
        return f"{value[0]}{json.dumps(value[1], ensure_ascii=False)}{value[2]}"
    if isinstance(value, dict):
        return {name: _closed(member) for name, member in value.items()}
    return [_closed(item) for item in value] if isinstance(value, list) else value


def _spots(holder: Any, path: str) -> Iterator[Spot]:
    for key in holder if isinstance(holder, dict) else range(len(holder)):
        if key not in FIXED and isinstance(holder[key], str | list | dict):
            yield holder, key, f"{path}/{key}"
            if not isinstance(holder[key], str):
                yield from _spots(holder[key], f"{path}/{key}")


def _inflated(part: Any, added: int, dice: random.Random) -> tuple[Any, str]:
    if isinstance(part, str | Embedded):
        text = _closed(part)
        at = dice.randrange(len(text) + 1)
        run = dice.choice((text, text[at : at + dice.choice((1, 4, 40))], dice.choice(FILLERS))) or "a "
        at = 0 if run == text else at
        count = added // len(json.dumps(run)[1:-1])
        is_numbered = len(run) > 4 and dice.random() < 0.3
        runs = "".join(_varied(run, number) for number in range(count)) if is_numbered else run * count
        return text[:at] + runs + text[at:], f"with {count} of {run[:20]!r}"
    if isinstance(part, dict) and part and dice.random() < 0.2:
        first = next(iter(part))
        return {
            name + "n" * added if name == first else name: member for name, member in part.items()
        }, "with a long name"
    if not part:
        return part, "left empty"
    key = dice.choice(list(part) if isinstance(part, dict) else range(len(part)))
    twin = json.dumps(_closed(part[key]))
    count, is_numbered = added // (len(twin) + len(str(key)) + 8), dice.random() < 0.5
    twins = [_numbered(part[key], number) if is_numbered else part[key] for number in range(count)]
    grown = (
        part + twins if isinstance(part, list) else part | {f"{key}{number}": one for number, one in enumerate(twins)}
    )
    return grown, f"with {count} {'numbered' if is_numbered else 'equal'} members"


def _varied(text: str, number: int) -> str:
    """The number goes after the last letter, where it leaves JSON valid."""
    at = max((at + 1 for at, character in enumerate(text) if character.isalpha()), default=len(text))
    return f"{text[:at]}{number}{text[at:]}"


def _numbered(value: Any, number: int) -> Any:
    if isinstance(value, dict):
        return {name: member if name in FIXED else _numbered(member, number) for name, member in value.items()}
    if isinstance(value, list):
        return type(value)(_numbered(item, number) for item in value)
    return _varied(value, number) if isinstance(value, str) and value else value


def _used_many_times(schema: dict[str, Any], count: int) -> dict[str, Any]:
    definitions = {name: schema[name] for name in ("$defs", "definitions") if name in schema}
    return definitions | {
        "properties": {"a": schema} | {f"a{number}": {"$ref": "#/properties/a"} for number in range(count)}
    }
