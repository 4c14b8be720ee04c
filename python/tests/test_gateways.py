"""Gateways, frameworks and further providers, each with its real package against a server on loopback."""

import datetime
import functools
import json

import groq
import openai
import pytest
import typesafe_sdk
from google import genai
from langchain_openai import ChatOpenAI
from mistralai.client import Mistral
from pydantic import BaseModel
from test_fill import IMAGE, bedrock, converse
from test_sdks import ORDER, RIGHT, SOURCE, WRONG, Order, candidate, chat, completions, message, messages, text

import fillplan


def chunks(*parts):
    deltas = [({"role": "assistant", "content": part}, None) for part in parts] + [({}, "stop")]
    envelope = {"id": "1", "object": "chat.completion.chunk", "created": 0, "model": "m"}
    return [envelope | {"choices": [{"index": 0, "delta": delta, "finish_reason": stop}]} for delta, stop in deltas]


def streamed(events):
    stream = fillplan.Stream(Order)
    for event in events:
        stream.feed(event)
    return stream.finish()


def test_langchain(provider):
    llm = ChatOpenAI(model="m", base_url=provider.url, api_key="none", max_retries=0)
    provider.replies = [chat(WRONG), chat(RIGHT), chunks(RIGHT[:9], RIGHT[9:])]
    filled = fillplan.fill(lambda messages, **rest: llm.invoke(messages, **rest), Order, SOURCE)
    assert filled.value == ORDER and provider.requests[1]["response_format"]["json_schema"]["strict"]
    assert streamed(llm.stream("Go.")) == ORDER


def test_litellm_does_not_pass_a_failed_generation_as_finished(provider):
    # It downloads a table when it is imported, unless the fixture has told it not to.
    import litellm

    provider.replies = [chat(RIGHT), chat(RIGHT[:-1], "error"), chat(RIGHT)]
    settings = {"model": "openai/m", "api_base": provider.url, "api_key": "none"}
    assert fillplan.fill(litellm.completion, Order, SOURCE, **settings).value == ORDER
    assert fillplan.fill(litellm.completion, Order, SOURCE, **settings).value == ORDER
    assert provider.requests[1] == provider.requests[2]


def test_groqs_refused_answer_is_asked_for_again(provider):
    provider.replies = [
        {"error": {"message": "Failed.", "code": "json_validate_failed", "failed_generation": WRONG}},
        chat(RIGHT),
    ]
    create = groq.Groq(base_url=provider.url, api_key="none", max_retries=0).chat.completions.create
    assert fillplan.fill(create, Order, SOURCE, model="m").value == ORDER
    assert provider.requests[1]["messages"][-2]["content"] == WRONG
    provider.replies = [{"error": {"message": "No such model."}}]
    with pytest.raises(groq.BadRequestError):
        fillplan.fill(create, Order, SOURCE, model="m")


def test_mistral(provider):
    client = Mistral(api_key="none", server_url=provider.url)
    provider.replies = [
        chat(RIGHT) | {"usage": {"prompt_tokens": 5, "completion_tokens": 2}},
        chunks(RIGHT[:9], RIGHT[9:]),
    ]
    assert fillplan.fill(client.chat.complete, Order, SOURCE, model="m").usage == {"input": 5, "output": 2}
    assert "supplier" in provider.requests[0]["response_format"]["json_schema"]["schema"]["properties"]
    assert streamed(client.chat.stream(model="m", messages=[{"role": "user", "content": "Go."}])) == ORDER


def test_deepseek_gets_json_mode(provider):
    provider.replies = [chat(RIGHT)]
    assert fillplan.fill(completions(provider), Order, SOURCE, target="deepseek", model="m").value == ORDER
    assert provider.requests[0]["response_format"] == {"type": "json_object"}


def test_a_decision_model(provider):
    class Review(BaseModel):
        polite: bool
        boxes: int

    answers = {
        "/polite": {"type": "noul", "noul": 0.7},
        "/boxes": {"type": "choice", "choice": "3", "confidence": 1, "probabilities": {"3": 1}},
    }
    provider.replies = [{"model": "m", "answers": answers, "usage": {"input_tokens": 9, "output_tokens": 2}}]
    client = typesafe_sdk.TypeSafeClient(api_key="none", base_url=provider.url)
    filled = fillplan.fill(client.system_one, Review, SOURCE, target="systemone", model="m")
    assert (filled.value, filled.usage["input"], filled.doubts[0]["pointer"]) == (
        Review(polite=True, boxes=3),
        9,
        "/polite",
    )
    assert (provider.requests[0]["state"], list(provider.requests[0]["questions"])) == (SOURCE, ["/polite", "/boxes"])


def test_the_keywords_of_a_partial_are_kept(provider):
    provider.replies = [message(text(RIGHT)), chat(RIGHT), candidate({"text": RIGHT})]
    fillplan.fill(functools.partial(messages(provider), model="m", max_tokens=99), Order, SOURCE, target="anthropic")
    fillplan.fill(
        functools.partial(completions(provider), model="m", extra_body={"top_k": 1}), Order, SOURCE, target="vllm"
    )
    client = genai.Client(api_key="none", http_options={"base_url": provider.url})
    fillplan.fill(
        functools.partial(client.models.generate_content, model="m", config={"seed": 7}), Order, SOURCE, target="gemini"
    )
    claude, vllm, gemini = provider.requests
    assert (claude["max_tokens"], vllm["top_k"], gemini["generationConfig"]["seed"]) == (99, 1, 7)
    assert "structured_outputs" in vllm and "responseJsonSchema" in gemini["generationConfig"]


def test_prepare_adds_no_nulls_and_encodes_no_image_twice(provider):
    said = openai.types.chat.ChatCompletionMessage(role="assistant", content="Hello.")
    request = fillplan.prepare(
        Order, target="openai", messages=[{"role": "user", "content": "Hi."}, said], context=SOURCE
    )["request"]
    assert request["messages"][2] == {"role": "assistant", "content": "Hello."}
    turn = {"role": "user", "content": [{"image": {"format": "png", "source": {"bytes": IMAGE}}}]}
    provider.replies = [converse({"text": RIGHT})]
    bedrock(provider)(
        modelId="m", **fillplan.prepare(Order, target="bedrock", messages=[turn], context=SOURCE)["request"]
    )
    assert provider.requests[0]["messages"][0]["content"][0]["image"]["source"] == {"bytes": "iVBORw=="}


def test_the_events_of_openais_stream_helper(provider):
    provider.replies = [chunks(*RIGHT)]
    client = openai.OpenAI(base_url=provider.url, api_key="none")
    with client.chat.completions.stream(model="m", messages=[]) as events:
        assert streamed(events) == ORDER


def test_a_plain_datetime_needs_no_zone_and_keeps_its_plan():
    class Visit(BaseModel):
        at: datetime.datetime

    filled = fillplan.fill(lambda **_: '{"at": "2031-03-05T14:30:00"}', Visit, "On 5 March 2031 at 14:30")
    assert (filled.value.at, filled.doubts) == (datetime.datetime(2031, 3, 5, 14, 30), [])
    assert '"date-time"' not in json.dumps(fillplan.prepare(Visit, target="openai"))
    assert fillplan.compile(Visit)["fields"][0]["format"] == "date-time"
