"""A model's answer as a bare value."""

import warnings
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar, overload

from . import _native
from ._dialogue import Dialogue
from ._dispatch import run, run_async
from ._job import NO_SOURCE, Job
from ._members import Source
from ._results import Filled

T = TypeVar("T")


@overload
def extract(
    create: Callable[..., Any],
    schema: type[T],
    context: Source = ...,
    target: str = ...,
    retries: int = ...,
    **request: Any,
) -> T: ...
@overload
def extract(
    create: Callable[..., Any],
    schema: object,
    context: Source = ...,
    target: str = ...,
    retries: int = ...,
    **request: Any,
) -> Any: ...
def extract(
    create: Callable[..., Any],
    schema: Any,
    context: Source = NO_SOURCE,
    target: str = "openai",
    retries: int = 2,
    **request: Any,
) -> Any:
    """The `value` of `fill`. It has nowhere to show a doubt, so a value that has one is refused."""
    concurrency, journal = request.pop("concurrency", None), request.pop("journal", None)
    job = Job(create, schema, request | {"target": target, "retries": retries}, journal)
    return _value_of(run(Dialogue(job, context, is_bare=True), concurrency or len(job.clients)))


@overload
async def aextract(
    create: Callable[..., Awaitable[Any]],
    schema: type[T],
    context: Source = ...,
    target: str = ...,
    retries: int = ...,
    **request: Any,
) -> T: ...
@overload
async def aextract(
    create: Callable[..., Awaitable[Any]],
    schema: object,
    context: Source = ...,
    target: str = ...,
    retries: int = ...,
    **request: Any,
) -> Any: ...
async def aextract(
    create: Callable[..., Awaitable[Any]],
    schema: Any,
    context: Source = NO_SOURCE,
    target: str = "openai",
    retries: int = 2,
    **request: Any,
) -> Any:
    """As `extract`, for an asynchronous client."""
    concurrency, journal = request.pop("concurrency", None), request.pop("journal", None)
    job = Job(create, schema, request | {"target": target, "retries": retries}, journal)
    dialogue = await Dialogue.off_loop(job, context, is_bare=True)
    return _value_of(await run_async(dialogue, concurrency or _native.CONCURRENT_REQUESTS))


def _value_of(filled: Filled[T]) -> T:
    for warning in filled.warnings:
        # A bare value needs no grounding or confidence, so that they are missing is no news.
        if warning["code"] not in ("nothing_to_ground", "unmatched_tokens"):
            warnings.warn(f"{warning['code']}: {warning['msg']}", stacklevel=3)
    return filled.value
