"""Times how long llguidance takes to load /prepare's grammar of spans, by the size of the source.

Needs fillplan and the packages of requirements.txt. The prose is this manual's; figures make the most rules for a source's size.
"""

import re
import time
from pathlib import Path

from llguidance import LLMatcher, LLTokenizer
from llguidance.gbnf_to_lark import gbnf_to_lark

import fillplan

PAGES = sorted((Path(__file__).parent.parent / "docs").glob("*.md"))
SOURCES = {
    "prose": " ".join(re.findall(r"[A-Za-z]+[.,]?", " ".join(page.read_text() for page in PAGES))),
    "figures": "".join(f"| {row} | {row % 7}-{row % 12} | ${row % 90}.50 |\n" for row in range(2000)),
}
SCHEMA = {"properties": {"name": {"type": "string"}, "total": {"type": "number"}}}


def main() -> None:
    tokenizer = LLTokenizer("byte")
    print("| source | KiB | spans | load, ms |")
    for kilobytes in (2, 5, 8, 13, 32):
        for kind, text in SOURCES.items():
            prepared = fillplan.prepare(SCHEMA, target="vllm", context=text[: kilobytes * 1024])
            started = time.process_time()
            matcher = LLMatcher(
                tokenizer, gbnf_to_lark(prepared["request"]["structured_outputs"]["grammar"]), log_level=0
            )
            matcher.compute_bitmask()
            outcome = matcher.get_error()[:80] or f"{1000 * (time.process_time() - started):.0f}"
            print(f"| {kind} | {kilobytes} | {not prepared['warnings']} | {outcome} |", flush=True)


if __name__ == "__main__":
    main()
