"""A process dies, or its ground moves."""

import os
import shutil
import signal
import subprocess
import sys

import pytest

from orgos.core.runner import logs, process, supervisor
from orgos.core.schedule import dispatch
from orgos.files import lock
from tests.plant import eventually

SECRET = "sk-" + "not-a-real-key"
# Only the first agent stays. A later one fails if the first is still there.
STAYS = """
    import fcntl
    held = open(os.environ["HELD"], "w")
    fcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB)
    if not os.path.exists("supervisor"):
        open(os.environ["ORGOS_USAGE"], "w").write('{"tokens": 7, "cost_usd": 0.25}')
        print(os.environ["ACME_API_KEY"], flush=True)
        open("supervisor", "w").write(str(os.getppid()))
        time.sleep(600)
"""
RESULT = {
    "type": "result",
    "subtype": "success",
    "result": f"Done with {SECRET}.",
    "total_cost_usd": 0.5,
    "modelUsage": {"some-long-model-name": {"inputTokens": 100, "outputTokens": 10}},
}


@pytest.fixture
def held(office, tmp_path, monkeypatch):
    """The file that the agent locks for as long as it lives."""
    monkeypatch.setenv("HELD", str(tmp_path / "held"))
    monkeypatch.setenv("ACME_API_KEY", SECRET)
    office.agent(STAYS)
    return tmp_path / "held"


def supervisor_of_the_agent(office):
    pid = eventually(lambda: (office.root / "supervisor").exists() and office.read("supervisor"))
    eventually(lambda: any(log.read_text() for log in office.root.glob(".orgos/runs/*/log")))
    return int(pid)


def files_with_the_secret(office):
    files = [file for file in office.root.rglob("*") if file.is_file()]
    return [file for file in files if SECRET.encode() in file.read_bytes()]


def claude_like(office, source):
    """A program in Claude Code's place, which has `result()`."""
    prelude = f"import json, time\ndef result(): print(json.dumps({RESULT!r}), flush=True)\n"
    script = office.write("../cli.py", prelude + source)
    runner = f"{{kind: claude, command: [{sys.executable}, {script}]}}"
    office.append("company/company.yaml", f"runners:\n  default: {runner}\n")


@pytest.mark.parametrize("scheduler_dies", [pytest.param(False, marks=pytest.mark.slow), True])
def test_the_agent_of_a_killed_supervisor_is_ended_before_its_role_runs_again(office, held, scheduler_dies):
    with office.spawn("run", "cto") as scheduler:
        pid = supervisor_of_the_agent(office)
        if scheduler_dies:
            scheduler.send_signal(signal.SIGSTOP)  # so that it does not see its supervisor go
        os.kill(pid, signal.SIGKILL)
        if scheduler_dies:
            scheduler.kill()
    eventually(lambda: not office.json("status")["running"])
    assert lock.is_held(held) == scheduler_dies
    office.run("run", "cto")
    runs = [(run["outcome"], run["cost_usd"]) for run in office.json("runs")]
    assert runs == [("interrupted", 0.25), ("ok", None)]
    assert files_with_the_secret(office) == []


def test_a_process_that_only_has_the_agents_old_number_is_left_alone(tmp_path):
    with subprocess.Popen(["sleep", "600"], process_group=0) as innocent:
        (tmp_path / "pid").write_text(f"{innocent.pid} another-birth")
        supervisor.end_orphan(str(tmp_path), gently=False)
        assert innocent.poll() is None
        innocent.kill()


def test_what_a_cli_reports_after_its_scheduler_was_killed_is_kept_without_its_words(office):
    claude_like(
        office, "try:\n  open('began', 'w')\n  time.sleep(600)\nexcept KeyboardInterrupt:\n  result()"
    )
    with office.spawn("run", "cto") as scheduler:
        eventually((office.root / "began").exists)
        scheduler.kill()
    eventually(lambda: not office.json("status")["running"])
    office.run("tick")
    (run,) = office.json("runs")
    assert (run["outcome"], run["tokens"], run["cost_usd"]) == ("interrupted", 110, 0.5)
    assert files_with_the_secret(office) == []


