"""The engine's successes as Python objects."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from . import _native
from ._error import Error
from ._json import encode
from ._review import Evidence, in_frame

T = TypeVar("T")


class Reviewed:
    # It is no member of the reply.
    _evidence = Evidence()

    def html(self) -> str:
        """One file that loads nothing: the values beside the source, for a person to confirm or correct."""
        return review({None: self})

    def _repr_html_(self) -> str | None:
        return in_frame(self.html()) if self._evidence.source else None


@dataclass
class Result(Reviewed):
    """The members of a success of /validate. Those that it lacks are None."""

    valid: bool
    value: Any
    truncated: bool
    repairs: list[dict[str, Any]]
    warnings: list[dict[str, Any]]
    grounding: list[dict[str, Any]] | None = None
    confidence: list[dict[str, Any]] | None = None
    call: dict[str, Any] | None = None
    calls: list[dict[str, Any]] | None = None
    doubts: list[dict[str, Any]] | None = None
    voters: list[int] | None = None
    to_check: list[str] | None = None


@dataclass
class Filled(Reviewed, Generic[T]):
    """`grounding` is empty without a source, and `confidence` where the provider gives no log-probabilities."""

    value: T
    # The fields that a person should check, the most doubtful first.
    doubts: list[dict[str, Any]]
    grounding: list[dict[str, Any]]
    confidence: list[dict[str, Any]]
    warnings: list[dict[str, Any]]
    usage: dict[str, int]
    # The client's own.
    replies: list[Any] = field(repr=False)
    # The opinions that took part in a vote.
    voters: list[int] = field(default_factory=list)
    # The doubts at or above the threshold, if there is one. Where it is empty, nobody need open the document.
    to_check: list[str] | None = None


def review(results: Mapping[Any, Reviewed | Error] | Iterable[tuple[Any, Reviewed | Error]]) -> str:
    """One page for a whole run of one schema, such as that of `fill_many`. Labels are saved under its ids."""
    documents, schema = [], None
    for id, result in results.items() if isinstance(results, Mapping) else results:
        evidence = getattr(result, "_evidence", Evidence())
        reply = encode({"error": result.args[0]}) if isinstance(result, Error) else evidence.reply
        documents.append((encode(id), reply, evidence.source, evidence.offsets))
        schema = schema or evidence.schema
    return _native.review_page(_native.Schema(schema), documents)
