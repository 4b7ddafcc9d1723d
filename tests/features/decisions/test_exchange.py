"""Asking before deciding."""

import shutil
from itertools import count

import pytest

from tests import crash
from tests.features.decisions.test_decisions import PLAN, ask
from tests.features.desk.test_queue import answer
from tests.office import Office
from tests.plant import eventually

REPLIES_WITH_THE_COST = """
    for signal in orgos("signal", "list", "--for", role):
        orgos("signal", "reply", signal["id"], "About $400")
"""


def question_to(office, role="cpo"):
    (signal,) = office.signals("--for", role).values()
    return signal


def exchange(office):
    (item,) = office.json("review")
    assert (item["n"], item["kind"]) == (1, "decision")
    return [(turn["speaker"], turn["text"]) for turn in item["exchange"]]


@pytest.mark.parametrize(
    ("words", "question"),
    [
        ("ask tell me the cost", "tell me the cost"),
        ("what would it cost?", "what would it cost?"),
        ("How much is option 2", "How much is option 2"),
        ("yes, but what would it cost?", "yes, but what would it cost?"),
        ("要花多少钱？", "要花多少钱？"),
    ],
)
def test_a_question_goes_to_the_role_and_decides_nothing(office, words, question):
    ask(office, "Drop the free plan?", *PLAN)
    assert answer(office, 1, words)["message"].startswith("Asked cpo. Nothing is decided")
    assert "already" in answer(office, 1, words)["message"]
    signal = question_to(office)
    assert signal["wake"] and question in signal["body"] and "no verdict" in signal["body"]
    assert exchange(office) == [("founder", question)]
    assert "your question is with cpo" in office.run("brief").out


def test_doubt_is_no_question(office):
    ask(office, "Drop the free plan?", *PLAN)
    for words in ("ask", "yes?", "option 2?", "2?", "?", "yes when legal agrees"):
        answer(office, 1, words, code=1)
    assert office.signals() == {}


def test_the_exchange_shows_under_the_decision_until_it_is_settled(plant):
    asked = ask(plant, "Drop the free plan?", *PLAN)
    answer(plant, 1, "what would it cost?")
    plant.work = lambda run: plant.act(
        "cpo", "signal", "reply", question_to(plant)["id"], "About $400 a month"
    )
    plant.run("tick")
    assert plant.woken == ["cpo"] and "what would it cost?" in plant.boots[0]
    for command in (["brief"], ["review", 1], ["decision", "show", asked["id"]]):
        shown = plant.run(*command).out
        assert shown.index("what would it cost?") < shown.index("About $400 a month")
    answer(plant, 1, "and in a year?")
    plant.act("cpo", "signal", "done", question_to(plant)["id"], "--note", "Twice that")
    assert [speaker for speaker, _ in exchange(plant)] == ["founder", "cpo", "founder", "cpo"]
    assert plant.signals() == {}
    answer(plant, 1, "option 1")
    assert plant.json("review") == []


@pytest.mark.slow
def test_serve_wakes_the_role_for_a_question(office):
    office.at(None)
    office.agent(REPLIES_WITH_THE_COST)
    office.write("protocols/schedules.yaml", "jobs: {}\n")
    ask(office)
    with office.spawn("serve") as server:
        try:
            eventually(lambda: office.json("status")["scheduler"]["last_tick"])
            answer(office, 1, "what would it cost?")
            eventually(lambda: "ok" in [run["outcome"] for run in office.json("runs")])
        finally:
            server.terminate()
    assert exchange(office) == [("founder", "what would it cost?"), ("cpo", "About $400")]


def test_a_question_that_is_closed_unanswered_says_so(office):
    ask(office)
    answer(office, 1, "why now?")
    office.act("cpo", "signal", "done", question_to(office)["id"])
    assert "your question was closed with no answer" in office.run("brief").out


def test_an_answer_that_comes_after_the_verdict_is_an_item_of_its_own(office):
    ask(office)
    answer(office, 1, "why now?")
    question = question_to(office)
    answer(office, 1, "no")
    office.act("cpo", "signal", "reply", question["id"], "The bill doubled")
    assert [item["kind"] for item in office.json("review")] == ["reply"]


@pytest.mark.slow
def test_a_question_that_is_killed_and_asked_again_is_sent_once(office, tmp_path, monkeypatch):
    ask(office)
    for point in count(1):
        copy = Office(shutil.copytree(office.root, tmp_path / f"copy{point}"), monkeypatch)
        finished = crash.survives(copy.root, point, "answer", 1, "why now?", "--as", "founder")
        answer(copy, 1, "why now?")
        assert "why now?" in question_to(copy)["body"]
        assert exchange(copy) == [("founder", "why now?")]
        if finished:
            assert point > 1
            return
