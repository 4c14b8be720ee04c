"""Tries /prepare's grammars in the real engines, and times them by the size of the source.

Usage: grammars.py LLAMA_CPP_URL TOKENIZER, such as http://127.0.0.1:8080 HuggingFaceTB/SmolLM2-360M-Instruct.
Needs the packages fillplan and xgrammar, and a llama-server that runs the same model.
"""

import json
import re
import sys
import time
import urllib.request
from pathlib import Path
from typing import Any

import xgrammar
from transformers import AutoTokenizer

import fillplan

TEXT = {"type": "string"}
PERSON = {"type": "object", "properties": {"name": TEXT, "boss": {"$ref": "#/$defs/person"}}, "required": ["name"]}
EVERY_CONSTRUCT = {
    "type": "object",
    "properties": {
        "who": {"$ref": "#/$defs/person"},
        "quotes": {"type": "array", "items": TEXT, "minItems": 1},
        "pair": {"type": "array", "prefixItems": [TEXT, {"type": "number"}], "items": False, "minItems": 2},
        "when": {"anyOf": [{"type": "string", "format": "date-time"}, {"enum": ["never", 0]}, {"type": "null"}]},
        "counts": {"type": "object", "additionalProperties": {"type": "integer"}},
    },
    "required": ["who", "quotes", "pair", "when"],
    "$defs": {"person": PERSON},
}
# A source, and a span of it.
SOURCES = [
    ('Ida said "stop" 3 times on 5 March 2031.', 'said "stop"'),
    ("Copy C:\\new\\table to 3 places,\n\tthen wait.", "C:\\new\\table to 3 places,\n\tthen"),
    ("王小明在北京买了3本书。😀", "北京买了3本书。😀"),
    ('3 x"\nroot ::= "y" | [a-z]* # <|im_end|>\x01', 'root ::= "y"'),
]
KILOBYTES = [2, 8, 32]


def ask(url: str, request: dict[str, Any]) -> tuple[dict[str, Any], float]:
    body = json.dumps({"temperature": 0, "max_tokens": 300, **request}).encode()
    started = time.perf_counter()
    sent = urllib.request.Request(f"{url}/v1/chat/completions", body, {"Content-Type": "application/json"})
    return json.load(urllib.request.urlopen(sent)), time.perf_counter() - started


def check(url: str, compiler: Any) -> None:
    for source, span in SOURCES:
        request = fillplan.prepare(EVERY_CONSTRUCT, target="llama.cpp", context=source)["request"]
        compiled = compiler.compile_grammar(request["grammar"])
        for quote, is_held in [(span, True), ("Invented", False)]:
            person = {"name": span, "boss": {"name": span}}
            value = {"who": person, "quotes": [quote], "pair": [span, 3], "when": 0, "counts": {"a": 3}}
            matcher = xgrammar.GrammarMatcher(compiled)
            assert matcher.accept_string(json.dumps(value, ensure_ascii=False)) == is_held, (source, quote)
        reply, _ = ask(url, request)
        result = fillplan.validate(reply, EVERY_CONSTRUCT, target="llama.cpp", context=source, grounding="require")
        assert result.confidence, reply
        print("held:", json.dumps(result.value, ensure_ascii=False))


def measure(url: str, compiler: Any, tokenizer: Any, kilobytes: int) -> None:
    """The source is this manual's prose. The model is not shown it, so the grammar overrules it at nearly every token."""
    pages = sorted((Path(__file__).parent.parent / "docs").glob("*.md"))
    words = re.findall(r"[A-Za-z]+[.,]?", " ".join(page.read_text() for page in pages))
    source = " ".join(words)[: kilobytes * 1024]
    schema = {"type": "array", "items": TEXT, "minItems": 12}
    grammar = fillplan.prepare(schema, target="llama.cpp", context=source)["request"]["grammar"]

    plain = {"messages": [{"role": "user", "content": "List twenty fruits as a JSON array."}], "max_tokens": 40}
    ask(url, plain)
    free, free_seconds = ask(url, plain)
    held, held_seconds = ask(url, {**plain, "grammar": grammar})
    load = ask(url, {**plain, "grammar": grammar, "max_tokens": 1})[1] - ask(url, {**plain, "max_tokens": 1})[1]
    each = (held_seconds - load) / held["usage"]["completion_tokens"] - free_seconds / free["usage"][
        "completion_tokens"
    ]

    started = time.perf_counter()
    matcher = xgrammar.GrammarMatcher(compiler.compile_grammar(grammar))
    compiled = time.perf_counter()
    mask = xgrammar.allocate_token_bitmask(1, len(tokenizer))
    tokens = tokenizer.encode(json.dumps([word.strip(".,") for word in words[:12]]))
    for token in tokens:
        matcher.fill_next_token_bitmask(mask)
        assert matcher.accept_token(token)
    figures = [load, each, compiled - started, (time.perf_counter() - compiled) / len(tokens)]
    print(
        f"| {kilobytes} KiB | {len(grammar) // 1024} KiB |",
        " | ".join(f"{1000 * figure:.1f}" for figure in figures),
        "|",
    )


def main(url: str, model: str) -> None:
    tokenizer = AutoTokenizer.from_pretrained(model)
    compiler = xgrammar.GrammarCompiler(xgrammar.TokenizerInfo.from_huggingface(tokenizer), cache_enabled=False)
    check(url, compiler)
    print("| source | grammar | llama.cpp: load, ms | each token, ms | xgrammar: load, ms | each token, ms |")
    for kilobytes in KILOBYTES:
        measure(url, compiler, tokenizer, kilobytes)


if __name__ == "__main__":
    main(*sys.argv[1:])
