"""Extracts an invoice with the Python package, which asks again when it refuses the reply."""

import datetime
import os
from typing import Literal

from openai import OpenAI
from pydantic import BaseModel

import fillplan

MODEL_URL = os.environ.get("MODEL_URL", "http://127.0.0.1:8000/v1")
DOCUMENT = "Invoice from Harlow Paper, issued 5 March 2031. Total due: EUR 1,284.50. Not yet paid."


class Invoice(BaseModel):
    supplier: str
    issued: datetime.date
    total: float
    status: Literal["paid", "open"]


client = OpenAI(base_url=MODEL_URL, api_key=os.environ.get("MODEL_API_KEY", "none"))
model = os.environ.get("MODEL") or client.models.list().data[0].id
target = os.environ.get("TARGET", "openai")
create = client.chat.completions.create
filled = fillplan.fill(create, Invoice, DOCUMENT, target=target, model=model, grounding="require")
print(filled.value.model_dump_json())
