"""Dicts and Pydantic's types as schemas. Pydantic is imported only for a type."""

import enum
import functools
from collections.abc import Mapping
from typing import Any, NamedTuple

from . import _native
from ._json import encode, is_sdk_object

CACHED_TYPES = 512


class Schema(NamedTuple):
    native: _native.Schema
    text: str | None


NO_SCHEMA = Schema(_native.Schema(None), None)


class Purpose(enum.Enum):
    """A type's schema differs a little with what it is for."""

    # Callers store a plan's fingerprints, so this one stays as it is.
    PLAN = enum.auto()
    # A model is asked for one name of each field.
    REQUEST = enum.auto()
    # A reply to some other prompt may use any of a field's aliases.
    ANY_REPLY = enum.auto()


def purpose_of(members: Mapping[str, Any]) -> Purpose:
    return Purpose.REQUEST if members.get("target") else Purpose.ANY_REPLY


def schema_of(schema: Any, purpose: Purpose = Purpose.REQUEST) -> Schema:
    if isinstance(schema, type):
        return _of_type(schema, purpose)
    if schema is None or isinstance(schema, Mapping | list | tuple | str | int | float) or is_sdk_object(schema):
        text = encode(schema)
        return Schema(_native.Schema(text), text)
    try:
        hash(schema)
    except TypeError:
        return _of_type.__wrapped__(schema, purpose)
    # `A | B` equals `B | A`, and yet Pydantic tries them in order.
    return _of_type(schema, purpose, repr(schema))


@functools.lru_cache(CACHED_TYPES)
def _of_type(annotation: Any, purpose: Purpose, _spelling: str = "") -> Schema:
    from pydantic import TypeAdapter

    from ._generator import QUOTED, AnyAliasGenerator, PlanGenerator, RequestGenerator, TolerantGenerator
    from ._probe import Probe

    generator = {Purpose.PLAN: PlanGenerator, Purpose.REQUEST: RequestGenerator, Purpose.ANY_REPLY: AnyAliasGenerator}[
        purpose
    ]
    adapter: TypeAdapter[Any] = TypeAdapter(annotation)
    schema = adapter.json_schema(schema_generator=generator)
    quoted = schema.pop(QUOTED, None)
    tolerated = adapter.json_schema(schema_generator=TolerantGenerator)
    tolerated.pop(QUOTED, None)
    text = encode(schema)
    build, probe = adapter.validator.validate_json, Probe(adapter.core_schema)
    return Schema(_native.Schema.of_type(text, encode(tolerated), quoted, build, probe), text)


def faults_in(error: BaseException) -> list[tuple[list[int | str], str]] | None:
    """The places and messages of a type's refusal. None for any other exception."""
    from pydantic import ValidationError

    if not isinstance(error, ValidationError):
        return None
    return [(list(fault["loc"]), fault["msg"]) for fault in error.errors()]
