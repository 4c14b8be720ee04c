"""The caller's own turns on their way through the engine, which knows only JSON."""

import base64
import hashlib
from collections.abc import Sequence
from typing import Any

from ._json import decode, encode, is_sdk_object, plain

# The members of a request that hold turns.
TURNS = ("messages", "contents", "input")
STAND_IN = "bytes:"


def without_nulls(value: Any) -> Any:
    """An SDK's object has None for what is unset, and providers refuse some of those as null."""
    if is_sdk_object(value):
        return value.model_dump(mode="json", by_alias=True, exclude_none=True, warnings=False)
    return plain(value)


class OwnTurns:
    """SDKs encode an image's bytes themselves. So a digest crosses in their place, and they are put back afterwards."""

    def __init__(self, turns: Sequence[Any]) -> None:
        self._bytes: dict[str, bytes] = {}
        self.as_json = decode(encode(turns, self._stand_in))
        self._by_text = {encode(written): turn for written, turn in zip(self.as_json, turns, strict=True)}

    def _stand_in(self, value: Any) -> Any:
        if not isinstance(value, bytes):
            return without_nulls(value)
        name = STAND_IN + hashlib.sha256(value).hexdigest()
        self._bytes[name] = value
        return name

    def restore(self, body: dict[str, Any]) -> None:
        """A turn that the engine left untouched is the caller's own object again."""
        for name in body.keys() & TURNS if self._by_text else ():
            body[name] = [self._by_text.get(encode(turn)) or self._with_bytes(turn) for turn in body[name]]

    def _with_bytes(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {name: self._with_bytes(member) for name, member in value.items()}
        if isinstance(value, list):
            return [self._with_bytes(item) for item in value]
        return self._bytes.get(value, value) if isinstance(value, str) else value


def with_image_bytes(body: dict[str, Any]) -> dict[str, Any]:
    """Amazon's SDK encodes an image itself, so the pages of a document go to it as bytes. No other target has this form."""
    for turn in body.get("messages", ()):
        parts = turn.get("content") if isinstance(turn, dict) else None
        for image in (part.get("image") for part in parts if isinstance(part, dict)) if isinstance(parts, list) else ():
            source = image.get("source") if isinstance(image, dict) else None
            if (
                isinstance(source, dict)
                and isinstance(data := source.get("bytes"), str)
                and not data.startswith(STAND_IN)
            ):
                source["bytes"] = base64.b64decode(data)
    return body
