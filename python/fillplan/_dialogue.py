"""The loop around the caller's client. The engine says what to send, and when it is done."""

import asyncio
import contextlib
import contextvars
import inspect
from collections.abc import Iterator
from concurrent import futures
from typing import Any

from . import _native
from ._error import Error
from ._job import Job
from ._json import decode, given
from ._results import Filled
from ._review import Evidence


class Dialogue:
    def __init__(self, job: Job, context: str | None, *, is_bare: bool = False) -> None:
        self.job, self.context = job, context
        self.conversation = job.start(context, is_bare=is_bare)
        self.replies: list[Any] = []
        self.done: _native.Done | None = None
        # The first of a request. No more are then sent, but those under way are paid for, and so still received.
        self.failure: BaseException | None = None

    def run(self, concurrency: int = 1) -> Filled[Any]:
        under_way: dict[futures.Future[Any], str] = {}
        with (
            self._keeping_replies(),
            _InThisThread() if concurrency <= 1 else futures.ThreadPoolExecutor(concurrency) as pool,
        ):
            while True:
                while len(under_way) < max(concurrency, 1) and (request := self._next_request()):
                    under_way[pool.submit(contextvars.copy_context().run, self._send, request)] = request.id
                if not under_way:
                    return self._result()
                for arrived in futures.wait(under_way, return_when=futures.FIRST_COMPLETED).done:
                    self._receive(under_way.pop(arrived), arrived)

    async def run_async(self, concurrency: int) -> Filled[Any]:
        under_way: dict[asyncio.Task[Any], str] = {}
        with self._keeping_replies():
            try:
                while True:
                    while len(under_way) < max(concurrency, 1) and (request := self._next_request()):
                        under_way[asyncio.create_task(self._send_async(request))] = request.id
                    if not under_way:
                        return self._result()
                    for arrived in (await asyncio.wait(under_way, return_when=asyncio.FIRST_COMPLETED))[0]:
                        self._receive(under_way.pop(arrived), arrived)
            finally:
                for task in under_way:
                    task.cancel()
                await asyncio.gather(*under_way, return_exceptions=True)

    def usage(self) -> dict[str, int]:
        return dict(zip(("input", "output"), self.conversation.usage(), strict=True))

    def evidence(self, reply: str = "{}") -> Evidence:
        return Evidence(
            reply, self.job.schema.text, self.context or "", self.job.members.get("offsets") or "code_points"
        )

    def _send(self, request: _native.Request) -> Any:
        reply = self.job.send(request)
        if inspect.iscoroutine(reply):
            reply.close()
            raise TypeError("This client is asynchronous: await `fillplan.afill` or `fillplan.aextract`.")
        return reply

    async def _send_async(self, request: _native.Request) -> Any:
        reply = self.job.send(request)
        # It is paid for, even if the client was not asynchronous after all.
        return await reply if inspect.isawaitable(reply) else reply

    def _next_request(self) -> _native.Request | None:
        if self.failure or self.done:
            return None
        try:
            step = self.conversation.step()
        except Error as refusal:
            self.failure = refusal
            return None
        if isinstance(step, _native.Done):
            self.done = step
            return None
        return step

    def _receive(self, id: str, arrived: "futures.Future[Any] | asyncio.Task[Any]") -> None:
        try:
            if (failure := arrived.exception()) is None:
                self.replies.append(arrived.result())
                self.conversation.receive(id, given(arrived.result()))
            elif not self._receive_from_error(id, failure):
                self.failure = self.failure or failure
        except Error as refusal:
            self.failure = self.failure or refusal

    def _receive_from_error(self, id: str, failure: BaseException) -> bool:
        """A provider may refuse an answer itself, and put it into the body of its error."""
        if not isinstance(body := getattr(failure, "body", None), dict):
            return False
        try:
            self.conversation.receive(id, given(body if "error" in body else {"error": body}))
        except (Error, TypeError):
            return False
        self.replies.append(body)
        return True

    def _result(self) -> Filled[Any]:
        if self.done is None:
            raise self.failure or RuntimeError("The conversation waits for a reply that is not under way.")
        members = decode(self.done.reply)
        lists = (members.get(name, []) for name in ("doubts", "grounding", "confidence", "warnings"))
        doubts, grounding, confidence, warnings = lists
        filled = Filled(self.done.value, doubts, grounding, confidence, warnings, members["usage"], self.replies)
        filled._evidence = self.evidence(self.done.reply)
        return filled

    @contextlib.contextmanager
    def _keeping_replies(self) -> Iterator[None]:
        """What was paid for goes with any exception, the client's own too."""
        try:
            yield
        except Exception as failure:
            kept = {"replies": self.replies, "usage": self.usage()}
            vars(failure).update(kept if isinstance(failure, Error) else kept | vars(failure))
            raise
        finally:
            # Its traceback leads back here, and such a cycle would wait for the garbage collector.
            self.failure = None


class _InThisThread(futures.Executor):
    """A client that is not thread-safe, and Ctrl-C, then work as they do in any call."""

    def submit(self, fn: Any, /, *args: Any, **kwargs: Any) -> "futures.Future[Any]":
        future: futures.Future[Any] = futures.Future()
        try:
            future.set_result(fn(*args, **kwargs))
        except Exception as failure:  # noqa: BLE001 (the future carries it)
            future.set_exception(failure)
        return future
