"""The keyword arguments of `fill`, sorted into the engine's members and each client's settings."""

from collections.abc import Callable, Mapping
from typing import Any

from . import _native
from ._clients import Client, described_setting
from ._documents import FileName, KeptSource, opened
from ._json import decode, encode, encode_members
from ._schemas import schema_of
from ._turns import OwnTurns, with_image_bytes

# A `context` that was left out. None is not the same: it is what a failed lookup gives.
NO_SOURCE: Any = object()


class Job:
    """All of a call but its source, so that the documents of a run share it."""

    def __init__(
        self, create: Callable[..., Any], schema: Any, request: dict[str, Any], journal: FileName | None
    ) -> None:
        self.schema = schema_of(schema)
        self.members = {name: value for name, value in request.items() if name in _native.FILL_MEMBERS}
        settings = {name: value for name, value in request.items() if name not in self.members}
        first = Client(create, self.members.get("target"), settings)
        self.clients = [first]
        if isinstance(opinions := self.members.get("opinions"), list | tuple):
            self.clients += [_further_client(opinion, create) for opinion in opinions]
            self.members["opinions"] = [{"target": opinion.get("target")} for opinion in opinions]
        self.described = encode([client.described(first) for client in self.clients], described_setting)
        inherited = _native.inherited_settings(self.described, journal is not None)
        for client, names in zip(self.clients, inherited, strict=True):
            client.settings = {name: settings[name] for name in names} | client.settings
        self.turns = OwnTurns([])
        if isinstance(messages := self.members.get("messages"), list | tuple):
            self.turns = OwnTurns(messages)
            self.members["messages"] = self.turns.as_json
        self.journal = None if journal is None else _native.Journal(journal)

    def source(self, context: Any) -> tuple[Any, KeptSource]:
        if context is None:
            raise _native.unusable_source("`context` is None, so the model would invent every value.")
        return opened(None if context is NO_SOURCE else context, self.members.get("show"))

    def start(self, source: Any, *, is_bare: bool) -> _native.Conversation:
        members = encode_members(self.members | {"context": source})
        return _native.Conversation(self.schema.native, members, self.described, self.journal, is_bare=is_bare)

    def client_of(self, request: _native.Request) -> Client:
        # Opinions that are only counted have no client of their own.
        return self.clients[request.opinion if len(self.clients) > 1 else 0]

    def body_of(self, request: _native.Request) -> dict[str, Any]:
        body: dict[str, Any] = decode(request.body)
        self.turns.restore(with_image_bytes(body))
        return body


def _further_client(opinion: Any, create: Callable[..., Any]) -> Client:
    if not isinstance(opinion, Mapping):
        raise TypeError('Each of `opinions` is a dict, such as {"create": …, "target": …, "model": …}.')
    own = {name: value for name, value in opinion.items() if name not in ("create", "target")}
    return Client(opinion.get("create") or create, opinion.get("target"), own)
