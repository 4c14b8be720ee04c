"""Times the Python package beside json.loads, json_repair and Pydantic, on the same texts in one run."""

import datetime
import json
import timeit
from collections.abc import Callable
from functools import partial
from typing import Literal

import json_repair
from pydantic import BaseModel

import fillplan

ROUNDS = 15


class Line(BaseModel):
    description: str
    quantity: int
    price: float


class Invoice(BaseModel):
    number: str
    supplier: str
    issued: datetime.date
    status: Literal["paid", "open"]
    lines: list[Line]
    total: float
    note: str | None


def invoice(line_count: int) -> str:
    lines = [Line(description=f"Brass hinge, model {n}", quantity=n + 1, price=4.25 + n) for n in range(line_count)]
    issued = datetime.date(2031, 3, 5)
    made = Invoice(
        number="INV-2031-7", supplier="Harlow Paper", issued=issued, status="open", lines=lines, total=1284.5, note=None
    )
    return json.dumps(made.model_dump(mode="json"))


def compare(ours: Callable[[], object], theirs: Callable[[], object]) -> str:
    """The two take turns, and the quickest round of each counts."""
    assert ours() == theirs()
    rounds = [[timeit.timeit(call, number=200) / 200 * 1e6 for call in (ours, theirs)] for _ in range(ROUNDS)]
    own, other = (min(times) for times in zip(*rounds, strict=True))
    return f"{own:.1f} / {other:.1f}"


if __name__ == "__main__":
    print(
        "| text | loads / json.loads | the same, indented | loads / json_repair.loads | parse / model_validate_json |"
    )
    for text in map(invoice, [2, 12, 40]):
        indented = json.dumps(json.loads(text), indent=2)
        broken = f"```json\n{text[:-1]},}}\n```"
        cells = [
            compare(partial(fillplan.loads, text), partial(json.loads, text)),
            compare(partial(fillplan.loads, indented), partial(json.loads, indented)),
            compare(partial(fillplan.loads, broken), partial(json_repair.loads, broken)),
            compare(partial(fillplan.parse, text, Invoice), partial(Invoice.model_validate_json, text)),
        ]
        print(f"| {len(text) / 1000:.1f} KB |", " | ".join(cells), "|")
