"""A model's answer as a bare value."""

import warnings
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar, overload

from ._dialogue import Dialogue

T = TypeVar("T")

# Keyword arguments that are for fillplan, and not for the client.
OURS = ("instructions", "examples", "grounding", "warnings", "coerce", "formats", "repair")


@overload
def extract(
    create: Callable[..., Any], schema: type[T], context: str, target: str = ..., retries: int = ..., **request: Any
) -> T: ...
@overload
def extract(
    create: Callable[..., Any], schema: object, context: str, target: str = ..., retries: int = ..., **request: Any
) -> Any: ...
def extract(
    create: Callable[..., Any], schema: Any, context: str, target: str = "openai", retries: int = 2, **request: Any
) -> Any:
    """Has a model fill `schema` from `context`. `create` is the client's own method, and gets `request` too."""
    return _start(create, schema, context, target, retries, request).run()[0]


@overload
async def aextract(
    create: Callable[..., Awaitable[Any]],
    schema: type[T],
    context: str,
    target: str = ...,
    retries: int = ...,
    **request: Any,
) -> T: ...
@overload
async def aextract(
    create: Callable[..., Awaitable[Any]],
    schema: object,
    context: str,
    target: str = ...,
    retries: int = ...,
    **request: Any,
) -> Any: ...
async def aextract(
    create: Callable[..., Awaitable[Any]],
    schema: Any,
    context: str,
    target: str = "openai",
    retries: int = 2,
    **request: Any,
) -> Any:
    """As `extract`, for an asynchronous client."""
    return (await _start(create, schema, context, target, retries, request).run_async())[0]


def _start(
    create: Callable[..., Any], schema: Any, context: str, target: str, retries: int, request: dict[str, Any]
) -> Dialogue:
    members = {name: request.pop(name) for name in OURS if name in request}
    members |= {"target": target, "context": context, "retries": max(retries, 0)}
    dialogue = Dialogue(create, schema, members, request, is_bare=True)
    for code, message in dialogue.conversation.warnings():
        warnings.warn(f"{code}: {message}", stacklevel=3)
    return dialogue
