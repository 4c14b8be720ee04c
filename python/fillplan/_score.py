"""How right a run is, and what its labels teach."""

from collections.abc import Iterable, Mapping
from typing import Any

from . import _native
from ._documents import opened
from ._error import Error
from ._json import decode, encode
from ._labels import ABSENT, as_written
from ._results import Filled, Result
from ._review import in_frame
from ._schemas import NO_SCHEMA, schema_of

MEMBERS = ("id", "label", "value", "doubts", "voters", "baseline", "checked")
# What lessons take too.
SIGNALS = ("grounding", "confidence", "context", "offsets")


class Score(dict[str, Any]):
    """The reply of /score or /learn. It prints as a table, the worst field first."""

    _table = _page = ""

    def html(self) -> str:
        """One file with the table, the mistakes, and a plot of what it gains to check doubts."""
        return self._page

    def __repr__(self) -> str:
        return self._table

    def _repr_html_(self) -> str:
        return in_frame(self._page)


def score(documents: Iterable[Mapping[str, Any]], schema: Any = None) -> Score:
    """Each document is `{"label": …, "value": …}`, and may have `id`, `doubts` and `baseline`.

    A `Filled`, a `Result` or an `Error` may stand as `value` or `baseline`. It then brings its own doubts.
    """
    known = NO_SCHEMA if schema is None else schema_of(schema)
    return _report(*_native.score(known.native, (_as_json(document, MEMBERS) for document in documents)))


def learn(documents: Iterable[Mapping[str, Any]], schema: Any, *, accuracy: float | None = None) -> Score:
    """Takes the documents of `score`. The reply's `"lessons"` are for `fill` and `validate`.

    Their threshold is meant to leave the unchecked fields as right as `accuracy`, by default 0.99.
    """
    texts = (_as_json(document, MEMBERS + SIGNALS) for document in documents)
    return _report(*_native.learn(schema_of(schema).native, texts, accuracy))


def _report(reply: str, table: str, page: str) -> Score:
    scored = Score(decode(reply))
    scored._table, scored._page = table, page
    return scored


def _as_json(document: Any, names: tuple[str, ...]) -> str:
    if not isinstance(document, Mapping):
        return encode(document)
    members = {name: document[name] for name in names if name in document}
    value, baseline, instance = members.get("value"), members.get("baseline"), ABSENT
    if isinstance(value, Error):
        del members["value"]
    elif isinstance(value, Filled | Result):
        reply, instance = decode(value._evidence.reply), value.value
        reply |= {"context": value._evidence.source.text or None, "offsets": value._evidence.offsets}
        members |= {name: reply[name] for name in names if name in reply}
    elif "value" in members:
        members["value"] = as_written(value)
    if "context" in members:
        members["context"] = opened(members["context"], "text")[1].text or None
    if isinstance(baseline, Filled | Result):
        members["baseline"] = decode(baseline._evidence.reply).get("value")
    elif "baseline" in members:
        members["baseline"] = None if isinstance(baseline, Error) else as_written(baseline)
    if "label" in members:
        # Plain data is in the model's form already.
        is_plain = isinstance(members["label"], Mapping | str | int | float)
        members["label"] = as_written(members["label"], ABSENT if is_plain else instance, members.get("value", ABSENT))
    return encode(members)
