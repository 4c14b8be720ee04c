"""The page for a reviewer, in a file or in a notebook."""

from abc import ABC, abstractmethod


class Reviewed(ABC):
    @abstractmethod
    def html(self) -> str:
        """One file that loads nothing: the values beside the source, each marked in it."""

    def _repr_html_(self) -> str | None:
        import html

        # In a frame, links would otherwise lead to the notebook's own address.
        page = self.html().replace("<head>", '<head><base href="about:srcdoc">', 1)
        return f'<iframe srcdoc="{html.escape(page)}" style="width: 100%; height: 32rem; border: 0"></iframe>'
