"""Turns a schema into the request for a language model, and recovers and validates the reply."""

from . import _native
from ._extract import aextract, extract
from ._fill import Filled, afill, fill
from ._replies import Error, Result
from ._routes import compile, loads, parse, prepare, validate
from ._stream import Stream

__all__ = [
    "Error",
    "Filled",
    "Result",
    "Stream",
    "aextract",
    "afill",
    "compile",
    "extract",
    "fill",
    "loads",
    "parse",
    "prepare",
    "validate",
]
__version__: str = _native.VERSION

# Tracebacks and pickles then use the public names.
Error.__module__ = Filled.__module__ = Result.__module__ = Stream.__module__ = __name__
