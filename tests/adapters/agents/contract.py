"""What every kind of runner promises. A subclass names the `kind`; the model is always the scripted one."""

import json
import shlex
import sys
import time
from pathlib import Path

import pytest

from orgos.files import lock, times
from tests.integration import agent_homes
from tests.integration.model_server import OUTPUT_TOKENS, Model, Refusal

PRICE = {"input": 2, "output": 10}


def until(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)


def holding(path):
    """A shell command that holds a lock for as long as it lives."""
    code = f"import fcntl, time; f = open({str(path)!r}, 'w'); fcntl.flock(f, fcntl.LOCK_EX); time.sleep(600)"
    return shlex.join([sys.executable, "-c", code])


class Bench:
    """A company whose `cto` works in a folder of its own, and an environment built from scratch."""

    def __init__(self, office, model, kind):
        self.office = office
        self.model = model
        self.kind = kind
        self.workdir = office.root.parent / "my app"
        self.workdir.mkdir()
        self.env = agent_homes.environment(office.root.parent / "home", model.url)
        office.at(None)
        self.configure()

    def configure(self, role=None, runner=None, **company):
        own = {
            "command": {
                "command": [sys.executable, str(Path(__file__).with_name("small_agent.py")), self.model.url]
            },
            "claude": {"model": "claude-haiku-4-5"},  # its window is the 200,000 that the others are given
            "acp": {"command": ["opencode", "acp"]},
        }
        runners = {"default": {"kind": self.kind, "price": PRICE, **own.get(self.kind, {}), **(runner or {})}}
        self.office.write(
            "company/company.yaml", json.dumps({"timezone": "UTC", "runners": runners, **company})
        )
        keys = {"workdir": str(self.workdir), **(role or {})}
        lines = "".join(f"{key}: {json.dumps(value)}\n" for key, value in keys.items())
        self.office.write("roles/cto.md", f"---\n{lines}---\nYou build it.\n")

    def orgos(self, *arguments, code=0):
        process = self.office.spawn(*arguments, "--json", env=self.env)
        out, err = process.communicate()
        logs = [log.read_text()[-3000:] for log in self.office.root.glob(".orgos/runs/*/log")]
        assert process.returncode == code, (out, err, logs)
        return json.loads(out)

    def run(self, *script, prompt="Go.", code=0):
        """The run's row, with its `data`."""
        self.model.play(*script)
        row = self.orgos("run", "cto", "--prompt", prompt, code=code)
        return row | {"data": self.office.events("run.ended")[-1].get("data", {})}


class OnABench:
    kind = ""

    @pytest.fixture
    def bench(self, office):
        with Model() as model:
            yield Bench(office, model, self.kind)
            model.shutdown()


