"""A refusal as an exception."""

from typing import Any

from ._json import decode


class Error(ValueError):
    """A refusal, with the members of the route's `error`. Those that it lacks are None.

    From `fill` and `extract`, `attempts` has the error of each call of the model, this one last. `replies` are the
    client's own, and `usage` has their tokens.
    """

    def __init__(self, members: dict[str, Any], message: str = "") -> None:
        super().__init__(members, message)
        self.type: str = members["type"]
        self.status: int = members["status"]
        self.detail: list[dict[str, Any]] = members["detail"]
        self.raw_text: str | None = members.get("raw_text")
        self.retry_prompt: str | None = members.get("retry_prompt")
        self.guess: Any = members.get("guess")
        self.partial: Any = members.get("partial")
        self.so_far: Any = members.get("so_far")
        self.usage: dict[str, int] | None = members.get("usage")
        self.attempts: list[Error] = []
        self.replies: list[Any] = []

    def __str__(self) -> str:
        return self.args[1] or self.type


def error_of(reply: str, message: str, attempts: list[Error]) -> Error:
    error = Error(decode(reply)["error"], message)
    error.attempts = attempts
    return error
