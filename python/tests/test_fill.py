"""`fill`, native tools and the manual's agent loop, through the providers' own SDKs on loopback."""

import asyncio
import json
import pickle
import re
from pathlib import Path

import boto3
import ollama
import openai
import pytest
from google import genai
from google.genai import types
from pydantic import BaseModel, field_validator
from test_sdks import ORDER, RIGHT, SOURCE, WRONG, Order, candidate, chat, completions, message, messages, text

import fillplan

IMAGE = b"\x89PNG"
TOOLS = [{"type": "function", "function": {"name": "order", "parameters": Order.model_json_schema()}}]
GUESTS = "".join(f"Guest{number} came. Then nothing happened.\n" for number in range(60))


def response(*output):
    return {"id": "1", "object": "response", "created_at": 0, "model": "m", "status": "completed", "output": output}


def converse(*content, stop="end_turn"):
    return {"output": {"message": {"role": "assistant", "content": content}}, "stopReason": stop}


def ollama_reply(**said):
    return {"model": "m", "done": True, "done_reason": "stop", "message": {"role": "assistant", "content": "", **said}}


def responses(provider):
    return openai.OpenAI(base_url=provider.url, api_key="none", max_retries=0).responses.create


def bedrock(provider):
    keys = {"aws_access_key_id": "none", "aws_secret_access_key": "none", "region_name": "us-east-1"}
    return boto3.client("bedrock-runtime", endpoint_url=provider.url, **keys).converse


def guests_in(request):
    return re.findall(r"Guest\d+", request["messages"][1]["content"])


def test_fill_gives_spans_confidence_and_the_clients_replies(provider):
    reply = chat(RIGHT)
    reply["choices"][0]["logprobs"] = {"content": [{"token": RIGHT, "logprob": -1, "bytes": None, "top_logprobs": []}]}
    provider.replies = [chat(WRONG), reply]
    filled = fillplan.fill(completions(provider), Order, SOURCE, model="m")
    assert (filled.value, filled.warnings, len(filled.confidence)) == (ORDER, [], 2)
    assert [SOURCE[span["start"] : span["end"]] for span in filled.grounding] == ["Harlow Paper", "3"]
    assert [reply.choices[0].message.content for reply in filled.replies] == [WRONG, RIGHT]
    assert SOURCE in pickle.loads(pickle.dumps(filled)).html()
    assert filled._repr_html_().startswith("<iframe")


def test_a_result_has_the_same_page():
    assert SOURCE in fillplan.validate(RIGHT, Order, context=SOURCE).html()


def test_fills_grammar_keeps_only_the_shape_and_the_callers_settings_join_it(provider):
    provider.replies = [chat(RIGHT)]
    own = {"structured_outputs": {"disable_any_whitespace": True}}
    fillplan.fill(completions(provider), Order, SOURCE, target="vllm", model="m", extra_body=own)
    sent = provider.requests[0]["structured_outputs"]
    assert sent["disable_any_whitespace"] and "root ::=" in sent["grammar"] and "arlow" not in sent["grammar"]


def test_a_hosted_model_is_asked_for_no_logprobs_unless_the_caller_says_so():
    def create(**request):
        if request.get("logprobs"):
            raise RuntimeError("Unsupported parameter: 'logprobs'")
        return RIGHT

    assert fillplan.fill(create, Order, SOURCE).value == ORDER
    with pytest.raises(RuntimeError):
        fillplan.fill(create, Order, SOURCE, logprobs=True)


def test_responses(provider):
    said = {"type": "message", "id": "m", "role": "assistant", "content": [{"type": "output_text", "text": RIGHT}]}
    provider.replies = [response(said)]
    assert fillplan.fill(responses(provider), Order, SOURCE, target="openai-responses", model="m").value == ORDER
    assert (provider.requests[0]["text"]["format"]["strict"], provider.requests[0]["store"]) == (True, False)


def test_bedrock_gets_the_bytes_of_an_image(provider):
    provider.replies = [converse({"text": WRONG}), converse({"text": RIGHT})]
    turn = {"role": "user", "content": [{"image": {"format": "png", "source": {"bytes": IMAGE}}}]}
    assert fillplan.fill(bedrock(provider), Order, target="bedrock", messages=[turn], modelId="m").value == ORDER
    assert provider.requests[1]["messages"][0]["content"][0]["image"]["source"] == {"bytes": "iVBORw=="}


def test_gemini_gets_its_own_objects(provider):
    provider.replies = [candidate({"text": RIGHT})]
    client = genai.Client(api_key="none", http_options={"base_url": provider.url})
    turn = types.UserContent(parts=[types.Part.from_bytes(data=IMAGE, mime_type="image/png")])
    create = client.models.generate_content
    assert fillplan.fill(create, Order, target="gemini", messages=[turn], model="m").value == ORDER
    assert provider.requests[0]["contents"][0]["parts"][0]["inlineData"]["data"] == "iVBORw=="
    with pytest.raises(TypeError, match="instructions"):
        fillplan.fill(create, Order, SOURCE, target="gemini", model="m", config={"system_instruction": "Be brief."})


def test_ollama_gets_room_for_a_long_source(provider):
    provider.replies = [ollama_reply(content=RIGHT)]
    create, options = ollama.Client(provider.url).chat, ollama.Options(temperature=0)
    assert fillplan.fill(create, Order, SOURCE * 900, target="ollama", model="m", options=options).value == ORDER
    assert provider.requests[0]["options"]["num_ctx"] > 4096 and provider.requests[0]["options"]["temperature"] == 0


