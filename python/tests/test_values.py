import copy
import dataclasses
import datetime
import multiprocessing
import pickle
import subprocess
import sys
import threading
from concurrent.futures import ProcessPoolExecutor
from decimal import Decimal
from pathlib import Path
from typing import Annotated

import pytest
from pydantic import BaseModel, ConfigDict, Field, field_validator

import fillplan


class Line(BaseModel):
    model_config = ConfigDict(strict=True)
    price: Decimal
    code: float | str = 0


class Invoice(BaseModel):
    supplier: str = Field(alias="from")
    sent: datetime.datetime | None = None
    lines: list[Line] = []

    @field_validator("supplier")
    @classmethod
    def is_known(cls, name):
        if name == "Nobody":
            raise ValueError("name a real supplier")
        return name


def refusal(call, *arguments, **members):
    with pytest.raises(fillplan.Error) as raised:
        call(*arguments, **members)
    return raised.value


def test_loads_keeps_types_order_and_integers_of_any_size():
    value = fillplan.loads("Sure: {'z': 1.0, 'a': [None, True, -0, 1e2, 'é😀'], 'n': -18446744073709551617,}")
    assert repr(value) == "{'z': 1.0, 'a': [None, True, 0, 100.0, 'é😀'], 'n': -18446744073709551617}"
    assert fillplan.loads("1" + "0" * 50_000) == 10**50_000
    assert refusal(fillplan.loads, "[1" + "0" * 5000 + ", 2").partial == [10**5000]
    assert fillplan.loads(b'\xef\xbb\xbf{"a": 1}') == {"a": 1}


def test_many_keys_do_not_mix():
    value = {f"key{n}": n for n in range(5000)}
    assert fillplan.loads(repr(value)) == fillplan.loads(repr(value)) == value


def test_a_guess_is_refused_unless_it_is_asked_for():
    text = '{"a": 1, "a": 2}'
    assert (
        refusal(fillplan.loads, text).type == refusal(fillplan.parse, text, dict[str, int]).type == "ambiguous_output"
    )
    assert fillplan.loads(text, warnings="report") == {"a": 2}
    assert refusal(fillplan.validate, text).guess == {"a": 2}
    assert (
        refusal(fillplan.loads, text, pick="all").type
        == refusal(fillplan.loads, text, pik="last").type
        == "invalid_request"
    )


def test_a_value_with_nothing_to_ground_is_no_guess():
    assert fillplan.parse("[]", list[str], context="Nothing.", grounding="require") == []
    assert (
        refusal(fillplan.parse, '["Ida"]', list[str], context="Nothing.", grounding="require").type
        == "ungrounded_output"
    )


def test_parse_builds_the_type_with_every_digit():
    text = (
        '{"from": "Ida", "sent": "2031-03-05T10:00:00", "lines": [{"price": 0.10000000000000000000010, "code": 1.5},]}'
    )
    invoice = fillplan.parse(text, Invoice)
    assert (invoice.supplier, invoice.sent) == ("Ida", datetime.datetime.fromisoformat("2031-03-05T10:00"))
    assert (str(invoice.lines[0].price), invoice.lines[0].code) == ("0.10000000000000000000010", 1.5)
    assert str(fillplan.parse("[12.50, null]", list[Decimal | None])[0]) == "12.50"
    assert fillplan.compile(Line, profile="extended")["fields"][0]["mode"] == "extract.number"


def test_a_schema_is_a_dict_or_any_type_that_pydantic_takes():
    point = dataclasses.make_dataclass("Point", [("x", int)])
    assert fillplan.parse("{x: 1}", point) == point(1)
    assert fillplan.parse("[1, 'a']", tuple[int, str]) == (1, "a")
    assert fillplan.parse("[1]", Annotated[list[int], {"unhashable": []}]) == [1]
    assert fillplan.parse("[1]", {"type": "array"}) == [1]


def test_a_failing_validator_is_a_violation_with_a_retry_prompt():
    error = refusal(fillplan.parse, 'Here: {"from": "Nobody"}', Invoice)
    assert (error.type, error.raw_text) == ("schema_violation", 'Here: {"from": "Nobody"}')
    assert '"/from": Value error, name a real supplier' in error.retry_prompt
    assert str(error) == "schema_violation: at output/from: Value error, name a real supplier"


def test_an_errors_text_has_the_place_and_stays_text():
    assert str(refusal(fillplan.loads, '{\n"a": NaN}')).startswith("malformed_json: at output: Line 2, column 6: ")
    assert "\x1b" not in str(refusal(fillplan.parse, '{"\\u001b[2J": 1}', {"additionalProperties": False}))


def test_hostile_input_is_an_exception():
    assert (
        refusal(fillplan.loads, '"\ud800"').type
        == refusal(fillplan.validate, "1", {}, context="\ud800").type
        == "invalid_request"
    )
    assert refusal(fillplan.loads, "[" * 100_000).type == "limit_exceeded"
    assert refusal(fillplan.loads, " " * (9 << 20)).type == "payload_too_large"
    assert refusal(fillplan.validate, None).type == "invalid_request"
    deepest = "[" * 128 + "]" * 128
    assert str(fillplan.validate(deepest).value) == deepest
    with pytest.raises(TypeError, match="object cannot be written as JSON"):
        fillplan.validate(object())


def test_results_and_errors_cross_processes():
    result = fillplan.validate("{a: 1}")
    assert pickle.loads(pickle.dumps(result)) == copy.deepcopy(result) == result
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert pool.submit(fillplan.validate, "{a: 1}").result() == result
        error = pool.submit(fillplan.loads, '{"a": 1, "b": [').exception()
    assert (type(error), error.type, error.partial) == (fillplan.Error, "truncated_output", {"a": 1})


def test_long_work_releases_the_gil():
    """With switching turned off, the other thread can run only while the engine has let go."""
    text, started, steps = repr(["word"] * 300_000), threading.Event(), []
    other = threading.Thread(target=lambda: (started.wait(), steps.append("other")))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        other.start()
        started.set()
        fillplan.loads(text)
        steps.append("loads")
    finally:
        sys.setswitchinterval(interval)
    other.join()
    assert steps == ["other", "loads"]


def test_pydantic_is_not_needed():
    code = (
        "import sys; sys.modules['pydantic'] = None; import fillplan; print(fillplan.parse('[1,]', {'type': 'array'}))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[1]\n"


def test_a_type_checker_sees_the_type(tmp_path):
    program = """
import fillplan
class Invoice: ...
reveal_type(fillplan.parse("", Invoice))
reveal_type(fillplan.extract(print, list[Invoice], ""))
"""
    printed = subprocess.check_output(
        [sys.executable, "-m", "mypy", "--strict", "-c", program], text=True, cwd=tmp_path
    )
    assert '"__main__.Invoice"' in printed and 'list[__main__.Invoice]"' in printed


def test_the_manuals_example_runs():
    page = (Path(__file__).parents[2] / "docs/python.md").read_text()
    subprocess.run([sys.executable, "-c", page.split("```python")[1].split("```")[0]], check=True)
