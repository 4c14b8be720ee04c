"""Times `fillplan read` beside `pdftotext -layout`, and measures its memory and its images: read.py PDF…

Needs Poppler's tools and a release build.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time

BINARY = os.environ.get("FILLPLAN_BINARY", "target/release/fillplan")
ROUNDS = 7
COPIES = (10, 100)


def measured(command: list[str]) -> tuple[float, float]:
    """Seconds, and the peak of memory in MiB."""
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"{command} failed")
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def compare(path: str) -> tuple[float, float, float]:
    """The quickest round of ours and of Poppler's, and our memory."""
    commands = [[BINARY, "read", "--no-images", path], ["pdftotext", "-layout", path, "-"]]
    ours, theirs = zip(*([measured(command) for command in commands] for _ in range(ROUNDS)), strict=True)
    return min(ours)[0], min(theirs)[0], min(ours)[1]


if __name__ == "__main__":
    paths = sys.argv[1:]
    ratios = [ours / theirs for ours, theirs, _ in map(compare, paths)]
    print(f"against pdftotext: median {statistics.median(ratios):.2f}, worst {max(ratios):.2f}")
    with tempfile.NamedTemporaryFile(suffix=".pdf") as joined:
        for copies in COPIES:
            subprocess.run(["pdfunite", *[paths[0]] * copies, joined.name], check=True, stderr=subprocess.DEVNULL)
            ours, theirs, memory = compare(joined.name)
            print(f"{copies} copies of the first: {ours:.3f} s against {theirs:.3f} s, {memory:.0f} MiB")
    seconds, _ = measured([BINARY, "read", *paths])
    lines = subprocess.run([BINARY, "read", *paths], capture_output=True, check=True).stdout.splitlines()
    pages = [page for line in lines for page in json.loads(line)["context"]["pages"]]
    sizes = [len(page["image"]) * 3 / 4000 for page in pages if "image" in page]
    print(
        f"images: {1000 * seconds / len(sizes):.0f} ms each, median {statistics.median(sizes):.0f} KB, largest {max(sizes):.0f} KB"
    )
