"""Keeps some requests under way at once: in threads, or as tasks."""

import asyncio
import collections
import contextvars
import threading
from collections.abc import Generator, Iterator
from concurrent import futures
from typing import Any, Generic, TypeVar

from . import _native
from ._dialogue import Dialogue
from ._results import Filled

D = TypeVar("D", bound=Dialogue)
# Of calls that were cancelled. The event loop itself keeps no task alive.
_LEFT_RUNNING: set["asyncio.Task[None]"] = set()


def run(dialogue: Dialogue, concurrency: int) -> Filled[Any]:
    [over] = Dispatcher(iter([dialogue]), concurrency).in_order()
    return over.result()


async def run_async(dialogue: Dialogue, concurrency: int) -> Filled[Any]:
    under_way: set[asyncio.Task[None]] = set()
    try:
        while True:
            while len(under_way) < max(concurrency, 1) and (request := dialogue.next_request()):
                under_way.add(asyncio.create_task(dialogue.exchange_async(request)))
            if not under_way:
                return dialogue.result()
            arrived, under_way = await asyncio.wait(under_way, return_when=asyncio.FIRST_COMPLETED)
            for task in arrived:
                task.result()
    finally:
        await _abandon(under_way, has_journal=dialogue.job.journal is not None)


async def _abandon(under_way: set["asyncio.Task[None]"], *, has_journal: bool) -> None:
    """With a journal the requests run on, since they are paid for and their replies have a place to go."""
    for task in under_way:
        if has_journal:
            _LEFT_RUNNING.add(task)
            task.add_done_callback(_LEFT_RUNNING.discard)
        else:
            task.cancel()
    if not has_journal:
        await asyncio.gather(*under_way, return_exceptions=True)


class Dispatcher(Generic[D]):
    """Requests start only in the thread that iterates, so none does after Ctrl-C or `break`."""

    def __init__(self, dialogues: Iterator[D], concurrency: int) -> None:
        self._dialogues = dialogues
        self._concurrency = max(concurrency, 1)
        self._started: collections.deque[D] = collections.deque()
        self._under_way: set[futures.Future[None]] = set()
        # With one request at a time there is none. A thread that outlives the main one could not make it.
        self._pool = futures.ThreadPoolExecutor(self._concurrency) if self._concurrency > 1 else None
        self._has_journal = False
        # What the caller's iterable of documents raised. Those before it are paid for, and so are given first.
        self._failure: Exception | None = None

    def in_order(self) -> Generator[D, None, None]:
        """Each dialogue, once it is over."""
        iterating = threading.current_thread()
        try:
            while True:
                self._send_more()
                if not self._started:
                    break
                if self._started[0].is_over:
                    yield self._started.popleft()
                    continue
                arrived, self._under_way = futures.wait(self._under_way, return_when=futures.FIRST_COMPLETED)
                for exchange in arrived:
                    exchange.result()
        finally:
            # A run that resumes at once then finds these replies. The garbage collector may come here in any thread.
            if self._pool:
                self._pool.shutdown(wait=self._has_journal and threading.current_thread() is iterating)
        if self._failure is not None:
            raise self._failure

    def _send_more(self) -> None:
        for dialogue in self._started:
            self._send_for(dialogue)
        while self._may_start_another() and (another := self._next_dialogue()):
            self._has_journal = another.job.journal is not None
            self._started.append(another)
            self._send_for(another)

    def _may_start_another(self) -> bool:
        if self._concurrency == 1:
            return not self._started
        is_far_ahead = len(self._started) >= _native.DOCUMENTS_AHEAD * self._concurrency
        return len(self._under_way) < self._concurrency and not is_far_ahead

    def _next_dialogue(self) -> D | None:
        try:
            return next(self._dialogues, None)
        except Exception as failure:  # noqa: BLE001 (it is raised later)
            self._failure = failure
            return None

    def _send_for(self, dialogue: Dialogue) -> None:
        while len(self._under_way) < self._concurrency and (request := dialogue.next_request()):
            if self._pool is None:
                # A client that is not thread-safe, and Ctrl-C, then work as they do in any call.
                dialogue.exchange(request)
            else:
                self._under_way.add(self._pool.submit(contextvars.copy_context().run, dialogue.exchange, request))
