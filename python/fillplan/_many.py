"""`fill` for many documents, several at a time."""

import collections
import contextvars
import itertools
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sized
from concurrent import futures
from typing import Any, Generic, TypeVar, overload

from . import _native
from ._dialogue import Dialogue
from ._error import Error
from ._job import Job, Path
from ._results import Filled
from ._review import Evidence

T = TypeVar("T")
Documents = Mapping[Any, str] | Iterable[tuple[Any, str]]
# Documents that are started ahead for each thread, so that one slow document does not leave the others idle.
LEAD = 4


class Run(Generic[T]):
    """Gives `(id, Filled or Error)` for each document, in their order. It asks only while you iterate, and keeps no results."""

    def __init__(self, job: Job, documents: Documents, concurrency: int) -> None:
        self.usage = {"input": 0, "output": 0}
        self.finished = self.refused = 0
        self._total = f" of {len(documents)}" if isinstance(documents, Sized) else ""
        self._results = self._run(
            job, iter(documents.items() if isinstance(documents, Mapping) else documents), concurrency
        )

    def __iter__(self) -> "Run[T]":
        return self

    def __next__(self) -> tuple[Any, Filled[T] | Error]:
        return next(self._results)

    def _run(
        self, job: Job, documents: Iterator[tuple[Any, str]], concurrency: int
    ) -> Iterator[tuple[Any, Filled[T] | Error]]:
        pool, failures_in_a_row = futures.ThreadPoolExecutor(concurrency), 0
        started: collections.deque[tuple[Any, futures.Future[Filled[T] | Error]]] = collections.deque()
        try:
            while True:
                for id, context in itertools.islice(documents, LEAD * concurrency - len(started)):
                    started.append((id, pool.submit(contextvars.copy_context().run, _outcome, job, context)))
                if not started:
                    return
                id, future = started.popleft()
                outcome = future.result()
                self._count(outcome)
                # A wrong key or an empty account fails every call.
                has_failed = isinstance(outcome, Error) and outcome.detail[0]["code"] == "provider_error"
                failures_in_a_row = failures_in_a_row + 1 if has_failed else 0
                if isinstance(outcome, Error) and failures_in_a_row == _native.FAILURES_IN_A_ROW:
                    raise outcome.__cause__ or outcome
                yield id, outcome
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            _show("\n")

    def _count(self, outcome: Filled[T] | Error) -> None:
        self.finished += 1
        self.refused += isinstance(outcome, Error)
        for side, tokens in (outcome.usage or {}).items():
            self.usage[side] += tokens
        _show(f"\r{self.finished}{self._total} documents, {self.refused} refused, {sum(self.usage.values()):,} tokens")


def _show(progress: str) -> None:
    if sys.stderr and sys.stderr.isatty():
        print(progress, end="", file=sys.stderr, flush=True)


def _outcome(job: Job, context: str) -> Filled[Any] | Error:
    try:
        return Dialogue(job, context).run()
    except Error as refusal:
        # A fault of the schema or the journal is not this document's.
        if refusal.type == "invalid_schema" or refusal.detail[0]["code"] == "invalid_journal":
            raise
        error = refusal
    except TypeError:
        raise
    except Exception as failure:  # noqa: BLE001 (a client may raise anything)
        error = _native.client_failure(f"{type(failure).__name__}: {failure}")
        error.__cause__, error.replies, error.usage = (
            failure,
            getattr(failure, "replies", []),
            getattr(failure, "usage", None),
        )
    # On the reviewer's page, a person can still fill it in.
    vars(error)["_evidence"] = Evidence(schema=job.schema.text, source=context or "")
    return error


@overload
def fill_many(
    create: Callable[..., Any],
    schema: type[T],
    documents: Documents,
    *,
    concurrency: int = ...,
    journal: Path | None = ...,
    **request: Any,
) -> Run[T]: ...
@overload
def fill_many(
    create: Callable[..., Any],
    schema: object,
    documents: Documents,
    *,
    concurrency: int = ...,
    journal: Path | None = ...,
    **request: Any,
) -> Run[Any]: ...
def fill_many(
    create: Callable[..., Any],
    schema: Any,
    documents: Documents,
    *,
    concurrency: int = _native.CONCURRENT_REQUESTS,
    journal: Path | None = None,
    **request: Any,
) -> Run[Any]:
    """`fill` for each of `{id: text}`, or of an iterable of such pairs. One refusal or client's error does not end the run."""
    if (
        isinstance(documents, str)
        or isinstance(documents, list | tuple)
        and documents
        and isinstance(documents[0], str)
    ):
        raise TypeError("Each document needs an id. Pass `{id: text}`, or `enumerate(texts)`.")
    if "context" in request:
        raise TypeError("`fill_many` takes each source from `documents`, and no `context`.")
    return Run(Job(create, schema, request, journal), documents, max(concurrency, 1))
