"""Extracts an invoice with any OpenAI-compatible server, and asks again when fillplan refuses the reply."""

import datetime
import os
import sys
from typing import Literal

import httpx
from openai import OpenAI
from openai.types.chat import ChatCompletionMessageParam
from pydantic import BaseModel

FILLPLAN_URL = os.environ.get("FILLPLAN_URL", "http://127.0.0.1:7411")
MODEL_URL = os.environ.get("MODEL_URL", "http://127.0.0.1:8000/v1")
ATTEMPTS = 3
DOCUMENT = "Invoice from Harlow Paper, issued 5 March 2031. Total due: EUR 1,284.50. Not yet paid."


class Invoice(BaseModel):
    supplier: str
    issued: datetime.date
    total: float
    status: Literal["paid", "open"]


def extract(document: str) -> Invoice:
    client = OpenAI(base_url=MODEL_URL, api_key=os.environ.get("MODEL_API_KEY", "none"))
    model = os.environ.get("MODEL") or client.models.list().data[0].id
    schema = Invoice.model_json_schema()
    messages: list[ChatCompletionMessageParam] = [
        {"role": "system", "content": f"Extract the invoice as JSON that satisfies this schema: {schema}"},
        {"role": "user", "content": document},
    ]
    for _ in range(ATTEMPTS):
        response = client.chat.completions.create(model=model, messages=messages).model_dump(mode="json")
        request = {"response": response, "schema": schema, "context": document, "grounding": "require"}
        reply = httpx.post(f"{FILLPLAN_URL}/validate", json=request).json()
        if "error" not in reply:
            return Invoice.model_validate(reply["value"])
        error = reply["error"]
        print(f"{error['type']}: {error['detail'][0]['msg']}", file=sys.stderr)
        if "retry_prompt" not in error:
            break
        messages.append({"role": "assistant", "content": error["raw_text"]})
        messages.append({"role": "user", "content": error["retry_prompt"]})
    sys.exit("The model gave no usable answer.")


if __name__ == "__main__":
    print(extract(DOCUMENT).model_dump_json())
