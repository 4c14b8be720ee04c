"""From a folder of PDFs to the page for a reviewer: review_invoices.py [PAGE]."""

import os
import sys
from pathlib import Path

from openai import OpenAI
from pydantic import BaseModel

import fillplan


class Invoice(BaseModel):
    supplier: str
    total: float


client = OpenAI(
    base_url=os.environ.get("MODEL_URL", "http://127.0.0.1:8000/v1"), api_key=os.environ.get("MODEL_API_KEY", "none")
)
model = os.environ.get("MODEL") or client.models.list().data[0].id
folder = Path(__file__).parent / "invoices"

results = dict(fillplan.fill_many(client.chat.completions.create, Invoice, folder, model=model))
Path(sys.argv[1] if sys.argv[1:] else "review.html").write_text(fillplan.review(results), encoding="utf-8")
for row in fillplan.export(results):
    print(Path(row["id"]).name, row["status"], row.get("total"))
