"""`orgos talk`, and the founder's requests that a run leaves unanswered."""

import os
import pty
import re
import select
import threading

import pytest

from orgos.core.runner import tick
from orgos.core.schedule.dispatch import Result
from orgos.core.signals import actions, inbox
from orgos.features.desk import tell
from orgos.features.talk import exchange
from tests import crash
from tests.plant import eventually


def talk(office, *words, code=0):
    return office.act("founder", "talk", "cto", *words, code=code)


def says(plant, *answers):
    left = list(answers)
    plant.work = lambda run: Result("ok", output=left.pop(0))


def queue(office):
    return [item["title"] for item in office.json("review")]


def test_the_last_words_are_the_answer_and_the_third_boot_holds_the_first_two_turns(plant):
    says(plant, "LONG-DRAFT", "SHORT-DRAFT", "Thanks.")
    turns = [talk(plant, words) for words in ("Draft a post", "Shorter", "Good")]
    assert [turn["reply"] for turn in turns] == ["LONG-DRAFT", "SHORT-DRAFT", "Thanks."]
    assert len({turn["thread"] for turn in turns}) == 1
    assert [turn["run"] for turn in turns] == [run["id"] for run in plant.json("runs")]
    step = plant.boots[2].partition("## Step 5")[2].partition("## Step 6")[0]
    assert re.findall(r"(?m)^> (.*)", step) == [
        "Good",
        "Draft a post",
        "LONG-DRAFT",
        "Shorter",
        "SHORT-DRAFT",
    ]
    assert "> Good" in plant.boots[2].partition("## Step 1")[0]
    assert (plant.signals(), queue(plant)) == ({}, [])


@pytest.mark.parametrize("verb", [actions.reply, actions.done])
def test_a_reply_comes_before_the_last_words(plant, verb):
    def work(run):
        with plant.company.act(run.role) as tx:
            verb(tx, inbox.open_for(tx, run.role)[0].id, "THE-REPLY")
        return Result("ok", output="I have replied.")

    plant.work = work
    assert plant.run("talk", "cto", "Hello", "--as", "founder").out == "THE-REPLY\n"


@pytest.mark.slow
def test_a_long_answer_is_whole_and_a_long_conversation_is_no_loop(plant):
    answers = [f"START {'word ' * 1000}END", *"abcdefghi"]
    says(plant, *answers)
    assert [talk(plant, "More")["reply"] for _ in answers] == answers


def test_new_and_a_days_silence_each_start_a_thread(plant):
    says(plant, *"abcd")
    first = talk(plant, "FIRST-WORDS")["thread"]
    plant.later(hours=23)
    assert talk(plant, "Again")["thread"] == first
    second = talk(plant, "Other", "--new")["thread"]
    assert "FIRST-WORDS" not in plant.boots[-1]
    plant.later(hours=24)
    assert len({first, second, talk(plant, "Other")["thread"]}) == 3


@pytest.mark.parametrize("result", [Result("ok"), Result("failed", reason="exit 3", output="Traceback")])
def test_an_unanswered_turn_stays_open_and_the_founder_is_told_until_it_is_answered(plant, result):
    plant.work = lambda run: result
    turn = talk(plant, "Draft a post", code=1)
    assert turn["reply"] is None
    assert "stays open" in turn["problem"]
    assert list(plant.signals("--for", "cto")) == [turn["thread"]]
    assert queue(plant) == ["No answer from cto yet: Draft a post"]
    says(plant, "LATE-DRAFT", "Yes.")
    plant.later(minutes=1)
    plant.run("tick")
    assert queue(plant) == ["Re: Draft a post"]
    assert "> LATE-DRAFT" in plant.run("talk", "cto", "There?", "--as", "founder").err
    assert "gave you no answer" not in plant.boots[-1]
    assert queue(plant) == []


def test_a_told_request_that_runs_leave_is_reported_once_and_an_answer_goes_to_the_role(plant):
    plant.work = lambda run: Result("ok", output="I did something else.")
    plant.act("founder", "tell", "cto", "Fix the feed")
    plant.ticks(2, minutes=1)
    (item,) = plant.json("review")
    assert item["title"] == "No answer from cto yet: Fix the feed"
    assert plant.act("founder", "answer", item["n"], "please hurry")["message"] == "Replied to cto."


def test_the_founders_requests_and_replies_never_expire(plant):
    plant.act("founder", "tell", "cto", "Fix the feed")
    question = plant.act("cmo", "signal", "send", "--to", "founder", "--title", "Which day?")["id"]
    plant.act("founder", "signal", "reply", question, "Friday")
    plant.act("cmo", "signal", "send", "--to", "cto", "--type", "request", "--title", "A colleague's")
    plant.later(days=90)
    assert {signal["title"] for signal in plant.signals().values()} == {"Fix the feed", "Re: Which day?"}


