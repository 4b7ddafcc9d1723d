"""The attention report against a count kept by the script, and the rules that it proposes."""

import random
from collections import Counter
from datetime import timedelta

import pytest

from tests.features.decisions.test_decisions import ask
from tests.features.deliverables.test_checklists import is_let_through
from tests.features.deliverables.test_deliverables import REPORT

ROLES = ("scout", "cpo", "cto", "qa", "writer", "analyst")
FOUNDERS_HOUR = 8
JOBS = """\
jobs:
  release: {cron: "0 17 * * *", command: [echo, released], emits: spec}
  digest: {cron: "0 17 * * *", command: [echo, digest], emits: draft}
  attention-report: {cron: "0 22 * * 0", do: attention}
"""


class Week:
    """Plays the company, and counts what it does without a look at the journal or the report."""

    def __init__(self, office):
        self.office = office
        self.dice = random.Random(7)
        self.alone = self.with_founder = self.turn = 0
        self.interruptions = Counter()
        self.hours = Counter()
        self.waiting = []  # (role, since)

    def work(self):
        sender, receiver = self.dice.sample(ROLES, k=2)
        self.turn += 1
        step = (
            self.handoff,
            self.decision,
            self.handoff,
            self.question,
            self.two_way,
            self.forward,
            self.doubt,
        )
        step[self.turn % len(step)](sender, receiver, f"Matter {self.turn}")

    def send(self, sender, to, title):
        return self.office.act(sender, "signal", "send", "--to", to, "--title", title)["id"]

    def handoff(self, sender, receiver, title):
        self.office.act(receiver, "signal", "done", self.send(sender, receiver, title))
        self.alone += 1

    def two_way(self, sender, receiver, title):
        ask(self.office, title, role=sender, door="two-way")

    def decision(self, sender, receiver, title):
        ask(self.office, title, role=sender)
        self.reached(sender)

    def question(self, sender, receiver, title):
        self.send(sender, "founder", title)
        self.reached(sender)

    def forward(self, sender, receiver, title):
        self.office.act(receiver, "signal", "forward", self.send(sender, receiver, title), "--to", "founder")
        self.reached(receiver)

    def doubt(self, sender, receiver, title):
        report = REPORT.replace("None.", f"Does the founder want {title}?").replace("\ncto", "\nnone")
        self.office.act(sender, "deliver", self.office.write("report.md", report))
        self.reached(sender)

    def reached(self, role):
        self.interruptions[role] += 1
        self.waiting.append((role, self.office.now))

    def count_hours(self):
        for role, since in self.waiting:
            self.hours[role] += (self.office.now - since) / timedelta(hours=1)

    def founder(self):
        for item in self.office.json("review"):
            self.office.act("founder", "answer", item["n"], self.dice.choice(["yes", "no not now"]))
        self.count_hours()
        self.with_founder += len(self.waiting)
        self.waiting = []
        told = self.office.act("founder", "tell", "strategist", "How is the plan?")
        self.office.act("strategist", "signal", "reply", told["id"], "On course.")

    def jobs(self):
        """The CTO takes up each release, and nobody reads the digest."""
        self.office.run("tick")
        (spec,) = (s for s in self.office.signals("--for", "cto").values() if s["type"] == "spec")
        self.office.act("cto", "signal", "done", spec["id"])
        self.alone += 1


@pytest.mark.slow
def test_a_week_of_the_example_company_with_a_founder_who_answers_once_a_day(example):
    example.write("protocols/schedules.yaml", JOBS)
    week = Week(example)
    for day in range(6, 13):
        for hour, step in [
            (FOUNDERS_HOUR, week.founder),
            (9, week.work),
            (11, week.work),
            (17, week.jobs),
            (20, week.work),
        ]:
            example.at(f"2026-04-{day:02}T{hour:02}:00:00")
            step()
    example.later(hours=2)
    example.run("tick")
    week.count_hours()
    before = example.tree()
    report = example.json("attention")
    finished = week.alone + week.with_founder
    assert week.waiting
    assert report["handoffs"] == {
        "finished": finished,
        "without_founder": week.alone,
        "share": round(week.alone / finished, ndigits=3),
    }
    assert report["interruptions"] == week.interruptions
    assert report["hours_waited_by_role"] == week.hours
    assert report["hours_waited"] == week.hours.total()
    assert report["unconsumed_jobs"] == [{"job": "digest", "signals": 7, "late": 6}]
    assert f"{week.alone} of {finished} handoffs" in example.run("attention").out
    assert example.tree() == before
    assert "**digest**: 7 signals" in example.read("company/briefs/2026-04-12-attention.md")
    assert "attention" in [item["kind"] for item in example.json("review")]


