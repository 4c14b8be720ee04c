"""The routes' members as keyword arguments, for editors and type checkers. The engine checks them itself."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict

# Any `str` passes too, since a target often comes from a program's own settings.
Target = (
    Literal[
        "openai",
        "openai-responses",
        "anthropic",
        "bedrock",
        "gemini",
        "ollama",
        "llama.cpp",
        "vllm",
        "sglang",
        "deepseek",
        "systemone",
    ]
    | str
)


# A text, a document as `read` makes it, or the path of a PDF, PNG or JPEG.
Source = str | Mapping[str, Any] | os.PathLike[str]


class Shared(TypedDict, total=False):
    target: Target | None
    context: Source | None
    grounding: Literal["report", "require"] | None
    offsets: Literal["code_points", "bytes", "utf16"] | None


class Asking(Shared, total=False):
    instructions: str | None
    examples: Sequence[Mapping[str, Any]] | None
    messages: Sequence[Any] | None
    use: Literal["format", "tools"] | None
    split: int | None
    show: Literal["text", "images", "both"] | None
    logprobs: bool | None


class Checking(Shared, total=False):
    finish_reason: str | None
    repair: bool | None
    coerce: Literal["none", "default", "lenient"] | None
    salvage: Sequence[str] | None
    pick: Literal["first", "last", "only", "all"] | None
    warnings: Literal["safe", "report", "refuse"] | None
    formats: bool | None
    lessons: Mapping[str, Any] | None
    threshold: float | None


class Validating(Checking, total=False):
    """`pieces` or `answers` stand in place of the reply."""

    pieces: Sequence[Mapping[str, Any]] | None
    answers: Sequence[Mapping[str, Any]] | None
