"""The providers' own SDKs, against a server on loopback."""

import asyncio
import pickle

import anthropic
import openai
import pytest
from google import genai
from google.genai import types
from pydantic import BaseModel, Field

import fillplan

SOURCE = "Harlow Paper sent 3 boxes."
RIGHT = '{"supplier": "Harlow Paper", "boxes": 3}'
WRONG = '{"supplier": "Harlow Paper", "boxes": 0}'


class Order(BaseModel):
    supplier: str
    boxes: int = Field(gt=0)


ORDER = Order.model_validate_json(RIGHT)


def chat(text, stop="stop", **message):
    choice = {"index": 0, "finish_reason": stop, "message": {"role": "assistant", "content": text, **message}}
    return {"id": "1", "object": "chat.completion", "created": 0, "model": "m", "choices": [choice]}


def message(*content, stop="end_turn"):
    usage = {"input_tokens": 1, "output_tokens": 1}
    return {
        "id": "1",
        "type": "message",
        "role": "assistant",
        "model": "m",
        "content": content,
        "stop_reason": stop,
        "usage": usage,
    }


def text(words):
    return {"type": "text", "text": words}


def candidate(*parts):
    return {"candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}]}


def completions(provider, client=openai.OpenAI):
    return client(base_url=provider.url, api_key="none", max_retries=0).chat.completions.create


def messages(provider, client=anthropic.Anthropic):
    return client(base_url=provider.url, api_key="none", max_retries=0).messages.create


def test_openai_is_asked_again_with_the_retry_prompt(provider):
    provider.replies = [chat(WRONG), chat(RIGHT)]
    assert fillplan.extract(completions(provider), Order, SOURCE, model="m", instructions="Be brief.") == ORDER
    first, second = provider.requests
    assert first == {
        **fillplan.prepare(Order, target="openai", context=SOURCE, instructions="Be brief.", logprobs=False)["request"],
        "model": "m",
    }
    assert second["messages"][:-1] == [*first["messages"], {"role": "assistant", "content": WRONG}]
    assert '"/boxes"' in second["messages"][-1]["content"]


def test_anthropic_gets_its_own_members_and_the_callers(provider):
    provider.replies = [message(), message(text(f'{{"value": [{RIGHT}]}}'))]
    assert fillplan.extract(messages(provider), list[Order], SOURCE, "anthropic", model="m", max_tokens=99) == [ORDER]
    sent = provider.requests[1]
    assert (sent["max_tokens"], sent["output_config"]["format"]["type"]) == (99, "json_schema")
    assert all(turn["content"] for turn in sent["messages"])


def test_gemini_gets_a_config(provider):
    provider.replies = [candidate({"text": WRONG}), candidate({"text": WRONG, "thought": True}, {"text": RIGHT})]
    client = genai.Client(api_key="none", http_options={"base_url": provider.url})
    config = types.GenerateContentConfig(temperature=0.5)
    assert fillplan.extract(client.models.generate_content, Order, SOURCE, "gemini", model="m", config=config) == ORDER
    sent = provider.requests[1]
    assert sent["generationConfig"].keys() == {"temperature", "responseMimeType", "responseJsonSchema"}
    assert "systemInstruction" in sent and [turn["role"] for turn in sent["contents"]] == ["user", "model", "user"]


def test_a_grammar_passes_through_openais_client(provider):
    provider.replies = [chat(RIGHT)]
    assert fillplan.extract(completions(provider), Order, SOURCE, "vllm", model="m", extra_body={"top_k": 1}) == ORDER
    assert provider.requests[0]["top_k"] == 1 and "root ::=" in provider.requests[0]["structured_outputs"]["grammar"]


def test_asynchronous_clients(provider):
    provider.replies = [chat(WRONG), chat(RIGHT), message(text(RIGHT))]
    for create, target in [
        (completions(provider, openai.AsyncOpenAI), "openai"),
        (messages(provider, anthropic.AsyncAnthropic), "anthropic"),
    ]:
        assert asyncio.run(fillplan.aextract(create, Order, SOURCE, target, model="m")) == ORDER
    with pytest.raises(TypeError, match="aextract"):
        fillplan.extract(completions(provider, openai.AsyncOpenAI), Order, SOURCE, model="m")


@pytest.mark.parametrize(
    ("replies", "errors"),
    [
        ([chat('{"code": "print(', "length")], ["truncated_output"]),
        ([chat(None, refusal="No.")], ["refused"]),
        (
            [chat("Hm."), chat(WRONG), chat(RIGHT.replace("3", "4"))],
            ["no_json", "schema_violation", "ungrounded_output"],
        ),
    ],
)
def test_the_last_error_lists_the_attempts(provider, replies, errors):
    provider.replies = [*replies, chat(RIGHT)]
    with pytest.raises(fillplan.Error) as raised:
        fillplan.extract(completions(provider), Order, SOURCE, model="m", grounding="require")
    error = pickle.loads(pickle.dumps(raised.value))
    assert [attempt.type for attempt in error.attempts] == errors and len(provider.requests) == len(errors)
    assert all(name in str(error) for name in errors)


def test_what_would_be_lost_in_silence_is_said(provider):
    provider.replies = [chat(RIGHT)]
    with pytest.warns(UserWarning, match="source_too_long"):
        fillplan.extract(completions(provider), Order, SOURCE * 2000, "llama.cpp", model="m", grounding="require")


def test_each_sdks_tools_and_calls_are_read():
    schema = Order.model_json_schema()
    calls = [
        {"id": "a", "type": "function", "function": {"name": "Order", "arguments": arguments}}
        for arguments in (RIGHT, WRONG)
    ]
    blocks = [
        {"type": "tool_use", "id": "a", "name": "Order", "input": {**ORDER.model_dump(), "boxes": boxes}}
        for boxes in (3, 0)
    ]
    items = [
        {"type": "function_call", "call_id": "a", "name": "Order", "arguments": arguments}
        for arguments in (RIGHT, WRONG)
    ]
    parts = [types.Part.from_function_call(name="Order", args=block["input"]) for block in blocks]
    declared = types.Schema(type="OBJECT", properties={"boxes": types.Schema(type="INTEGER", minimum=1)})
    response = {"id": "1", "object": "response", "created_at": 0, "model": "m", "status": "completed", "output": items}
    for reply, tools in [
        (
            openai.types.chat.ChatCompletion(**chat(None, "tool_calls", tool_calls=calls)),
            [openai.pydantic_function_tool(Order)],
        ),
        (
            openai.types.responses.Response(**response, parallel_tool_calls=True, tool_choice="auto", tools=[]),
            [openai.types.responses.FunctionTool(type="function", name="Order", parameters=schema)],
        ),
        (
            anthropic.types.Message(**message(text("I will order."), *blocks, stop="tool_use")),
            [anthropic.types.ToolParam(name="Order", input_schema=schema)],
        ),
        (
            types.GenerateContentResponse(**candidate(*parts)),
            types.Tool(function_declarations=[types.FunctionDeclaration(name="Order", parameters=declared)]),
        ),
    ]:
        good, bad = fillplan.validate(reply, tools, pick="all").calls
        assert (good["value"], bad["error"]["detail"][0]["loc"]) == (ORDER.model_dump(), ["output", "boxes"])
