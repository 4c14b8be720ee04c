"""Streams, as text and from the providers' own SDKs, against a server on loopback."""

import copy
import json
from typing import Literal

import anthropic
import openai
import pytest
from google import genai
from google.genai import types
from pydantic import BaseModel, field_validator

import fillplan


class Order(BaseModel):
    supplier: str
    status: Literal["paid", "open"]
    boxes: list[int]

    @field_validator("boxes")
    @classmethod
    def has_some(cls, boxes):
        assert boxes, "there must be a box"
        return boxes


PARTS = ['{"supplier": "Har', 'low", "status": "pa', 'id", "boxes": [1', "2]}"]
FRAMES = [
    {"supplier": "Har"},
    {"supplier": "Harlow"},
    {"supplier": "Harlow", "status": "paid", "boxes": []},
    {"supplier": "Harlow", "status": "paid", "boxes": [12]},
]
ORDER = Order.model_validate(FRAMES[-1])
TURNS = [{"role": "user", "content": "Go."}]


def frames(stream, chunks):
    """The different values so far."""
    seen = [None]
    for chunk in chunks:
        if (frame := stream.feed(chunk)) != seen[-1]:
            seen.append(copy.deepcopy(frame))
    return seen[1:]


def assert_streams(chunks):
    stream = fillplan.Stream(Order)
    assert frames(stream, chunks) == FRAMES
    assert (stream.finish(), stream.restarts) == (ORDER, 0)


def refusal(stream):
    with pytest.raises(fillplan.Error) as caught:
        stream.finish()
    return caught.value


def chunk(delta, reason=None):
    choice = {"index": 0, "delta": delta, "finish_reason": reason}
    return {"id": "1", "object": "chat.completion.chunk", "created": 0, "model": "m", "choices": [choice]}


def chat(provider, events):
    provider.replies.append(events)
    client = openai.OpenAI(base_url=provider.url, api_key="none", max_retries=0)
    return client.chat.completions.create(model="m", messages=TURNS, stream=True)


def message_events(block, deltas, reason):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": "1", "type": "message", "role": "assistant", "model": "m", "content": [], "usage": usage}
    return [
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "ping"},
        *({"type": "content_block_delta", "index": 0, "delta": delta} for delta in deltas),
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
        {"type": "message_stop"},
    ]


def test_text_in_a_fence_after_reasoning():
    assert_streams(['<think>{"supplier": "no"}</think>Sure:\n```json\n', *PARTS, "\n```"])


def test_openai_chat(provider):
    usage = {**chunk({}), "choices": [], "usage": {"total_tokens": 9}}
    assert_streams(chat(provider, [*(chunk({"content": part}) for part in PARTS), chunk({}, "stop"), usage]))


def test_openai_tool_call(provider):
    start = chunk({"tool_calls": [{"index": 0, "id": "a", "type": "function", "function": {"name": "order"}}]})
    parts = [chunk({"tool_calls": [{"index": 0, "function": {"arguments": part}}]}) for part in PARTS]
    assert_streams(chat(provider, [start, *parts, chunk({}, "tool_calls")]))


def test_openai_responses(provider):
    item = {"id": "m", "type": "message", "role": "assistant", "status": "completed", "content": []}
    done = {**item, "content": [{"type": "output_text", "text": "".join(PARTS), "annotations": []}]}
    provider.replies.append(
        [
            {"type": "response.created", "response": {"status": "in_progress", "output": []}},
            {"type": "response.output_item.added", "output_index": 0, "item": item},
            *({"type": "response.output_text.delta", "output_index": 0, "delta": part} for part in PARTS),
            {"type": "response.output_text.done", "output_index": 0, "text": "".join(PARTS)},
            {"type": "response.completed", "response": {"status": "completed", "output": [done]}},
        ]
    )
    client = openai.OpenAI(base_url=provider.url, api_key="none", max_retries=0)
    assert_streams(client.responses.create(model="m", input="Go.", stream=True))


def test_anthropic_text_and_tool_call(provider):
    client = anthropic.Anthropic(base_url=provider.url, api_key="none", max_retries=0)
    text = [{"type": "text_delta", "text": part} for part in PARTS]
    arguments = [{"type": "input_json_delta", "partial_json": part} for part in PARTS]
    for events in (
        message_events({"type": "text", "text": ""}, text, "end_turn"),
        message_events({"type": "tool_use", "id": "a", "name": "order", "input": {}}, arguments, "tool_use"),
    ):
        provider.replies += [events, events]
        assert_streams(client.messages.create(model="m", max_tokens=99, messages=TURNS, stream=True))
        with client.messages.stream(model="m", max_tokens=99, messages=TURNS) as helper:
            assert_streams(helper)


def test_gemini(provider):
    parts = [{"candidates": [{"content": {"role": "model", "parts": [{"text": part}]}}]} for part in PARTS]
    provider.replies.append([*parts, {"candidates": [{"finishReason": "STOP"}]}])
    client = genai.Client(api_key="none", http_options=types.HttpOptions(base_url=provider.url))
    assert_streams(client.models.generate_content_stream(model="m", contents="Go."))


def test_a_stream_that_breaks_off_is_no_answer(provider):
    parts = [chunk({"content": part}) for part in (*PARTS[:3], "2]")]
    dropped, failed = fillplan.Stream(Order), fillplan.Stream(Order)
    frames(dropped, chat(provider, parts))
    with pytest.raises(openai.APIError):
        frames(failed, chat(provider, [*parts, {"error": {"message": "busy"}}]))
    assert refusal(dropped).type == refusal(failed).type == "truncated_output"


def test_a_list_of_chunks_is_a_reply(provider):
    chunks = list(chat(provider, [*(chunk({"content": part}) for part in PARTS), chunk({}, "stop")]))
    assert fillplan.parse(chunks, Order) == ORDER


def test_the_type_has_the_last_word():
    stream = fillplan.Stream(Order)
    stream.feed('{"supplier": "a", "status": "paid", "boxes": []}')
    assert "there must be a box" in refusal(stream).retry_prompt


def test_a_restart_gives_a_new_object():
    stream = fillplan.Stream()
    draft = stream.feed('{"a": 0}')
    assert stream.feed("</think>") is None
    assert (stream.feed("[1]"), draft, stream.restarts) == ([1], {"a": 0}, 1)


def test_a_long_string_in_bytes_that_split_characters():
    value, stream = {"a": ["é" * 2000, "x"]}, fillplan.Stream()
    text = json.dumps(value, ensure_ascii=False).encode()
    assert frames(stream, [text[at : at + 7] for at in range(0, len(text), 7)])[-1] == value == stream.finish()


@pytest.mark.parametrize("lost", [object(), "\udc00", {"words": "2, "}])
def test_a_lost_chunk_is_not_forgotten(lost):
    stream = fillplan.Stream()
    stream.feed("[1, ")
    for step in (lambda: stream.feed(lost), lambda: stream.feed("3]"), stream.finish):
        with pytest.raises((TypeError, fillplan.Error)):
            step()
