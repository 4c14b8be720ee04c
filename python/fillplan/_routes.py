"""The engine's operations. Keyword arguments are the members of the routes' requests."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal, TypeVar, overload

from . import _native
from ._clients import OLLAMA_GUARDS
from ._documents import KeptSource, opened
from ._json import decode, encode, encode_members, given
from ._members import Asking, Checking, Shared, Validating
from ._results import Result
from ._review import Evidence
from ._schemas import NO_SCHEMA, Purpose, purpose_of, schema_of
from ._turns import OwnTurns, with_image_bytes, without_nulls

if TYPE_CHECKING:
    from typing_extensions import Unpack

T = TypeVar("T")


def validate(reply: Any = None, schema: Any = None, **members: Unpack[Validating]) -> Result:
    """Finds, repairs and checks the JSON in a reply: text, a dict, or an SDK's response object."""
    known = NO_SCHEMA if schema is None else schema_of(schema, purpose_of(members))
    source = _open_context(members)
    text = _native.validate(_output(reply, members), known.native, encode_members(members))
    success: dict[str, Any] = {"value": None, **decode(text)}
    result = Result(**success)
    result._evidence = Evidence(text, known.text, source, members.get("offsets"))
    return result


def compile(schema: Any, *, profile: Literal["strict", "extended"] | None = None) -> dict[str, Any]:
    """The fill plan. Most Pydantic types need `profile="extended"`."""
    plan: dict[str, Any] = decode(_native.compile(schema_of(schema, Purpose.PLAN).native, encode({"profile": profile})))
    return plan


def prepare(schema: Any, **members: Unpack[Asking]) -> dict[str, Any]:
    """`{"request": …, "warnings": …}`, where `request` is the body to send to the `target`, but for `model`."""
    turns = OwnTurns([])
    _open_context(members, members.get("show"))
    if isinstance(messages := members.get("messages"), list | tuple):
        # Other SDKs, and plain HTTP, take an image in Base64. Amazon's would encode that again.
        if str(members.get("target")).lower() == "bedrock":
            turns = OwnTurns(messages)
        members["messages"] = turns.as_json or decode(encode(messages, without_nulls))
    prepared: dict[str, Any] = decode(_native.prepare(schema_of(schema).native, encode_members(members)))
    for part in prepared.get("pieces", [prepared]):
        turns.restore(with_image_bytes(part["request"]))
        for name in OLLAMA_GUARDS:
            part["request"].pop(name, None)
    return prepared


def loads(text: str | bytes, **members: Unpack[Checking]) -> Any:
    """The JSON value in a model's text. What would be a guess is refused."""
    if type(text) is str and not members:
        return _native.loads(text)
    return _native.parse(given(text), NO_SCHEMA.native, encode_members(members))


@overload
def parse(reply: Any, schema: type[T], **members: Unpack[Validating]) -> T: ...
@overload
def parse(reply: Any, schema: object, **members: Unpack[Validating]) -> Any: ...
def parse(reply: Any, schema: Any, **members: Unpack[Validating]) -> Any:
    """The reply as an instance of a type, or as the value that a JSON Schema describes."""
    if type(reply) is str and not members:
        return _native.parse(reply, schema_of(schema, Purpose.ANY_REPLY).native, "")
    _open_context(members)
    return _native.parse(
        _output(reply, members), schema_of(schema, purpose_of(members)).native, encode_members(members)
    )


def _open_context(members: Shared, show: str | None = None) -> KeptSource:
    if "context" not in members:
        return KeptSource()
    members["context"], kept = opened(members["context"], show)
    return kept


def _output(reply: Any, members: Validating) -> _native.Given:
    """Takes `pieces` or `answers` out of the members. They stand in place of a reply."""
    others = {"pieces": members.pop("pieces", None), "answers": members.pop("answers", None)}
    listed = [(name, encode(items)) for name, items in others.items() if items is not None]
    if len(listed) + (reply is not None) > 1:
        raise TypeError("Pass a reply, `pieces` or `answers`: only one of them.")
    return listed[0] if listed else given(reply)