@pytest.mark.parametrize(
    ("then", "outcome"),
    [
        ("", "ok"),
        pytest.param("""print('{"type": "user"}', flush=True)""", "timeout", marks=pytest.mark.slow),
    ],
)
def test_a_cli_that_has_printed_its_result_and_does_not_exit_is_ok(office, monkeypatch, then, outcome):
    monkeypatch.setattr(process, "GRACE_AFTER_RESULT", 0.3)
    office.write("roles/cto.md", f"---\ntimeout: {'2s' if then else '1h'}\n---\nYou build it.\n")
    claude_like(office, f"result()\n{then}\ntime.sleep(6000)")
    run = office.json("run", "cto", code=None)
    assert run["outcome"] == outcome
    if outcome == "ok":
        assert run["cost_usd"] == 0.5


@pytest.mark.parametrize("command", ["serve", pytest.param("tick", marks=pytest.mark.slow)])
def test_a_scheduler_whose_folder_is_moved_stops_and_makes_no_new_company(office, held, tmp_path, command):
    office.write("protocols/schedules.yaml", "jobs:\n  j: {cron: 0 9 * * *, role: cto, prompt: Go.}\n")
    with office.spawn(command) as scheduler:
        try:
            supervisor_of_the_agent(office)
            old = office.root
            office.root = old.rename(tmp_path / "moved")
            assert "was moved" in scheduler.communicate(timeout=120)[1]
        finally:
            scheduler.terminate()
    assert (scheduler.returncode, old.exists(), lock.is_held(held)) == (1, False, False)
    office.run("tick")
    assert [(run["outcome"], run["cost_usd"]) for run in office.json("runs")] == [("interrupted", 0.25)]


@pytest.mark.slow
def test_serve_outlives_its_private_folder_and_stays_the_only_one(office, held):
    office.write("protocols/schedules.yaml", "jobs:\n  j: {cron: 0 9 * * *, role: cto, prompt: Go.}\n")
    with office.spawn("serve") as server:
        try:
            supervisor_of_the_agent(office)
            shutil.rmtree(office.root / ".orgos", ignore_errors=True)
            eventually(lambda: office.events("slot.ended") and not lock.is_held(held))
            assert "another 'orgos serve'" in office.refused("serve")
        finally:
            server.terminate()


def test_a_runner_that_raises_leaves_no_secret(plant, monkeypatch):
    monkeypatch.setenv("ACME_API_KEY", SECRET)

    def work(run):
        raise ValueError(os.environ["ACME_API_KEY"])

    plant.work = work
    assert "[ACME_API_KEY]" in plant.json("run", "cto", code=1)["reason"]
    assert files_with_the_secret(plant) == []


def test_a_secret_in_a_prompt_reaches_the_agent_and_no_file_even_after_a_kill(office, monkeypatch):
    monkeypatch.setenv("ACME_API_KEY", SECRET)
    office.agent("""
        open("has-it" if os.environ["ACME_API_KEY"] in boot else "lacks-it", "w").close()
        time.sleep(120)
    """)
    with office.spawn("run", "cto", "--prompt", f"Use {SECRET}.") as scheduler:
        (mark,) = eventually(lambda: list(office.root.glob("*-it")))
        scheduler.kill()
    assert mark.name == "has-it"
    (kept,) = office.root.glob(".orgos/runs/*/input")
    assert "Use [ACME_API_KEY]." in kept.read_text()
    assert files_with_the_secret(office) == []


def test_a_secret_is_found_wherever_the_stream_is_cut(monkeypatch):
    monkeypatch.setenv("ACME_API_KEY", SECRET)
    printed = f"sk-sk {SECRET}{SECRET} sk-not".encode()
    for size in range(1, len(printed)):
        redactor = logs.Redactor()
        chunks = [redactor.add(printed[start : start + size]) for start in range(0, len(printed), size)]
        assert b"".join(chunks) + redactor.rest() == b"sk-sk [ACME_API_KEY][ACME_API_KEY] sk-not"


def test_a_bug_in_journalling_a_runs_end_is_raised_as_itself(plant, monkeypatch):
    def finish(*_):
        raise ZeroDivisionError

    monkeypatch.setattr(dispatch, "finish", finish)
    with pytest.raises(ZeroDivisionError):
        plant.run("run", "cto")
