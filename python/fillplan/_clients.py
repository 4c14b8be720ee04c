"""A request's body as the arguments of a provider's SDK."""

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Any

from ._replies import decode
from ._schemas import encode

# The targets whose bodies a method takes, by the start of its module's name.
TARGETS = {
    "openai.resources.chat.": ("openai", "llama.cpp", "vllm", "sglang"),
    "openai.resources.responses.": ("openai-responses",),
    "anthropic.resources.": ("anthropic",),
    "google.genai.models": ("gemini",),
    "ollama._client": ("ollama",),
    "botocore.client": ("bedrock",),
}
TURNS = ("messages", "contents", "input")
SYSTEM_PROMPTS = ("system", "systemInstruction", "system_instruction")


class Client:
    """The caller's `create`, with their own arguments for it and their own turns."""

    def __init__(self, create: Callable[..., Any], target: str, request: dict[str, Any], turns: Sequence[Any]) -> None:
        _check_target(create, target.lower())
        if (
            taken := {*TURNS, *SYSTEM_PROMPTS} & request.keys()
            | {*SYSTEM_PROMPTS} & _as_dict(request.get("config")).keys()
        ):
            raise TypeError(
                f"fillplan writes `{min(taken)}` itself. Pass your own words as `instructions`, "
                "and your own turns as the `messages` of `fill`."
            )
        self.create, self.request = create, request
        self.parameters = inspect.signature(create).parameters
        self.turns, self.turns_as_json = list(turns), decode(encode(turns))

    def send(self, text: str) -> Any:
        """Gemini's SDK has a `config`, and OpenAI's an `extra_body` for what it does not know."""
        body = decode(text)
        for name in body.keys() & TURNS:
            body[name] = self._with_own_turns(body[name])
        if "generationConfig" in body and "config" in self.parameters:
            body["config"] = {"systemInstruction": body.pop("systemInstruction"), **body.pop("generationConfig")}
        elif "extra_body" in self.parameters and (unknown := [name for name in body if name not in self.parameters]):
            body["extra_body"] = {name: body.pop(name) for name in unknown}
        return self.create(**_merged(body, self.request))

    def _with_own_turns(self, turns: list[Any]) -> list[Any]:
        """As the caller's own objects: to JSON, the bytes of an image are only text."""
        count = len(self.turns)
        for start in range(len(turns) if count else 0):
            if turns[start : start + count] == self.turns_as_json:
                return [*turns[:start], *self.turns, *turns[start + count :]]
        return turns


def _check_target(create: Callable[..., Any], target: str) -> None:
    while isinstance(create, functools.partial):
        create = create.func
    module = getattr(create, "__module__", None) or ""
    for start, targets in TARGETS.items():
        if module.startswith(start) and target not in targets:
            fitting = " or ".join(f'target="{name}"' for name in targets)
            raise TypeError(f'This client does not take the requests of target="{target}". Pass {fitting}.')


def _as_dict(settings: Any) -> dict[str, Any]:
    if hasattr(settings, "model_fields_set"):
        return {name: value for name, value in settings if name in settings.model_fields_set}
    return settings if isinstance(settings, dict) else {}


def _merged(ours: Any, theirs: Any) -> Any:
    """The caller's settings win. One beside a schema or a grammar, at any depth, must not take its place."""
    if not isinstance(ours, dict) or not (
        theirs is None or isinstance(theirs, dict) or hasattr(theirs, "model_fields_set")
    ):
        return theirs
    return ours | {name: _merged(ours.get(name), value) for name, value in _as_dict(theirs).items()}
