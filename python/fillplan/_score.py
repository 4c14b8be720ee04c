"""How right a run is."""

from collections.abc import Iterable, Mapping
from typing import Any

from . import _native
from ._error import Error
from ._json import decode, encode
from ._labels import ABSENT, as_written
from ._results import Filled, Result
from ._review import in_frame
from ._schemas import NO_SCHEMA, schema_of

MEMBERS = ("id", "label", "value", "doubts", "voters", "baseline", "checked")


class Score(dict[str, Any]):
    """The reply of /score. It prints as a table, the worst field first."""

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
    reply, table, page = _native.score(known.native, map(_as_json, documents))
    scored = Score(decode(reply))
    scored._table, scored._page = table, page
    return scored


def _as_json(document: Any) -> str:
    if not isinstance(document, Mapping):
        return encode(document)
    members = {name: document[name] for name in MEMBERS if name in document}
    value, baseline, instance = members.get("value"), members.get("baseline"), ABSENT
    if isinstance(value, Error):
        del members["value"]
    elif isinstance(value, Filled | Result):
        reply, instance = decode(value._evidence.reply), value.value
        members |= {name: reply[name] for name in MEMBERS if name in reply}
    elif "value" in members:
        members["value"] = as_written(value)
    if isinstance(baseline, Filled | Result):
        members["baseline"] = decode(baseline._evidence.reply).get("value")
    elif "baseline" in members:
        members["baseline"] = None if isinstance(baseline, Error) else as_written(baseline)
    if "label" in members:
        # Plain data is in the model's form already.
        is_plain = isinstance(members["label"], Mapping | str | int | float)
        members["label"] = as_written(members["label"], ABSENT if is_plain else instance, members.get("value", ABSENT))
    return encode(members)
