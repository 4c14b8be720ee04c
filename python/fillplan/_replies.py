"""The engine's replies as Python objects."""

import json
from dataclasses import dataclass, fields
from typing import Any

from . import _native
from ._review import Reviewed
from ._schemas import encode

PROBLEMS_SHOWN = 8

decode = json.JSONDecoder(parse_int=_native.integer).decode


@dataclass
class Result(Reviewed):
    """The members of a success of /validate. Those that it lacks are None."""

    valid: bool
    value: Any
    truncated: bool
    repairs: list[dict[str, Any]]
    warnings: list[dict[str, Any]]
    grounding: list[dict[str, Any]] | None = None
    confidence: list[dict[str, Any]] | None = None
    call: dict[str, Any] | None = None
    calls: list[dict[str, Any]] | None = None
    # For the page. It is no member of the reply.
    _source = ""

    def html(self) -> str:
        members = {field.name: getattr(self, field.name) for field in fields(self)}
        if self.calls is not None:
            del members["value"]
        return _native.review_page(encode(members), self._source)

    def _repr_html_(self) -> str | None:
        return super()._repr_html_() if self._source else None


class Error(ValueError):
    """A refusal, with the members of the route's `error`. Those that it lacks are None.

    From `fill` and `extract`, `attempts` has the error of each call of the model, this one last.
    """

    def __init__(self, members: dict[str, Any]) -> None:
        super().__init__(members)
        self.type: str = members["type"]
        self.status: int = members["status"]
        self.detail: list[dict[str, Any]] = members["detail"]
        self.raw_text: str | None = members.get("raw_text")
        self.retry_prompt: str | None = members.get("retry_prompt")
        self.partial: Any = members.get("partial")
        self.so_far: Any = members.get("so_far")
        self.attempts: list[Error] = []

    def __str__(self) -> str:
        problems = [_described(problem) for problem in self.detail[:PROBLEMS_SHOWN]]
        if len(self.detail) > PROBLEMS_SHOWN:
            problems.append(f"and {len(self.detail) - PROBLEMS_SHOWN} more")
        earlier = [f"attempt {number}: {error}" for number, error in enumerate(self.attempts[:-1], 1)]
        return "\n".join([f"{self.type}: " + "\n  ".join(problems), *earlier])


def error_of(reply: str, attempts: list[str]) -> Error:
    error = Error(decode(reply)["error"])
    error.attempts = [error_of(attempt, []) for attempt in attempts]
    return error


def _described(problem: dict[str, Any]) -> str:
    place = "/".join(map(str, problem["loc"]))
    line = f"at {place}: {problem['msg']}" if place else problem["msg"]
    # A key that the model wrote must not steer the terminal.
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in line)
