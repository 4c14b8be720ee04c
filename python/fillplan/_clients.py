"""A request's body as the arguments of a provider's SDK."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

from ._json import plain
from ._replies import whole, whole_async

# Ollama's server takes these, and its SDK cannot send them. A cut prompt still shows in the reply's count of tokens.
OLLAMA_GUARDS = ("truncate", "shift")


class AsynchronousClient(TypeError):
    """No document of a run can be filled with it."""


class Client:
    """The caller's `create`, with their own arguments for it."""

    def __init__(self, create: Callable[..., Any], target: str | None, settings: dict[str, Any]) -> None:
        self.create, self.target, self.settings = create, target, settings
        self._method, self._bound = create, dict[str, Any]()
        while isinstance(self._method, functools.partial):
            self._bound = self._method.keywords | self._bound
            self._method = self._method.func
        self._parameters = inspect.signature(create).parameters
        self._takes_guards = "keep_alive" not in self._parameters or "truncate" in self._parameters

    def described(self, first: "Client") -> dict[str, Any]:
        """For the engine, which holds the rules on settings."""
        owner = getattr(self._method, "__self__", None)
        return {
            "target": self.target,
            "is_own": self.create != first.create,
            "module": getattr(self._method, "__module__", None) or "",
            "address": _address_of(owner),
            "settings": self.settings,
            "bound": self._bound,
        }

    def send(self, body: dict[str, Any]) -> Any:
        try:
            reply = self.create(**self._arguments(body))
        except TypeError as failure:
            self._give_up_guards(failure, body)
            reply = self.create(**self._arguments(body))
        if inspect.iscoroutine(reply):
            reply.close()
            raise AsynchronousClient("This client is asynchronous: await `fillplan.afill` or `fillplan.aextract`.")
        return whole(reply)

    async def send_async(self, body: dict[str, Any]) -> Any:
        try:
            reply = await _awaited(self.create(**self._arguments(body)))
        except TypeError as failure:
            self._give_up_guards(failure, body)
            reply = await _awaited(self.create(**self._arguments(body)))
        return await whole_async(reply)

    def _give_up_guards(self, failure: TypeError, body: dict[str, Any]) -> None:
        """Behind LangChain or the caller's own function, Ollama's SDK shows only by this error, before it sends."""
        if not any(name in body and f"keyword argument '{name}'" in str(failure) for name in OLLAMA_GUARDS):
            raise failure
        self._takes_guards = False

    def _arguments(self, body: dict[str, Any]) -> dict[str, Any]:
        """Gemini's SDK has a `config`, and OpenAI's an `extra_body` for what it does not know."""
        body = {name: member for name, member in body.items() if self._takes_guards or name not in OLLAMA_GUARDS}
        if "contents" in body and "config" in self._parameters:
            others = {name: body.pop(name) for name in ("systemInstruction", "tools", "toolConfig") if name in body}
            body["config"] = others | body.pop("generationConfig", {})
        elif "extra_body" in self._parameters and (unknown := [name for name in body if name not in self._parameters]):
            body["extra_body"] = {name: body.pop(name) for name in unknown}
        # A call's keywords would take the place of a partial's, so those are merged as the caller's settings.
        arguments: dict[str, Any] = _merged(body, self._bound | self.settings)
        return arguments


async def _awaited(reply: Any) -> Any:
    # It is paid for, even if the client was not asynchronous after all.
    return await reply if inspect.isawaitable(reply) else reply


def _address_of(client: Any) -> str | None:
    for holder in (getattr(client, "_client", None), client):
        if url := getattr(holder, "base_url", None):
            return str(url)
    return None


def described_setting(setting: Any) -> Any:
    """The same in each process, which an object's address in memory is not."""
    try:
        return plain(setting)
    except (TypeError, ValueError):
        text = repr(setting)
        return [type(setting).__qualname__, _address_of(setting)] if " at 0x" in text else text


def _as_dict(settings: Any) -> dict[str, Any]:
    if hasattr(settings, "model_fields_set"):
        return {name: value for name, value in settings if name in settings.model_fields_set}
    return settings if isinstance(settings, dict) else {}


def _merged(ours: Any, theirs: Any) -> Any:
    """The caller's settings win. One beside a schema or a grammar, at any depth, must not take its place."""
    if not isinstance(ours, dict) or not (
        theirs is None or isinstance(theirs, dict) or hasattr(theirs, "model_fields_set")
    ):
        return theirs
    return ours | {name: _merged(ours.get(name), value) for name, value in _as_dict(theirs).items()}
