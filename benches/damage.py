"""Compares fillplan with json_repair on generated documents, each damaged in one place, so that the right value is known."""

import json
import random
import re
from collections import Counter
from collections.abc import Callable
from typing import Any

import json_repair

import fillplan

DOCUMENTS = 2000
KEYS = ["name", "title", "note", "items", "tags", "total", "owner", "status", "url", "size", "paid", "parts"]
TEXTS = [
    "Harlow Paper",
    "open",
    "12 Mill Lane, Leeds",
    "see [1]: draft",
    "https://example.org/a",
    "it's done",
    "2031-03-05",
    "北京",
]
STRING = r'"[^"]*"'


def document(dice: random.Random, depth: int = 0) -> Any:
    kind = dice.random() if depth else 0
    if kind < 0.2 and depth < 3:
        return {key: document(dice, depth + 1) for key in dice.sample(KEYS, dice.randint(2, 5))}
    if kind < 0.35 and depth < 3:
        return [document(dice, depth + 1) for _ in range(dice.randint(1, 4))]
    return dice.choice([*TEXTS, dice.randint(0, 5000), dice.randint(1, 9999) / 100, True, None])


def at_one(dice: random.Random, text: str, marks: str, change: Callable[[str], str]) -> str:
    """Changes one of these marks of the structure. Those inside strings are left alone."""
    outside = re.sub(STRING, lambda string: f'"{"_" * (len(string[0]) - 2)}"', text)
    at = dice.choice([at for at, mark in enumerate(outside) if mark in marks])
    return text[:at] + change(text[at]) + text[at + 1 :]


def damaged(dice: random.Random, value: dict[str, Any]) -> list[tuple[str, str, Any]]:
    """The kind of damage, the text, and the right value."""
    text = json.dumps(value, indent=dice.choice([None, 2]), ensure_ascii=False)
    quoting = {**value, "note": f'Join "{dice.choice(["#garden", "the club", "a, b", "//this"])}" today'}
    slips = [repr(value), at_one(dice, text, "]}", lambda mark: "," + mark), f"Here it is:\n```json\n{text}\n```"]
    return [
        ("a slip: Python's syntax, a trailing comma, a fence", dice.choice(slips), value),
        ("quotes inside a string", json.dumps(quoting, ensure_ascii=False).replace('\\"', '"'), quoting),
        ("a quote, bracket or colon lost", at_one(dice, text, '"[]{}:', lambda _: ""), value),
        ("a quote, bracket or colon doubled", at_one(dice, text, '"[]{}:', lambda mark: 2 * mark), value),
        ("a draft in reasoning", f"<think>Perhaps {json.dumps(document(dice))}</think>\n{text}", value),
        ("cut off", text[: dice.randrange(len(text) // 2, len(text) - 8)], value),
    ]


def ours(text: str, stop: str, right: Any) -> str:
    try:
        result = fillplan.validate(text, finish_reason=stop)
    except fillplan.Error:
        return "refused"
    return "right" if result.value == right else "wrong"


def theirs(text: str, right: Any) -> str:
    value = json_repair.loads(text)
    return "right" if value == right else "refused" if value == "" else "wrong"


if __name__ == "__main__":
    dice = random.Random(7411)
    counts: dict[str, Counter[str]] = {}
    for _ in range(DOCUMENTS):
        for kind, text, right in damaged(dice, document(dice)):
            stop = "length" if kind == "cut off" else "stop"
            counts.setdefault(kind, Counter()).update([ours(text, stop, right), "their " + theirs(text, right)])
    columns = ["right", "refused", "wrong", "their right", "their refused", "their wrong"]
    print("| % | fillplan: right | refused | wrong | json_repair: right | refused | wrong |")
    for kind, count in counts.items():
        print(f"| {kind} |", " | ".join(f"{100 * count[column] / DOCUMENTS:.1f}" for column in columns), "|")
