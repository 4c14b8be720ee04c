"""Times `Stream` beside parsing each prefix again with pydantic_core, in chunks of four characters."""

import json
import timeit
from collections.abc import Callable

import pydantic_core

import fillplan

CHUNK = 4


def rows(count: int) -> str:
    return json.dumps({"rows": [{"id": n, "text": "a few words of text", "tags": ["x", "y"]} for n in range(count)]})


def one_string(count: int) -> str:
    return json.dumps({"text": "A line of a long answer, about as long as one of those rows.\n" * count})


def streamed(chunks: list[str]) -> object:
    stream, so_far = fillplan.Stream(), None
    for chunk in chunks:
        so_far = stream.feed(chunk)
    return so_far


def parsed_again(chunks: list[str]) -> object:
    text, so_far = "", None
    for chunk in chunks:
        text += chunk
        so_far = pydantic_core.from_json(text, allow_partial="trailing-strings")
    return so_far


def milliseconds(read: Callable[[list[str]], object], text: str, rounds: int) -> float:
    chunks = [text[at : at + CHUNK] for at in range(0, len(text), CHUNK)]
    assert read(chunks) == json.loads(text)
    return min(timeit.repeat(lambda: read(chunks), number=1, repeat=rounds)) * 1000


if __name__ == "__main__":
    print("| ms | Stream, 50 KB | Stream, 500 KB | pydantic_core, 50 KB |")
    for name, make in (("rows", rows), ("one string", one_string)):
        small, large = make(800), make(8000)
        times = (
            milliseconds(streamed, small, 15),
            milliseconds(streamed, large, 7),
            milliseconds(parsed_again, small, 1),
        )
        print(f"| {name} |", " | ".join(f"{time:,.1f}" for time in times), "|")