class Contract(OnABench):
    def test_its_shell_has_its_own_secrets_and_no_other_roles(self, bench):
        bench.env |= {"SHOP_API_KEY": "the-cto-has-this", "BOOKS_URL": "the-cmo-has-this"}
        bench.office.write("roles/cmo.md", "---\nsecrets: [BOOKS_URL]\n---\nYou announce it.\n")
        bench.configure({"secrets": ["SHOP_API_KEY"]})
        bench.run('echo "$SHOP_API_KEY,$BOOKS_URL" > given.txt')
        assert (bench.workdir / "given.txt").read_text() == "the-cto-has-this,\n"

    def test_is_booted_consumes_a_signal_and_has_its_usage_recorded(self, bench):
        office = bench.office
        office.write("skills/haiku/SKILL.md", "---\nname: haiku\n---\nCount five, seven, five.\n")
        bench.configure({"skills": ["haiku"]})
        signal = office.send("cto", "Mend the calendar feed")
        bench.model.input_tokens = 20_000
        run = bench.run(f"orgos signal done {signal}", 'echo a > a.txt; echo b > "$ORGOS_ROOT/company/b.txt"')

        opening = json.dumps(bench.model.requests[0])
        assert all(
            text in opening for text in ("You build it.", "Mend the calendar feed", "five, seven, five")
        )
        assert office.json("signal", "show", signal)["state"] == "done"
        assert ((bench.workdir / "a.txt").read_text(), office.read("company/b.txt")) == ("a\n", "b\n")
        assert (run["outcome"], run["output"]) == ("ok", "All done.")
        assert run["tokens"] == 3 * (20_000 + OUTPUT_TOKENS)
        assert run["context_fill"] == pytest.approx(0.1, abs=0.01)
        # Claude Code has its own prices, which are half of PRICE for this model.
        assert run["cost_usd"] == pytest.approx(0.1215 / (2 if self.kind == "claude" else 1))
        assert "warnings" not in run["data"]
        assert "All done." in office.json("runs", "show", run["id"])["log"]

        bench.run()
        assert "echo a" not in bench.model.heard(), "each run starts fresh"

    def test_resumes_bills_each_run_once_and_resets_at_red_after_saving_notes(self, bench):
        bench.configure({"resume": True})
        first = bench.run(prompt="The password is marmalade.")
        bench.model.input_tokens = 162_000
        second = bench.run()

        work, notes = (json.dumps(request) for request in bench.model.requests)
        assert "marmalade" in work
        assert "about to be reset" not in work
        assert "marmalade" in notes
        assert "about to be reset" in notes
        assert (first["tokens"], second["tokens"]) == (1050, 2 * 162_050)
        assert (first["data"]["conversation"], second["data"]["conversation"]) == ("kept", "reset")

        bench.model.input_tokens = 1000
        assert bench.run()["tokens"] == 1050
        assert "marmalade" not in bench.model.heard()

    def test_a_spent_quota_fails_the_run_and_says_until_when(self, bench):
        error = {
            "type": "insufficient_quota",
            "message": "You exceeded your current quota. Try again in 3 hours.",
        }
        bench.model.refusal = Refusal(429, {"type": "error", "error": error}, {})
        run = bench.run(code=1)
        assert (run["outcome"], run["tokens"], run["cost_usd"], run["context_fill"]) == (
            "failed",
            None,
            None,
            None,
        )
        assert 3000 < times.from_iso(run["data"]["quota_until"]) - time.time() <= 3 * 3600

    def test_nothing_outlives_a_killed_scheduler(self, bench):
        signal = bench.office.send("cto")
        held = bench.workdir / "held"
        bench.model.play(holding(held))
        with bench.office.spawn("run", "cto", env=bench.env) as scheduler:
            try:
                until(lambda: lock.is_held(held))
            finally:
                scheduler.kill()
        (run_lock,) = bench.office.root.glob(".orgos/runs/*/lock")
        until(lambda: not lock.is_held(run_lock) and not lock.is_held(held), seconds=60)
        bench.orgos("tick")
        assert [run["outcome"] for run in bench.orgos("runs", "--role", "cto")] == ["interrupted"]
        assert bench.office.json("signal", "show", signal)["state"] == "open"

    @pytest.mark.parametrize("how", ["stopped", "killed"])
    def test_a_run_that_is_cut_short_keeps_its_cost_so_far(self, bench, how):
        held = bench.workdir / "held"
        bench.model.input_tokens = 20_000
        bench.model.play("true", holding(held))
        with bench.office.spawn("run", "cto", env=bench.env) as scheduler:
            try:
                until(lambda: lock.is_held(held))
                if how == "stopped":
                    stopped = bench.orgos("runs", "stop", "cto", "--as", "founder")
                    assert stopped["reason"] == "stopped by founder"
            finally:
                scheduler.kill()
        until(lambda: not bench.orgos("status")["running"] and not lock.is_held(held), seconds=60)
        bench.orgos("tick")
        (run,) = bench.orgos("runs", "--role", "cto")
        assert run["outcome"] == "interrupted"
        # A CLI may not yet have counted the call whose tool was still running.
        assert 20_000 <= run["tokens"] <= 2 * (20_000 + OUTPUT_TOKENS)
        assert 0.02 <= run["cost_usd"] <= 0.081
