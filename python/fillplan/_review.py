"""What the page for a reviewer is made from, and how a notebook shows a page."""

import html
from typing import NamedTuple

from ._documents import KeptSource


class Evidence(NamedTuple):
    """The reply and the schema are text, so that no number is rounded on its way to the page, and a result pickles."""

    reply: str = "{}"
    schema: str | None = None
    source: KeptSource = KeptSource()
    offsets: str | None = None


def in_frame(page: str) -> str:
    """The page keeps its styles and its script to itself."""
    return f'<iframe srcdoc="{html.escape(page)}" style="width: 100%; height: 32rem; border: 0"></iframe>'
