"""Peak memory and time of a run, at two sizes: `fill_many` with a journal, and `fillplan fill --lines`.

Needs Linux and the package. Run from the project's root, after a release build: python3 benches/runs.py
"""

import json
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import fillplan

BINARY = "target/release/fillplan"
SIZES = [2000, 20_000]
SCHEMA = {
    "properties": {"supplier": {"type": "string"}, "total": {"type": "number"}},
    "required": ["supplier", "total"],
}
ANSWER = json.dumps({"supplier": "Harlow Paper", "total": 1284.5})
REPLY = {"choices": [{"message": {"role": "assistant", "content": ANSWER}, "finish_reason": "stop"}]}


def documents(count: int) -> Iterator[tuple[str, str]]:
    terms = "Payment is due within thirty days of the date of this invoice. " * 32
    for number in range(count):
        yield f"d{number}", f"Invoice {number} from Harlow Paper. Total due: EUR 1,284.50\n{terms}"


def fill_many(count: int, journal: str) -> None:
    def create(**_: object) -> dict[str, Any]:
        return REPLY

    run = fillplan.fill_many(create, SCHEMA, documents(count), model="m", journal=journal)
    assert sum(not isinstance(result, fillplan.Error) for _, result in run) == count


def measured(command: list[str | Path]) -> str:
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    # The peak that `wait4` reports starts at that of this process.
    peak_kib = 0
    while process.poll() is None:
        for kib in re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text()):
            peak_kib = int(kib)
        time.sleep(0.002)
    assert process.returncode == 0, command
    return f"{peak_kib / 1024:.0f} MiB, {time.perf_counter() - started:.2f} s"


def measure(count: int, folder: Path) -> list[str]:
    schema, lines, batch, results = (folder / name for name in ["schema", "lines", "batch", "results"])
    schema.write_text(json.dumps(SCHEMA))
    with lines.open("w") as file:
        file.writelines(json.dumps({"id": name, "context": text}) + "\n" for name, text in documents(count))
    job: list[str | Path] = [BINARY, "fill", "--lines", lines, "--schema", schema, "--target", "openai", "--model", "m"]
    figures = [measured([sys.executable, __file__, str(count), folder / "journal"]), measured([*job, "--batch", batch])]
    with batch.open() as requests, results.open("w") as file:
        for request in map(json.loads, requests):
            result = {"custom_id": request["custom_id"], "response": {"status_code": 200, "body": REPLY}}
            file.write(json.dumps(result) + "\n")
    figures.append(measured([*job, "--batch", folder / "rest", "--replies", results]))
    assert not (folder / "rest").read_text()
    return figures


if __name__ == "__main__":
    if sys.argv[1:]:
        fill_many(int(sys.argv[1]), sys.argv[2])
    else:
        print("| documents | `fill_many` | `fill --lines` writes the batch | reads its results |")
        for size in SIZES:
            with tempfile.TemporaryDirectory() as scratch:
                print(f"| {size:,} |", " | ".join(measure(size, Path(scratch))), "|")
