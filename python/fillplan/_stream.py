"""A reply that is read while it arrives."""

import codecs
from typing import Any, Generic, TypeVar, overload

from . import _native
from ._schemas import checked, encode, given, schema_of

T = TypeVar("T")


class Stream(Generic[T]):
    """Shows the answer while the model writes it. Keyword arguments are those of `parse`."""

    @overload
    def __init__(self, schema: type[T], **members: Any) -> None: ...
    @overload
    def __init__(self: "Stream[Any]", schema: object = None, **members: Any) -> None: ...
    def __init__(self, schema: Any = None, **members: Any) -> None:
        text, wanted = (None, None) if schema is None else schema_of(schema, any_alias=not members.get("target"))
        decoder = codecs.getincrementaldecoder("utf-8")()

        def convert(chunk: Any) -> tuple[str, bool]:
            # Bytes may end in the middle of a character.
            return given(decoder.decode(chunk) if isinstance(chunk, bytes | bytearray) else chunk)

        self._stream = _native.Stream(text, encode(checked(members)) if members else "", wanted, convert)

    def feed(self, chunk: Any) -> Any:
        """Takes text or a provider's chunk, and gives the value so far, or None.

        That is plain, unchecked data. It is the same object each time, grown: copy it to keep or change it.
        """
        return self._stream.feed(chunk)

    def finish(self) -> T:
        """What `parse` gives for the whole reply."""
        value: T = self._stream.finish()
        return value

    @property
    def restarts(self) -> int:
        """How often the value so far turned out not to be the beginning of the answer."""
        return self._stream.restarts


def append_in_place(holder: Any, key: Any, more: str) -> None:
    """Python grows a string without a copy only if a local variable is all that refers to it."""
    text = holder[key]
    holder[key] = None
    text += more
    holder[key] = text
