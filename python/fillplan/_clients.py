"""A request's body as the arguments of a provider's SDK."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

from . import _native
from ._json import encode, plain


class Client:
    """The caller's `create`, with their own arguments for it."""

    def __init__(self, create: Callable[..., Any], target: str, settings: dict[str, Any]) -> None:
        self.create, method = create, create
        # A call's keywords would take the place of a partial's, so those are merged as the caller's settings.
        while isinstance(method, functools.partial):
            settings = method.keywords | settings
            method = method.func
        self.settings = settings
        self.parameters = inspect.signature(create).parameters
        url = getattr(getattr(getattr(method, "__self__", None), "_client", None), "base_url", None)
        self.host = str(getattr(url, "host", ""))
        module = getattr(method, "__module__", None) or ""
        _native.check_client(target, module, self.host, list(settings), list(_as_dict(settings.get("config"))))

    def identity(self) -> str:
        """All that is known of who answers. A journal serves a reply only to the same."""
        return encode({"": self.host, **self.settings}, _described)

    def send(self, body: dict[str, Any]) -> Any:
        """Gemini's SDK has a `config`, and OpenAI's an `extra_body` for what it does not know."""
        if "contents" in body and "config" in self.parameters:
            others = {name: body.pop(name) for name in ("systemInstruction", "tools") if name in body}
            body["config"] = others | body.pop("generationConfig", {})
        elif "extra_body" in self.parameters and (unknown := [name for name in body if name not in self.parameters]):
            body["extra_body"] = {name: body.pop(name) for name in unknown}
        elif "keep_alive" in self.parameters and "truncate" not in self.parameters:
            # Ollama's SDK cannot send this. A cut prompt still shows in the reply's count of tokens.
            body.pop("truncate", None)
        return self.create(**_merged(body, self.settings))


def _described(setting: Any) -> Any:
    try:
        return plain(setting)
    except (TypeError, ValueError):
        return repr(setting)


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
