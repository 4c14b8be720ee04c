"""A model's answer, with all that is known about it."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar, overload

from . import _native
from ._dialogue import Dialogue
from ._replies import decode
from ._review import Reviewed

T = TypeVar("T")

CONCURRENT_REQUESTS = _native.Conversation.CONCURRENT_REQUESTS


@dataclass
class Filled(Reviewed, Generic[T]):
    """`grounding` is empty without a source, and `confidence` where the provider gives no log-probabilities."""

    value: T
    grounding: list[dict[str, Any]]
    confidence: list[dict[str, Any]]
    warnings: list[dict[str, Any]]
    # The client's own, for their usage.
    replies: list[Any] = field(repr=False)
    _reply: str = field(repr=False)
    _source: str = field(repr=False)

    def html(self) -> str:
        return _native.review_page(self._reply, self._source)


@overload
def fill(
    create: Callable[..., Any],
    schema: type[T],
    context: str | None = ...,
    *,
    target: str = ...,
    retries: int = ...,
    **request: Any,
) -> Filled[T]: ...
@overload
def fill(
    create: Callable[..., Any],
    schema: object,
    context: str | None = ...,
    *,
    target: str = ...,
    retries: int = ...,
    **request: Any,
) -> Filled[Any]: ...
def fill(
    create: Callable[..., Any],
    schema: Any,
    context: str | None = None,
    *,
    target: str = "openai",
    retries: int = 2,
    **request: Any,
) -> Filled[Any]:
    """Has a model fill `schema`, from the text `context` or from your `messages`. A long text takes `split=8000`.

    `create` is the client's own method. It gets the keyword arguments that are not fillplan's.
    """
    dialogue = _start(create, schema, request | {"context": context, "target": target, "retries": max(retries, 0)})
    return _filled(*dialogue.run(), dialogue, context)


@overload
async def afill(
    create: Callable[..., Awaitable[Any]],
    schema: type[T],
    context: str | None = ...,
    *,
    target: str = ...,
    retries: int = ...,
    concurrency: int = ...,
    **request: Any,
) -> Filled[T]: ...
@overload
async def afill(
    create: Callable[..., Awaitable[Any]],
    schema: object,
    context: str | None = ...,
    *,
    target: str = ...,
    retries: int = ...,
    concurrency: int = ...,
    **request: Any,
) -> Filled[Any]: ...
async def afill(
    create: Callable[..., Awaitable[Any]],
    schema: Any,
    context: str | None = None,
    *,
    target: str = "openai",
    retries: int = 2,
    concurrency: int = CONCURRENT_REQUESTS,
    **request: Any,
) -> Filled[Any]:
    """As `fill`, for an asynchronous client. It asks about `concurrency` pieces at once."""
    dialogue = _start(create, schema, request | {"context": context, "target": target, "retries": max(retries, 0)})
    senders = max(concurrency, 1) if request.get("split") else 1
    return _filled(*await dialogue.run_async(senders), dialogue, context)


def _start(create: Callable[..., Any], schema: Any, request: dict[str, Any]) -> Dialogue:
    members = {name: request.pop(name) for name in _native.Conversation.MEMBERS if name in request}
    return Dialogue(create, schema, members, request, is_bare=False)


def _filled(value: T, reply: str, dialogue: Dialogue, context: str | None) -> Filled[T]:
    members = decode(reply)
    grounding, confidence = members.get("grounding", []), members.get("confidence", [])
    return Filled(value, grounding, confidence, members["warnings"], dialogue.replies, reply, context or "")