@pytest.mark.parametrize(("wake", "runs_of_cto"), [("critical", ["meeting", "wake"]), ("never", ["meeting"])])
def test_a_request_that_a_meetings_turn_leaves_is_reported(plant, wake, runs_of_cto):
    def work(run):
        if (run.role, run.why) == ("cpo", "meeting") and len(plant.launched) == 1:
            with plant.company.act("founder") as tx:
                tell.tell(tx, "cto", "Fix the feed")
        return Result("ok", output="Words for the meeting.")

    plant.header("cto", f"wake: {wake}")
    plant.work = work
    plant.act("founder", "meeting", "start", "Plans", "--with", "cpo,cto", "--rounds", "1")
    plant.ticks(2, minutes=1)
    assert {run.why for run in plant.launched if run.role == "cto"} == set(runs_of_cto)
    assert sorted(queue(plant)) == ["Concluded: Plans", "No answer from cto yet: Fix the feed"]


def test_a_busy_role_is_waited_for(plant):
    release = threading.Event()

    def work(run):
        if run.why == "manual":
            release.wait(120)
        return Result("ok", output=run.why)

    def show(progress):
        shown.append(progress.text)
        release.set()

    plant.work = work
    shown = []
    busy = threading.Thread(target=tick.run_now, args=(plant.company, "cto"))
    busy.start()
    eventually(lambda: plant.launched)
    result = exchange.talk(plant.company, "founder", "cto", "Hello", new=False, show_progress=show)
    busy.join()
    assert (shown[0], result.reply) == ("cto is running already. Waiting for cto", "talk")


def test_budgets_and_pauses_apply_and_the_request_waits(plant):
    plant.header("cto", "budget: {day: {runs: 1}}")
    says(plant, "a")
    talk(plant, "One")
    assert "budget" in talk(plant, "Two", code=1)["problem"]
    plant.act("founder", "pause", "cmo")
    assert "pause" in plant.act("founder", "talk", "cmo", "Three", code=1)["problem"].lower()
    assert len(plant.launched) == 1
    assert {"Two", "Three"} <= {signal["title"] for signal in plant.signals().values()}


def test_a_role_on_another_machine_gets_the_turn_there(plant):
    plant.header("cto", "machine: studio")
    assert "runs on studio" in talk(plant, "Hello", code=1)["problem"]
    assert [signal["wake"] for signal in plant.signals("--for", "cto").values()] == [True]


def test_what_cannot_be_said_sends_nothing(office):
    assert "no runner" in office.refused("talk", "cto", "Hello", "--as", "founder")
    office.agent("print('Hi')")
    office.run("boot", "cmo")
    assert "only the founder" in office.refused("talk", "cto", "Hello", "--as", "cmo")
    assert "only the founder" in office.refused("talk", "cto", "Hello")
    assert "empty" in office.refused("talk", "cto", " ", "--as", "founder")
    assert "cto" in office.refused("talk", "ctoo", "Hello", "--as", "founder")
    assert "TEXT" in office.run("talk", "cto", "--as", "founder", code=2).err
    assert office.signals("--all") == {}


def test_on_a_terminal_it_is_a_conversation_with_a_sign_of_life(office):
    office.agent("""
        while not os.path.exists("go"): time.sleep(0.02)
        print("Seen", boot.count("Seen") + 1)
    """)
    keyboard, terminal = pty.openpty()
    screen = ""

    def wait_for(words):
        nonlocal screen
        while words not in screen:
            assert select.select([keyboard], [], [], 120)[0], screen
            screen += os.read(keyboard, 4096).decode(errors="replace")
        screen = screen.partition(words)[2]

    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    with office.spawn("talk", "cto", "--as", "founder", **streams) as process:
        wait_for("you> ")
        os.write(keyboard, b"Hello\n")
        wait_for("cto is working")
        office.write("go", "")
        wait_for("Seen 1")
        wait_for("you> ")
        os.write(keyboard, b"Again\n")
        wait_for("Seen")
        wait_for("you> ")
        os.write(keyboard, b"\x04")
    os.close(keyboard)
    os.close(terminal)
    assert process.returncode == 0
    assert len({event["thread"] for event in office.events("talk.said")}) == 1
    assert len(office.events("signal.replied")) == 2


@pytest.mark.slow
def test_a_kill_at_any_point_leaves_each_turn_that_was_said_answered_once(office):
    office.agent("print('The answer')")
    office.write("protocols/schedules.yaml", "jobs: {}\n")
    point = 1
    while not crash.survives(office.root, point, "talk", "cto", f"Turn {point}", "--as", "founder"):
        for _ in range(2):
            office.later(minutes=20)
            office.run("tick")
        point += 1
    said = [event["sends"][0]["id"] for event in office.events("talk.said")]
    assert len(said) > 5
    assert sorted(event["signal"] for event in office.events("signal.replied")) == sorted(said)
    assert office.signals("--for", "cto") == {}
