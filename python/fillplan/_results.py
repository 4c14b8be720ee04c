"""The engine's successes as Python objects."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar

from . import _native
from ._documents import FileName, KeptSource
from ._error import Error
from ._json import decode, encode
from ._review import Evidence, in_frame

T = TypeVar("T")


class Reviewed:
    # It is no member of the reply.
    _evidence = Evidence()

    def html(self) -> str:
        """One file that loads nothing: the values beside the source, for a person to confirm or correct."""
        return review({None: self})

    def _repr_html_(self) -> str | None:
        return in_frame(self.html()) if self._evidence.source.text else None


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


# `{id: result}` or such pairs. A result may also be the reply of a route, as a dict.
Results = Mapping[Any, Any] | Iterable[tuple[Any, Any]]


def evidence_of(result: Any) -> Evidence:
    evidence: Evidence = getattr(result, "_evidence", Evidence())
    if isinstance(result, Error):
        return evidence._replace(reply=encode({"error": result.args[0]}))
    if isinstance(result, Reviewed):
        return evidence
    if not isinstance(result, Mapping) or not ("value" in result or "error" in result):
        raise TypeError("A result is that of `fill`, `fill_many` or `validate`. A bare value has lost its doubts.")
    reply = {name: member for name, member in result.items() if name != "context"}
    return Evidence(encode(reply), source=KeptSource(result.get("context", "")))


def _pairs(results: Results) -> Iterator[tuple[str, Evidence]]:
    for id, result in results.items() if isinstance(results, Mapping) else results:
        yield encode(os.fspath(id) if isinstance(id, os.PathLike) else id), evidence_of(result)


def review(results: Results, *, whole: bool = False) -> str:
    """One page for a whole run, such as that of `fill_many`. Labels are saved under its ids.

    With `whole`, the reviewer checks all of each document, as a score needs, and not only its doubts.
    """
    documents = (
        (id, reply, schema, encode(source.context), source.file, offsets or "")
        for id, (reply, schema, source, offsets) in _pairs(results)
    )
    return _native.review_page(documents, whole)


def export(
    results: Results, labels: Iterable[Mapping[str, Any]] | FileName = (), rows: str | None = None
) -> list[dict[str, Any]]:
    """A row for each document, or with `rows="/lines"` for each item of that list. One that is pending has no values.

    `labels` are the lines that the reviewer's page saves, or their file.
    """
    if isinstance(labels, str | os.PathLike):
        lines = [line for line in Path(labels).read_text(encoding="utf-8-sig").split("\n") if line.strip()]
    else:
        lines = [encode(label) for label in labels]
    return [decode(row) for row in _native.export([(id, one.reply) for id, one in _pairs(results)], lines, rows)]
