"""Turns a schema into the request for a language model, and recovers and validates the reply."""

from . import _native
from ._documents import read
from ._error import Error
from ._extract import aextract, extract
from ._fill import afill, fill
from ._many import Run, fill_many
from ._results import Filled, Result, export, review
from ._routes import compile, loads, parse, prepare, validate
from ._score import Score, learn, score
from ._stream import Stream

__all__ = [
    "Error",
    "Filled",
    "Result",
    "Run",
    "Score",
    "Stream",
    "aextract",
    "afill",
    "compile",
    "export",
    "extract",
    "fill",
    "fill_many",
    "learn",
    "loads",
    "parse",
    "prepare",
    "read",
    "review",
    "score",
    "validate",
]
__version__: str = _native.VERSION

# Tracebacks and pickles then use the public names.
for _class in (Error, Filled, Result, Run, Score, Stream):
    _class.__module__ = __name__
