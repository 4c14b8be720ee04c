"""Python's objects as JSON text, and back."""

import base64
import contextlib
import datetime
import json
import os
import sys
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any

from . import _native

decode = json.JSONDecoder(parse_int=_native.integer).decode


def is_sdk_object(value: Any) -> bool:
    return hasattr(type(value), "model_dump")


def plain(value: Any) -> Any:
    """What stands in JSON for an object that `json` does not know."""
    if is_sdk_object(value):
        return value.model_dump(mode="json", by_alias=True, warnings=False)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Decimal):
        return str(value)
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if (pydantic := sys.modules.get("pydantic_core")) and not isinstance(value, type):
        with contextlib.suppress(pydantic.PydanticSerializationError):
            return pydantic.to_jsonable_python(value, by_alias=True)
    raise TypeError(f"{type(value).__name__} cannot be written as JSON")


def encode(value: Any, default: Callable[[Any], Any] = plain) -> str:
    """Letters stay as they are: as escapes, Russian or Chinese would take up to three times the room."""
    text = json.dumps(value, default=default, separators=(",", ":"), ensure_ascii=False)
    # Half of a surrogate pair has no UTF-8, and crosses only as an escape.
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


def encode_members(members: Mapping[str, Any]) -> str:
    """Elsewhere bytes are written in Base64, as an image's are. A model cannot read a source so."""
    if isinstance(members.get("context"), bytes | bytearray):
        raise TypeError(
            "`context` is the source's text, not bytes. Decode a text file; pass a PDF or an image as its `Path`."
        )
    if isinstance(members.get("context"), os.PathLike):
        raise TypeError("Here `context` is a text or a document. Pass `fillplan.read(path)`.")
    if isinstance(members.get("context"), float):
        raise TypeError("`context` is the source's text, not a number. In pandas, an empty cell is NaN.")
    return encode(members) if members else ""


def given(reply: Any) -> "_native.Given":
    if isinstance(reply, bytes | bytearray):
        return reply.decode()
    return reply if isinstance(reply, str) else ("response", encode(reply))
