"""The loop around the caller's client. The engine says what to send, and when to ask again."""

import inspect
from collections.abc import Callable
from typing import Any

from . import _native
from ._clients import Client
from ._schemas import checked, encode, given, schema_of


class Dialogue:
    def __init__(
        self,
        create: Callable[..., Any],
        schema: Any,
        members: dict[str, Any],
        request: dict[str, Any],
        *,
        is_bare: bool,
    ) -> None:
        text, wanted = schema_of(schema)
        self.conversation = _native.Conversation(text, encode(checked(members)), wanted, is_bare=is_bare)
        self.client = Client(create, members["target"] or "openai", request, members.get("messages") or [])
        self.replies: list[Any] = []

    def run(self) -> tuple[Any, str]:
        """The value, and the reply of /validate."""
        while (answer := self.conversation.answer()) is None:
            for number, body in iter(self.conversation.next_request, None):
                reply = self.client.send(body)
                if inspect.iscoroutine(reply):
                    reply.close()
                    raise TypeError("This client is asynchronous: await `fillplan.afill` or `fillplan.aextract`.")
                self._receive(number, reply)
        return answer

    async def run_async(self, senders: int = 1) -> tuple[Any, str]:
        while (answer := self.conversation.answer()) is None:
            await (self._send_all() if senders == 1 else self._send_all_by(senders))
        return answer

    async def _send_all(self) -> None:
        for number, body in iter(self.conversation.next_request, None):
            self._receive(number, await self.client.send(body))

    async def _send_all_by(self, senders: int) -> None:
        import asyncio

        tasks = [asyncio.create_task(self._send_all()) for _ in range(senders)]
        try:
            await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    def _receive(self, number: int, reply: Any) -> None:
        self.replies.append(reply)
        self.conversation.receive(number, given(reply))
