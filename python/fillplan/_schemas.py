"""Python's objects as JSON, and Pydantic's types as schemas. Pydantic is imported only for a type."""

import base64
import contextlib
import datetime
import functools
import json
import sys
from collections.abc import Mapping
from decimal import Decimal
from typing import Any, NamedTuple

from . import _native

CACHED_TYPES = 512


def _plain(value: Any) -> Any:
    if hasattr(value, "model_dump") and not isinstance(value, type):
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


encode = json.JSONEncoder(default=_plain, separators=(",", ":")).encode


class Schema(NamedTuple):
    text: str
    # For a type: what makes its instances.
    wanted: _native.Type | None = None


def given(reply: Any) -> tuple[str, bool]:
    """A reply's text, and whether that is a provider's JSON."""
    if isinstance(reply, bytes | bytearray):
        reply = reply.decode()
    return (reply, False) if isinstance(reply, str) else (encode(reply), True)


def checked(members: dict[str, Any]) -> dict[str, Any]:
    """Elsewhere bytes are written in Base64, as an image's are. A model cannot read a source so."""
    if isinstance(members.get("context"), bytes | bytearray):
        raise TypeError(
            "`context` is the source's text, not bytes. Decode a text file; send a PDF or an image in `messages`."
        )
    return members


def faults_in(error: BaseException) -> list[tuple[list[int | str], str]] | None:
    """The places and messages of a type's refusal. None for any other exception."""
    from pydantic import ValidationError

    if not isinstance(error, ValidationError):
        return None
    return [(list(fault["loc"]), fault["msg"]) for fault in error.errors()]


def schema_of(schema: Any, any_alias: bool = False) -> Schema:
    """A model is asked for one name of each field. With `any_alias`, the schema knows its other names too."""
    if isinstance(schema, type):
        return _of_type(schema, any_alias)
    if schema is None or isinstance(schema, Mapping | list | tuple | str | int | float) or _is_sdk_object(schema):
        return Schema(encode(schema))
    return _of_annotation(schema, any_alias)


def _is_sdk_object(schema: Any) -> bool:
    return hasattr(type(schema), "model_dump")


def _of_annotation(annotation: Any, any_alias: bool) -> Schema:
    try:
        hash(annotation)
    except TypeError:
        return _of_type.__wrapped__(annotation, any_alias)
    # `A | B` equals `B | A`, and yet Pydantic tries them in order.
    return _of_type(annotation, any_alias, repr(annotation))


@functools.lru_cache(CACHED_TYPES)
def _of_type(annotation: Any, any_alias: bool, _spelling: str = "") -> Schema:
    from pydantic import TypeAdapter

    from ._generator import QUOTED, AnyAliasGenerator, Generator, TolerantGenerator

    adapter: TypeAdapter[Any] = TypeAdapter(annotation)
    schema = adapter.json_schema(schema_generator=AnyAliasGenerator if any_alias else Generator)
    quoted = schema.pop(QUOTED, None)
    tolerated = adapter.json_schema(schema_generator=TolerantGenerator)
    tolerated.pop(QUOTED, None)
    return Schema(encode(schema), _native.Type(adapter.validator.validate_json, encode(tolerated), quoted))