def test_a_wait_that_began_earlier_counts_only_its_hours_in_the_period(office):
    ask(office)
    office.later(days=10)
    report = office.json("attention", "--days", "2")
    assert (report["hours_waited"], report["interruptions"], report["handoffs"]["share"]) == (48, {}, None)


def test_what_a_role_sends_in_a_job_is_that_jobs(office):
    office.write("protocols/schedules.yaml", "jobs:\n  scan: {cron: '0 9 * * *', role: cpo, prompt: Scan.}\n")
    office.agent("orgos('signal', 'send', '--to', 'cto', '--title', 'A lead')")
    office.run("tick")
    office.act("cpo", "signal", "send", "--to", "cmo", "--title", "Afterwards")
    assert office.json("attention")["unconsumed_jobs"] == [{"job": "scan", "signals": 1, "late": 0}]


def approve(office, title, times):
    for _ in range(times):
        office.act("founder", "decision", "approve", ask(office, title)["id"])


def test_a_question_that_is_always_approved_becomes_a_rule_with_one_answer(office):
    approve(office, "Send the newsletter?", times=4)
    assert office.json("review") == []
    approve(office, "Send the newsletter?", times=5)
    (rule,) = office.json("attention")["rules"]
    assert rule["title"] == "Approved 9 times of 9: make it standing? Send the newsletter?"
    office.act("founder", "answer", rule["n"], "yes")
    again = ask(office, "Send the newsletter?")
    assert (again["state"], office.json("review")) == ("approved", [])
    others = ask(office, "Send the newsletter?", role="cto")
    office.act("founder", "decision", "approve", others["id"])
    assert "only the founder" in office.refused("decision", "revoke", again["id"], "--as", "cpo")
    office.act("founder", "decision", "revoke", again["id"])
    assert ask(office, "Send the newsletter?")["state"] == "waiting"


def test_no_rule_after_a_rejection_a_refusal_or_on_a_one_way_topic(office):
    office.write("protocols/gates.yaml", "one_way: [refund]\n")
    office.act("founder", "decision", "reject", ask(office, "Deploy?")["id"])
    for title in ("Deploy?", "Refund it?", "Tweet?"):
        approve(office, title, times=5)
    (rule,) = office.json("review")
    office.act("founder", "answer", rule["n"], "no")
    approve(office, "Tweet?", 1)
    assert office.json("review") == []


@pytest.mark.slow
def test_a_held_action_that_is_always_approved_becomes_a_rule_of_the_gate(office):
    for _ in range(5):
        assert not is_let_through(office, "npm publish")
        office.act("founder", "answer", office.json("review")[0]["n"], "yes")
        assert is_let_through(office, "npm publish")
    (rule,) = office.json("review")
    signals = office.signals()
    office.act("founder", "answer", rule["n"], "yes")
    assert is_let_through(office, "npm publish")
    assert is_let_through(office, "npm publish")
    assert (office.json("review"), office.signals()) == ([], signals)


@pytest.mark.slow
def test_an_unread_job_is_paused_with_one_answer(example):
    example.write("protocols/schedules.yaml", JOBS)

    def proposed(days):
        for _ in range(days):
            example.later(days=1)
            example.run("tick")
        return {item["job"]: item["n"] for item in example.json("review") if item["kind"] == "rule"}

    numbers = proposed(days=14)
    example.act("founder", "answer", numbers["digest"], "yes")
    example.act("founder", "answer", numbers["release"], "no")
    assert [e["brake"] for e in example.events("brake.applied") if e["kind"] == "pause"] == [
        "pause:job:digest"
    ]
    example.act("founder", "resume", "digest")
    assert proposed(days=0) == {}
    assert list(proposed(days=7)) == ["digest"]
