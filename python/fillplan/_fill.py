"""A model's answer, with all that is known about it."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any, TypeVar, overload

from . import _native
from ._dialogue import Dialogue
from ._dispatch import run, run_async
from ._documents import FileName
from ._job import NO_SOURCE, Job
from ._members import Source, Target
from ._results import Filled

T = TypeVar("T")
# A count, or for each further opinion its own `create`, `target` and settings.
Opinions = int | Sequence[Mapping[str, Any]]


@overload
def fill(
    create: Callable[..., Any],
    schema: type[T],
    context: Source = ...,
    *,
    target: Target = ...,
    retries: int = ...,
    split: int | None = ...,
    opinions: Opinions = ...,
    journal: FileName | None = ...,
    concurrency: int | None = ...,
    **request: Any,
) -> Filled[T]: ...
@overload
def fill(
    create: Callable[..., Any],
    schema: object,
    context: Source = ...,
    *,
    target: Target = ...,
    retries: int = ...,
    split: int | None = ...,
    opinions: Opinions = ...,
    journal: FileName | None = ...,
    concurrency: int | None = ...,
    **request: Any,
) -> Filled[Any]: ...
def fill(
    create: Callable[..., Any],
    schema: Any,
    context: Source = NO_SOURCE,
    *,
    target: Target = "openai",
    retries: int = 2,
    split: int | None = None,
    opinions: Opinions = 1,
    journal: FileName | None = None,
    concurrency: int | None = None,
    **request: Any,
) -> Filled[Any]:
    """Has a model fill `schema`, from the text `context` or from your `messages`. A long text takes `split=8000`.

    `create` is the client's own method. It gets the keyword arguments that are not members of /fill. Requests are sent
    one by one, but those of listed `opinions` at the same time, unless you set `concurrency`.
    """
    members = {"target": target, "retries": retries, "split": split, "opinions": opinions}
    job = Job(create, schema, request | members, journal)
    return run(Dialogue(job, context), concurrency or len(job.clients))


@overload
async def afill(
    create: Callable[..., Awaitable[Any]],
    schema: type[T],
    context: Source = ...,
    *,
    target: Target = ...,
    retries: int = ...,
    split: int | None = ...,
    opinions: Opinions = ...,
    journal: FileName | None = ...,
    concurrency: int | None = ...,
    **request: Any,
) -> Filled[T]: ...
@overload
async def afill(
    create: Callable[..., Awaitable[Any]],
    schema: object,
    context: Source = ...,
    *,
    target: Target = ...,
    retries: int = ...,
    split: int | None = ...,
    opinions: Opinions = ...,
    journal: FileName | None = ...,
    concurrency: int | None = ...,
    **request: Any,
) -> Filled[Any]: ...
async def afill(
    create: Callable[..., Awaitable[Any]],
    schema: Any,
    context: Source = NO_SOURCE,
    *,
    target: Target = "openai",
    retries: int = 2,
    split: int | None = None,
    opinions: Opinions = 1,
    journal: FileName | None = None,
    concurrency: int | None = None,
    **request: Any,
) -> Filled[Any]:
    """As `fill`, for an asynchronous client. It has up to four requests under way, unless you set `concurrency`."""
    members = {"target": target, "retries": retries, "split": split, "opinions": opinions}
    job = Job(create, schema, request | members, journal)
    return await run_async(await Dialogue.off_loop(job, context), concurrency or _native.CONCURRENT_REQUESTS)
