"""The keyword arguments of `fill`, sorted into the engine's members and each client's settings."""

import os
from collections.abc import Callable, Mapping
from typing import Any

from . import _native
from ._clients import Client
from ._json import decode, encode_members
from ._schemas import schema_of
from ._turns import OwnTurns

Path = str | os.PathLike[str]


class Job:
    """All of a call but its source, so that the documents of a run share it."""

    def __init__(self, create: Callable[..., Any], schema: Any, request: dict[str, Any], journal: Path | None) -> None:
        self.schema = schema_of(schema)
        self.members = {name: value for name, value in request.items() if name in _native.FILL_MEMBERS}
        settings = {name: value for name, value in request.items() if name not in self.members}
        target = self.members.get("target") or "openai"
        self.clients = [Client(create, target, settings)]
        if isinstance(opinions := self.members.get("opinions"), list | tuple):
            self.clients += [_further_client(opinion, create, target, settings) for opinion in opinions]
            self.members["opinions"] = [{"target": opinion.get("target")} for opinion in opinions]
        self.turns = OwnTurns([])
        if isinstance(messages := self.members.get("messages"), list | tuple):
            self.turns = OwnTurns(messages)
            self.members["messages"] = self.turns.as_json
        self.identities = [client.identity() for client in self.clients]
        self.journal = None if journal is None else _native.Journal(journal)

    def start(self, context: str | None, *, is_bare: bool) -> _native.Conversation:
        members = encode_members(self.members | {"context": context})
        return _native.Conversation(self.schema.native, members, self.identities, self.journal, is_bare=is_bare)

    def send(self, request: _native.Request) -> Any:
        body = decode(request.body)
        self.turns.restore(body)
        # Opinions that are only counted have no client of their own.
        return self.clients[request.opinion if len(self.clients) > 1 else 0].send(body)


def _further_client(opinion: Any, create: Callable[..., Any], target: str, settings: dict[str, Any]) -> Client:
    if not isinstance(opinion, Mapping):
        raise TypeError('Each of `opinions` is a dict, such as {"create": …, "target": …, "model": …}.')
    own = {name: value for name, value in opinion.items() if name not in ("create", "target")}
    own_target = opinion.get("target") or target
    # Another kind of server would refuse the first one's settings.
    return Client(opinion.get("create") or create, own_target, settings | own if own_target == target else own)
