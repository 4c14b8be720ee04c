"""What must not hang or crash the interpreter. Each runs in one of its own."""

import subprocess
import sys

import pytest

import fillplan

DEEP = """
import fillplan, threading
from typing import Any

def deep():
    text = '{"a":[' * 63 + "1" + "]}" * 63
    schema = {"type": "integer"}
    for _ in range(60):
        schema = {"type": "object", "properties": {"a": schema}}
    value = fillplan.loads(text)
    assert fillplan.loads(text.replace('"', "'") + " Done.") == fillplan.parse(text, Any) == value
    assert fillplan.validate(text, {"type": "object"}, context="1").html()
    assert fillplan.fill(lambda **_: text, {}, "1", target="vllm", examples=[{"context": "", "value": value}]).value == value
    assert fillplan.compile(schema)["fields"] and fillplan.prepare(schema, target="gemini")
    chain = {str(level): {"properties": {"a": {"$ref": f"#/$defs/{level + 1}"}}} for level in range(250)}
    assert fillplan.compile({"$ref": "#/$defs/0", "$defs": chain | {"250": {"type": "integer"}}}, profile="extended")
    stream = fillplan.Stream()
    assert stream.feed(text) == stream.finish() == value
    try:
        fillplan.loads(text[:-1] + ', "b')
    except fillplan.Error as error:
        print(error.type)

threading.stack_size(128 * 1024)
threading.Thread(target=deep).start()
"""

FORKS = """
import fillplan, itertools, os, signal, threading

def work():
    for number in itertools.count():
        fillplan.loads("1")
        fillplan.parse("1", {"title": str(number)})

for _ in range(3):
    threading.Thread(target=work, daemon=True).start()
for number in range(200):
    if not (child := os.fork()):
        signal.alarm(30)
        os._exit(fillplan.parse("0", {"title": f"child {number}"}))
    assert os.waitpid(child, 0)[1] == 0
print("done", flush=True)
os._exit(0)
"""


@pytest.mark.parametrize(
    ("script", "printed"), [(DEEP, "truncated_output\n"), (FORKS, "done\n")], ids=["deep", "forks"]
)
def test_the_interpreter_survives(script, printed):
    run = subprocess.run(
        [sys.executable, "-X", "faulthandler", "-c", script], capture_output=True, text=True, check=False
    )
    assert (run.returncode, run.stdout) == (0, printed), run.stderr


def test_a_long_integer_is_exact_up_to_its_limit():
    assert fillplan.loads("-" + "9" * 30_000) == 1 - 10**30_000
    with pytest.raises(fillplan.Error, match="limit_exceeded"):
        fillplan.loads("9" * 1_000_001)
