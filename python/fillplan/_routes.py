"""The engine's operations. Keyword arguments are the members of the routes' requests."""

from typing import Any, TypeVar, overload

from . import _native
from ._replies import Result, decode
from ._schemas import checked, encode, given, schema_of

T = TypeVar("T")


def validate(reply: Any = None, schema: Any = None, **members: Any) -> Result:
    """Finds, repairs and checks the JSON in a reply: text, a dict, or an SDK's response object."""
    text, wanted = (None, None) if schema is None else schema_of(schema, any_alias=not members.get("target"))
    value, details = _native.validate(_given(reply, members), text, _text(members), wanted)
    result = Result(value=value, **decode(details))
    if source := members.get("context"):
        result._source = source
    return result


def compile(schema: Any, **members: Any) -> dict[str, Any]:
    """The fill plan. Most Pydantic types need `profile="extended"`."""
    plan: dict[str, Any] = decode(_native.compile(_body(schema, members)))
    return plan


def prepare(schema: Any, **members: Any) -> dict[str, Any]:
    """`{"request": …, "warnings": …}`, where `request` is the body to send to the `target`, but for `model`."""
    prepared: dict[str, Any] = decode(_native.prepare(_body(schema, members)))
    return prepared


def loads(text: str | bytes, **members: Any) -> Any:
    """The JSON value in a model's text. What would be a guess is refused."""
    if type(text) is str and not members:
        return _native.parse((text, False), None, "", None)
    return _native.parse(given(text), None, _text(members), None)


@overload
def parse(reply: Any, schema: type[T], **members: Any) -> T: ...
@overload
def parse(reply: Any, schema: object, **members: Any) -> Any: ...
def parse(reply: Any, schema: Any, **members: Any) -> Any:
    """The reply as an instance of a type, or as the value that a JSON Schema describes."""
    text, wanted = schema_of(schema, any_alias=not members.get("target"))
    if type(reply) is str and not members:
        return _native.parse((reply, False), text, "", wanted)
    return _native.parse(_given(reply, members), text, _text(members), wanted)


def _given(reply: Any, members: dict[str, Any]) -> tuple[str, bool] | str:
    """`pieces` stand in place of a reply."""
    if (pieces := members.pop("pieces", None)) is None:
        return given(reply)
    if reply is not None:
        raise TypeError("Pass a reply or `pieces`, not both.")
    return encode(pieces)


def _text(members: dict[str, Any]) -> str:
    return encode(checked(members)) if members else ""


def _body(schema: Any, members: dict[str, Any]) -> str:
    text = schema_of(schema).text
    others = f",{_text(members)[1:-1]}" if members else ""
    return f'{{"schema":{text}{others}}}'
