"""Files as sources, and the way from a run over lessons to a table."""

import asyncio
import json
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import boto3
import ollama
import pytest
from google import genai
from pydantic import BaseModel
from test_sdks import candidate, chat

import fillplan

EXAMPLES = Path(__file__).parents[2] / "examples"
BILL = EXAMPLES / "invoices/harlow-1041.pdf"
RIGHT = '{"supplier": "Harlow Paper", "total": 1284.5}'


class Invoice(BaseModel):
    supplier: str
    total: float


def says(text):
    return lambda **_: chat(text)


def test_a_path_is_read_and_its_result_keeps_no_image():
    filled = asyncio.run(fillplan.afill(says(RIGHT), Invoice, BILL))
    assert filled.grounding[1]["boxes"][0]["page"] == 1 and not filled.doubts
    assert b"data:image" not in pickle.dumps(filled) and "data:image/jpeg" in filled.html()


def test_a_files_name_is_never_the_source():
    with pytest.raises(fillplan.Error, match="name of a file"):
        fillplan.fill(says(RIGHT), Invoice, str(BILL))


def test_a_bad_file_in_a_folder_costs_no_other(tmp_path):
    shutil.copy(BILL, tmp_path / "b.pdf")
    (tmp_path / "a.pdf").write_bytes(BILL.read_bytes()[:5000])
    (tmp_path / ".DS_Store").write_text("")
    results = dict(fillplan.fill_many(says(RIGHT), Invoice, tmp_path))
    assert [(Path(row["id"]).name, row["status"]) for row in fillplan.export(results)] == [
        ("a.pdf", "refused"),
        ("b.pdf", "accepted"),
    ]
    assert "a.pdf: it is damaged" in str(results[str(tmp_path / "a.pdf")])


def test_each_sdk_sends_a_page_encoded_once(provider):
    image = fillplan.read(BILL)["pages"][0]["image"].split(",")[1]
    gemini = genai.Client(api_key="none", http_options={"base_url": provider.url})
    keys = {"aws_access_key_id": "none", "aws_secret_access_key": "none", "region_name": "us-east-1"}
    bedrock = boto3.client("bedrock-runtime", endpoint_url=provider.url, **keys).converse
    turn = {"role": "assistant", "content": [{"text": RIGHT}]}
    for create, reply, settings in [
        (gemini.models.generate_content, candidate({"text": RIGHT}), {"target": "gemini", "model": "m"}),
        (bedrock, {"output": {"message": turn}, "stopReason": "end_turn"}, {"target": "bedrock", "modelId": "m"}),
        (
            ollama.Client(provider.url).chat,
            {"message": {"role": "assistant", "content": RIGHT}, "done": True},
            {"target": "ollama", "model": "m"},
        ),
    ]:
        provider.replies = [reply]
        assert fillplan.extract(create, Invoice, BILL, show="images", **settings).total == 1284.5
        assert image in json.dumps(provider.requests[-1]).replace("-", "+").replace("_", "/")


def test_the_wheel_has_the_command():
    done = subprocess.run(
        [sys.executable, "-m", "fillplan", "read", BILL, "missing.pdf"], capture_output=True, text=True, check=False
    )
    assert done.returncode == 2 and json.loads(done.stdout)["context"] == fillplan.read(BILL)


def test_lessons_from_results_route_the_next_run():
    def lines(name):
        return [json.loads(line) for line in (EXAMPLES / "receipts" / name).read_text().splitlines()]

    def run(name, **members):
        return {
            line["id"]: fillplan.validate(None, schema, context=line["context"], answers=line["answers"], **members)
            for line in lines(name)
        }

    schema = json.loads((EXAMPLES / "receipts/schema.json").read_text())
    first = run("answers.jsonl")
    learned = fillplan.learn(
        [{"label": label["value"], "value": first[label["id"]]} for label in lines("labels.jsonl")], schema
    )
    assert learned["totals"]["accuracy"] == 0.98 and "had not seen" in repr(learned)
    second = run("week-2.jsonl", lessons=learned["lessons"])
    assert {row["status"] for row in fillplan.export(second)} == {"accepted", "pending"}
    assert {row["status"] for row in fillplan.export(second, EXAMPLES / "receipts/corrections.jsonl")} == {
        "accepted",
        "reviewed",
    }


def test_a_bare_value_cannot_pass_for_an_accepted_result():
    with pytest.raises(TypeError, match="lost its doubts"):
        fillplan.export({"a": Invoice(supplier="Harlow Paper", total=1)})
