"""What the page for a reviewer is made from, and how a notebook shows a page."""

import html
from typing import Any, NamedTuple


class Evidence(NamedTuple):
    """All is text, so that no number is rounded on its way to the page, and a result pickles."""

    reply: str = "{}"
    schema: str | None = None
    source: str = ""
    offsets: str = "code_points"

    @classmethod
    def of(cls, reply: str, schema: str | None, context: Any, offsets: str | None) -> "Evidence":
        source = context if isinstance(context, str) else ""
        # Half of a surrogate pair gets its document refused, and must not cost the page of all the others.
        return cls(
            reply,
            schema,
            source if source.isascii() else source.encode(errors="replace").decode(),
            offsets or "code_points",
        )


def in_frame(page: str) -> str:
    """The page keeps its styles and its script to itself."""
    return f'<iframe srcdoc="{html.escape(page)}" style="width: 100%; height: 32rem; border: 0"></iframe>'
