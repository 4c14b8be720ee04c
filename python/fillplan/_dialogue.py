"""One document's conversation with the caller's clients. The engine says what to send, and when it is done."""

import asyncio
import os
import threading
from typing import Any

from . import _native
from ._documents import KeptSource
from ._error import Error
from ._job import Job
from ._json import decode, given
from ._replies import rejected_reply
from ._results import Filled
from ._review import Evidence


class Dialogue:
    """One thread takes its requests, and any thread may exchange one for its reply."""

    def __init__(self, job: Job, context: Any, *, is_bare: bool = False) -> None:
        self.job = job
        self.source = KeptSource()
        self.replies: list[Any] = []
        self.under_way = 0
        # The first. No more is then sent, but what is under way is paid for, and so still received.
        self.failure: Exception | None = None
        self._done: _native.Done | None = None
        self._lock = threading.Lock()
        self._conversation: _native.Conversation | None = None
        try:
            given_context, self.source = job.source(context)
            self._conversation = job.start(given_context, is_bare=is_bare)
        except (Error, TypeError, OSError) as refusal:
            self.failure = refusal

    @classmethod
    async def off_loop(cls, job: Job, context: Any, *, is_bare: bool = False) -> "Dialogue":
        """To read a file would hold up the event loop."""
        if isinstance(context, os.PathLike):
            return await asyncio.to_thread(cls, job, context, is_bare=is_bare)
        return cls(job, context, is_bare=is_bare)

    @property
    def has_started(self) -> bool:
        return self._conversation is not None

    @property
    def is_over(self) -> bool:
        return self.under_way == 0 and (self._done is not None or self.failure is not None)

    def next_request(self) -> _native.Request | None:
        """None if there is nothing to send for now."""
        with self._lock:
            if self._conversation is None or self.failure is not None or self._done is not None:
                return None
            try:
                step = self._conversation.step()
            except Exception as failure:  # noqa: BLE001 (the caller's validators may raise anything)
                self.failure = failure
                return None
            if isinstance(step, _native.Request):
                self.under_way += 1
                return step
            self._done = step
            if step is None and self.under_way == 0:
                self.failure = RuntimeError("The conversation waits for a reply that is not under way.")
            return None

    def exchange(self, request: _native.Request) -> None:
        """The reply is in the journal when this returns, whether or not anyone still waits for it."""
        try:
            reply = self.job.client_of(request).send(self.job.body_of(request))
        except Exception as failure:  # noqa: BLE001 (a client may raise anything)
            self._receive(request, rejected_reply(failure), failure)
        else:
            self._receive(request, reply)

    async def exchange_async(self, request: _native.Request) -> None:
        try:
            reply = await self.job.client_of(request).send_async(self.job.body_of(request))
        except Exception as failure:  # noqa: BLE001 (a client may raise anything)
            self._receive(request, rejected_reply(failure), failure)
        else:
            self._receive(request, reply)

    def _receive(self, request: _native.Request, reply: Any, failure: Exception | None = None) -> None:
        with self._lock:
            if self._conversation is not None and (failure is None or reply is not None):
                self.replies.append(reply)
                failure = None
                try:
                    self._conversation.receive(request.id, given(reply))
                except Exception as refusal:  # noqa: BLE001 (so may an object that is turned into JSON)
                    failure = refusal
            if self.failure is None:
                self.failure = failure
            self.under_way -= 1

    def usage(self) -> dict[str, int]:
        tokens = self._conversation.usage() if self._conversation else (0, 0)
        return dict(zip(("input", "output"), tokens, strict=True))

    def evidence(self, reply: str = "{}") -> Evidence:
        return Evidence(reply, self.job.schema.text, self.source, self.job.members.get("offsets"))

    def result(self) -> Filled[Any]:
        """Once it is over. What was paid for goes with any exception, the client's own too."""
        if self._done is None:
            raise self._take_failure()
        members = decode(self._done.reply)
        filled = Filled(
            value=self._done.value,
            doubts=members.get("doubts", []),
            grounding=members.get("grounding", []),
            confidence=members.get("confidence", []),
            warnings=members["warnings"],
            usage=members["usage"],
            replies=self.replies,
            voters=members.get("voters", []),
            to_check=members.get("to_check"),
        )
        filled._evidence = self.evidence(self._done.reply)
        return filled

    def _take_failure(self) -> Exception:
        # Its traceback leads back here, and such a cycle would wait for the garbage collector.
        failure, self.failure = self.failure or RuntimeError("The conversation is not over."), None
        paid = {"replies": self.replies, "usage": self.usage()}
        vars(failure).update(paid if isinstance(failure, Error) else paid | vars(failure))
        return failure
