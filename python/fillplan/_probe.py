"""Finds what Pydantic would make up behind one of the caller's own validators, such as 1970 of "2031".

Such a validator may take any input, so no JSON Schema can tell. The probe is a copy of the type that builds nothing. Each of its
scalars refuses what Pydantic would change the meaning of, unless the validator has changed it.
"""

import contextvars
import functools
import re
from collections.abc import Callable, Iterator
from typing import Any

from pydantic import ValidationError
from pydantic_core import PydanticCustomError, SchemaValidator, core_schema

from ._generator import BOOLEANS, STARTS_WITH_DATE, STARTS_WITH_TIME
from ._json import decode

MADE_UP = "made_up"
# Members of a core schema that hold the caller's own data.
DATA = {"metadata", "default", "expected", "members", "serialization", "config", "function", "json_schema_input_schema"}
# The scalars that the model wrote, each with its type.
_WRITTEN: contextvars.ContextVar[set[tuple[type, Any]]] = contextvars.ContextVar("written")


def _starts_with(pattern: str) -> Callable[[Any], bool]:
    return lambda given: isinstance(given, str) and re.match(pattern, given) is not None


def _is_no_boolean(given: Any) -> bool:
    return not isinstance(given, bool)


LOSES_NOTHING: dict[str, Callable[[Any], bool]] = {
    "datetime": _starts_with(STARTS_WITH_DATE),
    "date": _starts_with(STARTS_WITH_DATE),
    "time": _starts_with(STARTS_WITH_TIME),
    "timedelta": lambda given: isinstance(given, str),
    "bool": lambda given: isinstance(given, bool | str) and given in BOOLEANS,
    "int": _is_no_boolean,
    "float": _is_no_boolean,
}


class Probe:
    def __init__(self, schema: Any) -> None:
        self._schema = schema

    @functools.cached_property
    def _validator(self) -> SchemaValidator:
        return SchemaValidator(_guarded(self._schema))

    def __call__(self, text: str) -> None:
        """Raises Pydantic's error for a value that it would make up. The type itself has accepted the text."""
        token = _WRITTEN.set(set(_scalars(decode(text))))
        try:
            self._validator.validate_json(text)
        except ValidationError as refusal:
            if any(fault["type"] == MADE_UP for fault in refusal.errors()):
                raise
        except Exception:  # noqa: BLE001, S110 (a validator that wraps a model gets a blank one here)
            pass
        finally:
            _WRITTEN.reset(token)


def _scalars(value: Any) -> Iterator[tuple[type, Any]]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _scalars(item)
    else:
        yield type(value), value.strip() if isinstance(value, str) else value


def _guard(kind: str, given: Any) -> Any:
    is_as_written = isinstance(given, str | int | float) and next(_scalars(given)) in _WRITTEN.get()
    if is_as_written and not LOSES_NOTHING[kind](given):
        raise PydanticCustomError(MADE_UP, "This is no {kind}", {"kind": kind})
    return given


def _guarded(node: Any) -> Any:
    if isinstance(node, list | tuple):
        return type(node)(_guarded(item) for item in node)
    if not isinstance(node, dict):
        return node
    kind = node.get("type")
    if not isinstance(kind, str):
        return {name: _guarded(member) for name, member in node.items()}
    copy = {name: member if name in DATA else _guarded(member) for name, member in node.items()}
    if kind in LOSES_NOTHING:
        reference = copy.pop("ref", None)
        return core_schema.no_info_before_validator_function(functools.partial(_guard, kind), copy, ref=reference)
    if kind == "function-after":
        copy["function"] = {"type": "no-info", "function": lambda value: value}
    elif kind in ("model", "dataclass"):
        # For the caller's own class, Pydantic would take the validator that it has built already.
        copy["cls"] = type(node["cls"].__name__, (), {})
        for hook in ("custom_init", "post_init"):
            copy.pop(hook, None)
    return copy
