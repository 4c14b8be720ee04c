"""Journals, opinions, runs of many documents and their scores."""

import asyncio
import functools
import gc
import pickle
import re
import threading
import weakref

import pytest
from pydantic import BaseModel, model_validator
from test_sdks import ORDER, RIGHT, SOURCE, Order, chat

import fillplan

GUESTS = "".join(f"Guest{number} came. Then nothing happened.\n" for number in range(60))


def billed(text):
    return chat(text) | {"usage": {"prompt_tokens": 100, "completion_tokens": 10}}


@pytest.mark.parametrize("concurrency", [1, 4])
def test_a_clients_error_loses_no_reply(tmp_path, concurrency):
    asked = []

    def create(messages, **_):
        asked.append(text := messages[1]["content"])
        if "Guest30 " in text and asked.count(text) == 1:
            raise ConnectionError
        return billed(repr({"value": re.findall(r"Guest\d+", text)}))

    run = functools.partial(
        fillplan.fill,
        create,
        list[str],
        GUESTS,
        model="m",
        split=400,
        journal=tmp_path / "run",
        concurrency=concurrency,
    )
    with pytest.raises(ConnectionError) as raised:
        run()
    assert raised.value.usage["input"] == 100 * len(raised.value.replies) == 100 * (len(asked) - 1)
    assert run(timeout=60).value == re.findall(r"Guest\d+", GUESTS) and len(asked) == len(set(asked)) + 1


def test_a_journal_knows_the_model_of_a_partial(tmp_path):
    models = []
    for model in "aab":
        create = functools.partial(lambda model, **_: models.append(model) or RIGHT, model=model)
        fillplan.fill(create, Order, SOURCE, journal=tmp_path / "run")
    assert models == ["a", "b"]


def test_listed_opinions_are_asked_at_the_same_time_each_with_its_own_settings():
    both, sent = threading.Barrier(2, timeout=60), {}

    def create(model, **body):
        sent[model] = body.get("seed")
        both.wait()
        return billed(RIGHT if model == "a" else RIGHT.replace("3", "4"))

    filled = fillplan.fill(create, Order, SOURCE, model="a", seed=7, opinions=[{"target": "vllm", "model": "b"}])
    assert (filled.value, sent, filled.usage) == (ORDER, {"a": 7, "b": None}, {"input": 200, "output": 20})
    assert filled.doubts == [
        {
            "pointer": "/boxes",
            "doubt": 0.5,
            "reasons": ["disputed"],
            "rivals": [{"value": 4, "answers": [1], "reasons": ["missing"]}],
        }
    ]


def test_a_vote_that_the_type_refuses_yields_to_the_first_answer():
    class Sum(BaseModel):
        a: int
        b: int
        total: int

        @model_validator(mode="after")
        def adds_up(self):
            assert self.a + self.b == self.total
            return self

    answers = iter(["{a: 1, b: 1, total: 2}", "{a: 1, b: 2, total: 3}", "{a: 2, b: 1, total: 3}"])

    async def create(**_):
        return next(answers)

    filled = asyncio.run(fillplan.afill(create, Sum, "1 1 2 3", opinions=3))
    assert (filled.value.total, len(filled.doubts)) == (2, 3)


def test_a_run_goes_on_past_refusals_and_is_scored_and_reviewed():
    def create(messages, **_):
        if "offline" in messages[1]["content"]:
            raise ConnectionError("No route.")
        return billed(RIGHT if "Harlow" in messages[1]["content"] else "Hm.")

    run = fillplan.fill_many(
        create, Order, {"a": SOURCE, "b": "A blank page.", "c": "offline", "d": "Harlow Paper"}, retries=0
    )
    results = dict(run)
    assert [getattr(result, "type", "ok") for result in results.values()] == ["ok", "no_json", "invalid_request", "ok"]
    assert (run.usage, run.refused, type(results["c"].__cause__)) == ({"input": 300, "output": 30}, 2, ConnectionError)
    score = pickle.loads(
        pickle.dumps(fillplan.score({"id": id, "label": ORDER, "value": result} for id, result in results.items()))
    )
    assert (score["totals"]["right"], score["totals"]["missed"], len(score["review"])) == (4, 4, 2)
    assert str(score).startswith("50.0 % of 8 fields are right") and "<svg" in score.html()
    assert "A blank page." in fillplan.review(results)


def test_a_run_reads_its_documents_as_it_goes_and_stops_for_a_client_that_always_fails():
    read = []

    def documents():
        for number in range(10_000):
            read.append(number)
            yield number, SOURCE

    def create(**_):
        raise PermissionError

    with pytest.raises(PermissionError):
        list(fillplan.fill_many(create, Order, documents()))
    assert len(read) < 50


def test_a_stream_that_failed_frees_its_callers_locals():
    class Local:
        pass

    def handler():
        local, stream = Local(), fillplan.Stream()
        with pytest.raises(fillplan.Error, match="Overloaded"):
            stream.feed({"error": {"message": "Overloaded"}})
        return weakref.ref(local)

    local = handler()
    gc.collect()
    assert local() is None
