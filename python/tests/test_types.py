"""Types whose JSON Schema alone would be read otherwise than Pydantic reads them."""

import dataclasses
import enum
import json
import re
import uuid
from decimal import Decimal
from typing import Annotated, Literal

import pytest
from pydantic import AliasChoices, AliasPath, BaseModel, BeforeValidator, Field, NaiveDatetime

import fillplan


def test_a_validator_sees_a_decimal_as_it_was_written():
    german = BeforeValidator(lambda x: x.replace(".", "").replace(",", ".") if isinstance(x, str) else x)
    assert fillplan.parse("[12.5, 2]", list[Annotated[Decimal, german]]) == [Decimal("12.5"), 2]


def test_a_union_takes_a_float_unless_it_would_lose_digits():
    short, long = fillplan.parse("[0.1, 0.12345678901234567890]", list[Decimal | float])
    assert (type(short), long) == (float, Decimal("0.12345678901234567890"))


@pytest.mark.parametrize(("pattern", "fitting"), [(r"^\w+$", "Müller"), (re.compile("^abc$", re.IGNORECASE), "ABC")])
def test_a_pattern_means_what_it_means_to_pydantic(pattern, fitting):
    names = list[Annotated[str, Field(pattern=pattern)]]
    assert fillplan.parse(f'["{fitting}"]', names) == [fitting]
    with pytest.raises(fillplan.Error, match="schema_violation"):
        fillplan.parse('["a b"]', names)


def test_an_infinite_default_and_numbered_keys_are_taken():
    class Level(enum.IntEnum):
        LOW = 1

    class Budget(BaseModel):
        most: float = float("inf")
        counts: dict[Level, int]

    assert fillplan.parse('{"counts": {"1": 2}}', Budget) == Budget(counts={Level.LOW: 2})


def test_an_example_may_be_an_instance_of_the_type():
    @dataclasses.dataclass
    class Order:
        id: uuid.UUID

    examples = [{"context": "", "value": Order(uuid.UUID(int=1))}]
    shown = fillplan.prepare(Order, target="openai", examples=examples)["request"]["messages"][2]["content"]
    assert fillplan.parse(shown, Order) == examples[0]["value"]


def test_the_callers_settings_join_the_schema():
    def create(**request):
        assert request["output_config"].keys() == {"format", "effort"}
        return '{"value": "a"}'

    assert fillplan.extract(create, Literal["a", "b"], "a", "anthropic", output_config={"effort": "low"}) == "a"


def sent_schema(wanted):
    return fillplan.prepare(wanted, target="openai")["request"]["response_format"]["json_schema"]["schema"]


def test_the_type_has_the_last_word():
    class Finding(BaseModel):
        tags: Annotated[set[str], BeforeValidator(lambda tags: tags or [])]

    assert fillplan.parse('{"tags": null}', Finding).tags == set()
    assert fillplan.parse('{"tags": ["a", "a"]}', Finding).tags == {"a"}
    assert fillplan.validate('{"tags": null}', Finding).value == {"tags": None}
    with pytest.raises(fillplan.Error, match="schema_violation"):
        fillplan.validate('{"tags": 1}', Finding)


def test_a_second_alias_is_read_and_not_asked_for():
    class Person(BaseModel):
        name: str | None = Field(None, validation_alias=AliasChoices("name", "called"))

    assert fillplan.parse('{"called": "Ida"}', Person).name == "Ida"
    assert list(sent_schema(Person)["properties"]) == ["name"]


def test_an_alias_path_is_asked_for_as_it_is_read():
    class Person(BaseModel):
        city: str = Field(validation_alias=AliasPath("address", "city"))
        name: str = Field(validation_alias=AliasPath("names", 0))

    reply = '{"address": {"city": "Cork"}, "names": {"item_1": "Ida"}}'
    person = fillplan.extract(lambda **_: reply, Person, "Ida of Cork", retries=0)
    assert (person.city, person.name, sent_schema(Person)["required"]) == ("Cork", "Ida", ["address", "names"])


def test_the_request_allows_a_naive_time_and_names_the_numbered_keys():
    assert re.search(sent_schema(NaiveDatetime)["properties"]["value"]["pattern"], "2031-03-05T14:00:00")
    assert '"417"' in json.dumps(sent_schema(dict[enum.IntEnum("Gate", {"NORTH": 417, "SOUTH": 862}), float]))
