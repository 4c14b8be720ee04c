"""The loop around the caller's client. The engine says what to send, and when to ask again."""

import inspect
import warnings
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar, overload

from . import _native
from ._replies import decode
from ._schemas import encode, given, schema_of

T = TypeVar("T")

# Keyword arguments that are for fillplan, and not for the client.
OURS = ("instructions", "examples", "grounding", "warnings", "coerce", "formats", "repair")
PROMPT = {"messages", "system", "contents", "systemInstruction"}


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
    conversation = _start(schema, context, target, retries, request)
    while (answer := conversation.answer()) is None:
        for number, body in conversation.requests():
            reply = create(**_arguments(create, decode(body), request))
            if inspect.iscoroutine(reply):
                reply.close()
                raise TypeError("This client is asynchronous: use `await fillplan.aextract(…)`.")
            conversation.receive(number, given(reply))
    return answer[0]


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
    conversation = _start(schema, context, target, retries, request)
    while (answer := conversation.answer()) is None:
        for number, body in conversation.requests():
            conversation.receive(number, given(await create(**_arguments(create, decode(body), request))))
    return answer[0]


def _start(schema: Any, context: str, target: str, retries: int, request: dict[str, Any]) -> _native.Conversation:
    if taken := PROMPT & request.keys():
        raise TypeError(f"fillplan writes `{min(taken)}` itself. Pass your own words as `instructions`.")
    members = {name: request.pop(name) for name in OURS if name in request}
    text, wanted = schema_of(schema)
    members |= {"target": target, "context": context, "retries": max(retries, 0)}
    conversation = _native.Conversation(text, encode(members), wanted)
    for code, message in conversation.warnings():
        warnings.warn(f"{code}: {message}", stacklevel=3)
    return conversation


def _arguments(create: Callable[..., Any], body: dict[str, Any], request: dict[str, Any]) -> dict[str, Any]:
    """The body as the client takes it: Gemini's has a `config`, and OpenAI's an `extra_body` for what it does not know."""
    parameters, request = inspect.signature(create).parameters, dict(request)
    if "generationConfig" in body and "config" in parameters:
        config = request.pop("config", None) or {}
        own = config if isinstance(config, dict) else config.model_dump(exclude_unset=True)
        body["config"] = {"systemInstruction": body.pop("systemInstruction"), **body.pop("generationConfig"), **own}
    elif "extra_body" in parameters and (unknown := [name for name in body if name not in parameters]):
        body["extra_body"] = {name: body.pop(name) for name in unknown} | (request.pop("extra_body", None) or {})
    # Anthropic's `output_config`, for one, holds the schema beside settings of the caller's own.
    shared = [name for name in request if isinstance(request[name], dict) and isinstance(body.get(name), dict)]
    return body | request | {name: body[name] | request[name] for name in shared}
