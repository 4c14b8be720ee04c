"""A reply that is read while it arrives."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Generic, TypeVar, overload

from . import _native
from ._json import encode, encode_members, is_sdk_object
from ._members import Checking
from ._schemas import NO_SCHEMA, purpose_of, schema_of

if TYPE_CHECKING:
    from typing_extensions import Unpack

T = TypeVar("T")
# An SDK's helper adds all the text so far to each event. To convert that each time would take quadratic time.
SNAPSHOTS = {"snapshot", "parsed", "parsed_arguments", "parsed_snapshot"}


class Stream(Generic[T]):
    """Shows the answer while the model writes it. Keyword arguments are those of `parse`."""

    @overload
    def __init__(self, schema: type[T], **members: Unpack[Checking]) -> None: ...
    @overload
    def __init__(self: Stream[Any], schema: object = None, **members: Unpack[Checking]) -> None: ...
    def __init__(self, schema: Any = None, **members: Unpack[Checking]) -> None:
        known = NO_SCHEMA if schema is None else schema_of(schema, purpose_of(members))
        self._stream = _native.Stream(known.native, encode_members(members))

    def feed(self, chunk: Any) -> Any:
        """Takes text or a provider's chunk, and gives the value so far, or None.

        That is plain, unchecked data. It is the same object each time, grown: copy it to keep or change it.
        """
        return self._stream.feed(bytes(chunk) if type(chunk) is bytearray else chunk)

    def finish(self) -> T:
        """What `parse` gives for the whole reply."""
        value: T = self._stream.finish()
        return value

    @property
    def restarts(self) -> int:
        """How often the value so far turned out not to be the beginning of the answer."""
        return self._stream.restarts


def plain_chunk(chunk: Any) -> Any:
    if is_sdk_object(chunk):
        return chunk.model_dump(mode="json", by_alias=True, exclude=SNAPSHOTS, warnings=False)
    return chunk


def chunk_as_json(chunk: Any) -> str:
    return encode(plain_chunk(chunk))


def append_in_place(holder: Any, key: Any, more: str) -> None:
    """Python grows a string without a copy only if a local variable is all that refers to it."""
    text = holder[key]
    holder[key] = None
    text += more
    holder[key] = text
