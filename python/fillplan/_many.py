"""`fill` for many documents, several at a time."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sized
from typing import Any, Generic, TypeVar, overload

from . import _native
from ._clients import AsynchronousClient
from ._dialogue import Dialogue
from ._dispatch import Dispatcher
from ._documents import FileName, files_in
from ._error import Error
from ._job import Job
from ._results import Filled

T = TypeVar("T")
# `{id: source}`, such pairs, records `{"id", "context"}`, paths of files, or the path of their folder.
Documents = Mapping[Any, Any] | Iterable[Any] | os.PathLike[str]
NEEDS_IDS = (
    'Each document needs an id. Pass `{id: text}`, `enumerate(texts)`, records `{"id": …, "context": …}`, or a `Path`.'
)


class Run(Generic[T]):
    """Gives `(id, Filled or Error)` for each document, in their order. It asks only while you iterate, and keeps no results."""

    def __init__(self, job: Job, documents: Documents, concurrency: int) -> None:
        if isinstance(documents, os.PathLike):
            documents = files_in(documents)
        self.usage = {"input": 0, "output": 0}
        self.finished = self.refused = 0
        self._total = f" of {len(documents)}" if isinstance(documents, Sized) else ""
        self._guard = _native.RunGuard()
        listed = documents.items() if isinstance(documents, Mapping) else documents
        # Nothing in it leads back to the run, so it ends as soon as the caller lets go of that.
        self._dialogues = Dispatcher((_Document(job, entry) for entry in listed), concurrency).in_order()

    def __iter__(self) -> Iterator[tuple[Any, Filled[T] | Error]]:
        return self

    def __next__(self) -> tuple[Any, Filled[T] | Error]:
        try:
            document = next(self._dialogues)
            outcome = _outcome(document)
            self._count(outcome)
            self._end_if_all_would_fail(outcome)
        except BaseException:
            self._dialogues.close()
            _show("\n")
            raise
        return document.id, outcome

    def _count(self, outcome: Filled[T] | Error) -> None:
        self.finished += 1
        self.refused += isinstance(outcome, Error)
        for side, tokens in (outcome.usage or {}).items():
            self.usage[side] += tokens
        _show(f"\r{self.finished}{self._total} documents, {self.refused} refused, {sum(self.usage.values()):,} tokens")

    def _end_if_all_would_fail(self, outcome: Filled[T] | Error) -> None:
        if not isinstance(outcome, Error):
            self._guard.ends_run("", "")
        elif self._guard.ends_run(outcome.type, outcome.detail[0]["code"]):
            raise outcome.__cause__ or outcome


class _Document(Dialogue):
    def __init__(self, job: Job, entry: Any) -> None:
        if isinstance(entry, Mapping) and "id" in entry:
            self.id, context = entry["id"], entry.get("context")
        elif isinstance(entry, os.PathLike):
            self.id, context = os.fspath(entry), entry
        elif isinstance(entry, tuple | list) and len(entry) == 2:
            self.id, context = entry
        else:
            raise TypeError(NEEDS_IDS)
        super().__init__(job, context)


def _show(progress: str) -> None:
    if sys.stderr and sys.stderr.isatty():
        print(progress, end="", file=sys.stderr, flush=True)


def _outcome(dialogue: Dialogue) -> Filled[Any] | Error:
    try:
        return dialogue.result()
    except Error as refusal:
        error = refusal
    except AsynchronousClient:
        raise
    except Exception as failure:  # noqa: BLE001 (a client may raise anything)
        message = f"{type(failure).__name__}: {failure}"
        error = _native.client_failure(message) if dialogue.has_started else _native.unusable_source(message)
        error.__cause__, error.replies, error.usage = failure, dialogue.replies, dialogue.usage()
    # On the reviewer's page, a person can still fill it in.
    vars(error)["_evidence"] = dialogue.evidence()
    return error


@overload
def fill_many(
    create: Callable[..., Any],
    schema: type[T],
    documents: Documents,
    *,
    concurrency: int = ...,
    journal: FileName | None = ...,
    **request: Any,
) -> Run[T]: ...
@overload
def fill_many(
    create: Callable[..., Any],
    schema: object,
    documents: Documents,
    *,
    concurrency: int = ...,
    journal: FileName | None = ...,
    **request: Any,
) -> Run[Any]: ...
def fill_many(
    create: Callable[..., Any],
    schema: Any,
    documents: Documents,
    *,
    concurrency: int = _native.CONCURRENT_REQUESTS,
    journal: FileName | None = None,
    **request: Any,
) -> Run[Any]:
    """`fill` for each of `{id: source}`, or each file of a folder. One refusal or client's error does not end the run."""
    if isinstance(documents, list | tuple | str) and documents and isinstance(documents[0], str):
        raise TypeError(NEEDS_IDS)
    if "context" in request:
        raise TypeError("`fill_many` takes each source from `documents`, and no `context`.")
    return Run(Job(create, schema, request, journal), documents, concurrency)
