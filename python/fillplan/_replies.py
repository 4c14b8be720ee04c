"""What a client gives, as one whole reply: a stream is read to its end, and an exception may hold an answer."""

from collections.abc import AsyncIterable, Iterable, Mapping
from typing import Any

from . import _native
from ._json import encode, is_sdk_object
from ._stream import plain_chunk


def whole(reply: Any) -> Any:
    if isinstance(reply, Mapping):
        # Bedrock's `converse_stream`.
        return _joined(reply["stream"]) if isinstance(reply.get("stream"), Iterable) else reply
    if _is_whole(reply):
        return reply
    if hasattr(reply, "__enter__"):
        with reply as chunks:
            return _joined(chunks) if isinstance(chunks, Iterable) else reply
    return _joined(reply) if isinstance(reply, Iterable) else reply


async def whole_async(reply: Any) -> Any:
    if isinstance(reply, Mapping) and isinstance(reply.get("stream"), AsyncIterable):
        reply = reply["stream"]
    if isinstance(reply, Mapping) or _is_whole(reply):
        return whole(reply)
    if hasattr(reply, "__aenter__"):
        async with reply as chunks:
            return _joined([chunk async for chunk in chunks]) if isinstance(chunks, AsyncIterable) else reply
    return _joined([chunk async for chunk in reply]) if isinstance(reply, AsyncIterable) else whole(reply)


def _is_whole(reply: Any) -> bool:
    """These can be iterated too."""
    return isinstance(reply, str | bytes | bytearray | list) or is_sdk_object(reply)


def _joined(stream: Iterable[Any]) -> Any:
    chunks = [plain_chunk(chunk) for chunk in stream]
    return "".join(chunks) if chunks and all(isinstance(chunk, str) for chunk in chunks) else chunks


def rejected_reply(failure: Exception) -> Any:
    """The reply inside a client's exception, or None. It is paid for, and the engine says better what is wrong with it."""
    # OpenAI's parser, which LangChain uses, raises for a reply that was cut off.
    if is_sdk_object(completion := getattr(failure, "completion", None)):
        return completion
    if type(failure).__name__ == "ContentFilterFinishReasonError":
        return {"choices": [{"finish_reason": "content_filter", "message": {"role": "assistant", "content": ""}}]}
    # Groq checks an answer itself, and puts it into the body of its error.
    if not isinstance(body := getattr(failure, "body", None), dict):
        return None
    body = body if "error" in body else {"error": body}
    return body if _native.has_rejected_answer(encode(body, repr)) else None
