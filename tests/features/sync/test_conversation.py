"""Talking with a role, and asking it before deciding, where it runs on another clone."""

import pytest

from orgos.features.talk import remote
from tests.features.decisions.test_decisions import ask
from tests.features.decisions.test_exchange import REPLIES_WITH_THE_COST, exchange

pytestmark = pytest.mark.slow


def start(fleet, agent):
    """`cto` runs on the second machine."""
    fleet.a.write("roles/cto.md", "---\nmachine: b\n---\nYou build it.\n")
    fleet.a.write("protocols/schedules.yaml", "jobs: {}\n")
    fleet.a.agent(agent)
    fleet.a.append("company/company.yaml", "sync: yes\nsync_paths: [agent.py]\n")
    a, b = fleet.start("b")
    b.run("tick")
    fleet.converge()
    return a, b


def talk_while_b_ticks(a, b, monkeypatch, words):
    monkeypatch.setattr(remote, "SECONDS_BETWEEN_SYNCS", 0.2)

    def wait(company, role, turn, machine, show_waiting):
        def tick_there():
            show_waiting()
            with b.spawn("tick") as process:
                a.enter()
                process.communicate()

        return real_wait(company, role, turn, machine, tick_there)

    real_wait = remote.wait
    with monkeypatch.context() as patch:
        patch.setattr(remote, "wait", wait)
        return a.run("talk", "cto", words, "--as", "founder", code=None)


def test_talk_waits_for_the_other_machines_answer_and_goes_on_in_its_thread(fleet, monkeypatch):
    a, b = start(fleet, "print(os.environ['ORGOS_MACHINE'], 'Shorter' in boot, 'Draft a post' in boot)")
    first = talk_while_b_ticks(a, b, monkeypatch, "Draft a post")
    assert (first.code, first.out) == (0, "b False True\n")
    assert "cto runs on b. Waiting" in first.err
    assert talk_while_b_ticks(a, b, monkeypatch, "Shorter").out == "b True True\n"
    fleet.converge()
    assert (a.signals(), len(a.json("runs"))) == ({}, 2)


def test_talk_stops_waiting_once_the_run_there_fails_or_this_machine_is_offline(fleet, monkeypatch):
    a, b = start(fleet, "sys.exit(3)")
    failed = talk_while_b_ticks(a, b, monkeypatch, "Draft a post")
    assert failed.code == 1 and "on b ended without one" in failed.err
    a.connect(online=False)
    assert "the sync failed" in a.refused("talk", "cto", "Hello?", "--as", "founder")
    assert len(a.signals("--for", "cto")) == 2


def test_a_question_before_deciding_is_answered_on_the_other_machine(fleet):
    a, b = start(fleet, REPLIES_WITH_THE_COST)
    ask(b, role="cto")
    fleet.converge()
    a.json("review")
    a.act("founder", "answer", 1, "what would it cost?")
    for clone in (a, b, a):
        clone.run("tick")
    fleet.converge()
    for clone in (a, b):
        assert exchange(clone) == [("founder", "what would it cost?"), ("cto", "About $400")]
