"""PDFs and scans as sources."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from . import _native
from ._json import decode, encode

FileName = str | os.PathLike[str]


def read(path: FileName, ocr: FileName | Mapping[str, Any] | None = None, *, images: bool = True) -> dict[str, Any]:
    """A PDF, PNG or JPEG as a document, to be given as `context`.

    `ocr` has its words: the file that Tesseract (TSV), Textract or Docling (JSON) wrote, or such JSON as a dict.
    """
    words = None
    if ocr is not None:
        words = encode(ocr) if isinstance(ocr, Mapping) else Path(ocr).read_text(encoding="utf-8-sig")
    document: dict[str, Any] = decode(_native.read(path, words, images))
    return document


class KeptSource(NamedTuple):
    """What a result keeps of its source. A file is read again for the page, so that a long run holds no images."""

    context: Any = ""
    file: str | None = None

    @property
    def text(self) -> str:
        text = self.context.get("text") if isinstance(self.context, Mapping) else self.context
        return text if isinstance(text, str) else ""


def opened(context: Any, show: str | None = None) -> tuple[Any, KeptSource]:
    """What the engine takes as `context`, and what a result keeps of it."""
    if isinstance(context, os.PathLike):
        document = decode(_native.read_for_model(context, show))
        return document, KeptSource(document["text"], os.path.abspath(context))
    if isinstance(context, str):
        _native.check_is_no_file_name(context)
    return context, KeptSource(context if isinstance(context, str | Mapping) else "")


def files_in(folder: os.PathLike[str]) -> list[Path]:
    return sorted(path for path in Path(folder).iterdir() if path.is_file() and not path.name.startswith("."))
