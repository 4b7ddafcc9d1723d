"""`orgos review` through a real pseudo-terminal."""

import fcntl
import os
import pty
import select
import signal
import termios
import time

import pytest

from tests.features.decisions.test_decisions import PLAN, ask

pytestmark = pytest.mark.slow  # each test starts a terminal, and waits on the real clock


def in_the_foreground():
    """Ctrl-C must work even where the tests were started in the background, which ignores it."""
    fcntl.ioctl(0, termios.TIOCSCTTY)
    signal.signal(signal.SIGINT, signal.SIG_DFL)


class Terminal:
    def __init__(self, office, *arguments):
        self.screen = ""
        self._seen = 0
        self._end, theirs = pty.openpty()
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
        self.process = office.spawn(
            *arguments,
            **streams,
            start_new_session=True,
            preexec_fn=in_the_foreground,
        )
        self._theirs = theirs

    def expect(self, words):
        while words not in self.screen[self._seen :]:
            assert select.select([self._end], [], [], 120)[0], self.screen
            self.screen += os.read(self._end, 4096).decode(errors="replace")
        self._seen = self.screen.index(words, self._seen) + len(words)

    def line(self, prompt, words):
        self.expect(prompt)
        os.write(self._end, f"{words}\n".encode())

    def press(self, key):
        """As a person does: once the keys are offered, and the terminal has left line mode."""
        self.expect("[q] quit")
        while termios.tcgetattr(self._end)[3] & termios.ICANON:
            assert self.process.poll() is None, self.screen
            time.sleep(0.01)
        os.write(self._end, key.encode())

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self._end)
        os.close(self._theirs)


@pytest.fixture
def terminal(office):
    opened = []

    def start(*arguments):
        opened.append(Terminal(office, *arguments))
        return opened[-1]

    yield start
    for each in opened:
        each.close()


def test_one_key_answers_each_item(office, terminal):
    for title, options in [("Plan", PLAN), ("Rename", ()), ("Move", ()), ("Wait", ()), ("Skip", ())]:
        ask(office, title, *options)
        office.later(minutes=1)
    office.act(
        "cto", "signal", "send", "--to", "founder", "--title", "Which host?", "--body", "\n".join("x" * 40)
    )
    review = terminal("review")
    review.line("Act as founder?", "y")
    review.expect("2. Cap it")
    review.press("1")
    review.press("y")
    review.press("N")
    review.line("Note:", "too risky")
    review.press("s")
    review.line("Snooze for", "soon")
    review.expect("is not a duration")
    review.press("s")
    review.line("Snooze for", "2d")
    review.press(" ")
    review.press("m")
    review.press("r")
    review.line("Reply:", "The small one")
    review.expect("1 item left.")
    assert review.process.wait(timeout=60) == 0
    verdicts = [(d["state"], d["option"], d["note"]) for d in office.json("decision", "list", "--all")]
    assert verdicts[:3] == [("approved", 1, None), ("approved", None, None), ("rejected", None, "too risky")]
    assert [item["title"] for item in office.json("review")] == ["Skip"]
    assert [s["body"] for s in office.signals("--for", "cto").values()] == ["The small one"]


def test_others_work_while_it_waits_for_a_key_and_quitting_changes_nothing(office, terminal):
    for title in ("First", "Second", "Third"):
        ask(office, title)
        office.later(minutes=1)
    review = terminal("review", "--as", "founder")
    review.expect("First")
    office.act("founder", "decision", "reject", "second")
    review.press("y")
    review.expect("Third")
    review.press("\x03")
    review.expect("1 item left.")
    assert "Second" not in review.screen
    assert [d["title"] for d in office.json("decision", "list")] == ["Third"]


def test_bare_orgos_shows_the_queue_and_asks_nothing(office, terminal):
    ask(office, "First")
    bare = terminal()
    bare.expect("orgos answer 1 yes")
    assert bare.process.wait(timeout=60) == 0


def test_typed_words_and_keys_typed_ahead_settle_nothing(office, terminal):
    for title in ("First", "Second", "Third"):
        ask(office, title)
        office.later(minutes=1)
    review = terminal("review")
    review.line("Act as founder?", "y\ny")
    review.press("not yet\n")
    review.expect("Nothing was changed")
    assert len(office.json("decision", "list")) == 3
    review.press("y\n")
    review.expect("Second")
    review.press("q")
    review.expect("2 items left.")


def test_each_key_is_shown_with_its_effect_and_one_asks_a_question(office, terminal):
    ask(office, "Drop the free plan?", *PLAN)
    review = terminal("review", "--as", "founder")
    review.expect("2  Approves option 2 (Cap it)")
    review.press("y")
    review.expect("Nothing was changed")
    review.press("?")
    review.line("Question:", "name the cost")
    review.expect("Asked cpo")
    review.expect("1 item left.")