def test_mistakes_are_named_before_any_call(provider):
    for create in (messages(provider), responses(provider), bedrock(provider), ollama.Client(provider.url).chat):
        with pytest.raises(TypeError, match="Pass target="):
            fillplan.fill(create, Order, SOURCE, model="m")
    with pytest.raises(TypeError, match="not bytes"):
        fillplan.fill(completions(provider), Order, b"%PDF", model="m")
    with pytest.raises(fillplan.Error, match="context"):
        fillplan.fill(completions(provider), Order, grounding="require", model="m")
    assert not provider.requests


def test_each_sdk_sends_native_tools_and_its_calls_are_restored(provider):
    arguments, turn = json.loads(RIGHT), {"role": "user", "content": SOURCE}
    call = {"id": "a", "type": "function", "function": {"name": "order", "arguments": RIGHT}}
    gemini = genai.Client(api_key="none", http_options={"base_url": provider.url})

    def generate(contents, tools, toolConfig, **_):
        config = {"tools": tools, "toolConfig": toolConfig}
        return gemini.models.generate_content(model="m", contents=contents, config=config)

    for target, create, said, reply in [
        ("openai", completions(provider), turn, chat(None, "tool_calls", tool_calls=[call])),
        (
            "openai-responses",
            responses(provider),
            turn,
            response({"type": "function_call", "call_id": "a", **call["function"]}),
        ),
        (
            "anthropic",
            messages(provider),
            turn,
            message(
                text("Yes."), {"type": "tool_use", "id": "a", "name": "order", "input": arguments}, stop="tool_use"
            ),
        ),
        (
            "gemini",
            generate,
            {"role": "user", "parts": [{"text": SOURCE}]},
            candidate({"functionCall": {"name": "order", "args": arguments}}),
        ),
        (
            "ollama",
            ollama.Client(provider.url).chat,
            turn,
            ollama_reply(tool_calls=[{"function": {"name": "order", "arguments": arguments}}]),
        ),
        (
            "bedrock",
            bedrock(provider),
            {"role": "user", "content": [{"text": SOURCE}]},
            converse({"toolUse": {"toolUseId": "a", "name": "order", "input": arguments}}, stop="tool_use"),
        ),
    ]:
        provider.replies = [reply]
        request = fillplan.prepare(TOOLS, target=target, use="tools", messages=[said])["request"]
        answer = create(**request, **{"modelId" if target == "bedrock" else "model": "m"})
        assert "supplier" in json.dumps(provider.requests[-1])
        assert fillplan.validate(answer, TOOLS, target=target, pick="all").calls[0]["value"] == arguments, target


def test_the_manuals_agent_loop_runs_only_the_calls_that_were_made(provider):
    page = (Path(__file__).parents[2] / "docs/providers.md").read_text()
    loop = page.split("```python\n")[1].split("```")[0]
    calls = [
        {"id": name, "type": "function", "function": {"name": "order", "arguments": arguments}}
        for name, arguments in [("a", RIGHT), ("b", WRONG)]
    ]
    talk = f'If you approve, I would call: {{"name": "order", "arguments": {RIGHT}}}'
    provider.replies, ran = [chat(None, "tool_calls", tool_calls=calls), chat(talk)], []
    client = openai.OpenAI(base_url=provider.url, api_key="none", max_retries=0)
    names = {"fillplan": fillplan, "client": client, "model": "m", "tools": TOOLS, "messages": []}
    exec(loop, names | {"run": lambda name, value: ran.append((name, value)) or "done"})  # noqa: S102
    assert ran == [("order", ORDER.model_dump())]
    results = [turn["content"] for turn in provider.requests[1]["messages"] if turn["role"] == "tool"]
    assert results[0] == "done" and "/boxes" in results[1]


def test_a_validators_refusal_goes_to_the_piece_that_gave_the_value():
    class Guest(BaseModel):
        name: str

        @field_validator("name")
        @classmethod
        def is_no_ghost(cls, name):
            assert name != "Ghost"
            return name

    def create(**request):
        is_retry = len(request["messages"]) > 2
        retried.extend([guests_in(request)] * is_retry)
        names = ["Ghost" if name == "Guest59" and not is_retry else name for name in guests_in(request)]
        return json.dumps({"value": [{"name": name} for name in names]})

    retried = []
    filled = fillplan.fill(create, list[Guest], GUESTS, split=300)
    assert [guest.name for guest in filled.value] == re.findall(r"Guest\d+", GUESTS)
    assert [names[-1] for names in retried] == ["Guest59"]


def test_afill_asks_a_bounded_number_at_once():
    async def create(**request):
        under_way.append(under_way[-1] + 1)
        await asyncio.sleep(0)
        under_way.append(under_way[-1] - 1)
        return json.dumps({"value": guests_in(request)})

    under_way = [0]
    filled = asyncio.run(fillplan.afill(create, list[str], GUESTS, split=200))
    assert (len(filled.value), max(under_way)) == (60, 4)


def test_the_routes_take_pieces():
    pieces = fillplan.prepare(list[str], target="openai", context=GUESTS, split=500)["pieces"]
    answers = [piece | {"output": json.dumps({"value": guests_in(piece["request"])})} for piece in pieces]
    assert len(fillplan.validate(schema=list[str], target="openai", context=GUESTS, pieces=answers).value) == 60
