"""Real processes, on the real clock."""

import os
import plistlib
import shutil
import signal
import subprocess
import sys
import threading
from datetime import UTC, datetime, timedelta

import pytest

from orgos import app
from orgos.adapters.chat.settings import VARIABLES
from orgos.core.feature import Feature
from orgos.features.serve import background, watch
from orgos.files.errors import OrgosError
from tests.plant import eventually

pytestmark = pytest.mark.slow  # each test starts a server, and waits on the real clock

AGENT = """
    open(f"ran-{role}", "w").write(str(os.getpid()))
    while os.path.exists(f"hold-{role}"):
        time.sleep(0.05)
    for signal in orgos("signal", "list", "--for", role):
        orgos("signal", "done", signal["id"])
"""
FIRE = "---\nto: {}\npriority: critical\n---\nFire.\n"


@pytest.fixture
def server(office):
    office.at(None)
    office.agent(AGENT)
    office.write("protocols/schedules.yaml", "jobs:\n")
    with office.spawn("serve") as process:
        try:
            eventually(lambda: office.json("status")["scheduler"]["last_tick"])
            yield process
        finally:
            process.terminate()


def ran(office, role):
    return eventually(lambda: (office.root / f"ran-{role}").exists() and office.read(f"ran-{role}"))


def test_a_saved_signal_wakes_its_role_and_a_stop_is_clean(office, server):
    office.write("hold-cto", "")
    office.write("signals/fire.md", FIRE.format("cto"))
    agent = int(ran(office, "cto"))
    status = office.json("status")
    assert (status["scheduler"]["mode"], [run["role"] for run in status["running"]]) == ("serve", ["cto"])
    assert "another 'orgos serve'" in office.refused("serve")
    server.send_signal(signal.SIGTERM)
    assert server.wait() == 0
    with pytest.raises(ProcessLookupError):
        os.kill(agent, 0)
    assert [run["outcome"] for run in office.json("runs")] == ["interrupted"]
    assert (list(office.signals()), office.json("status")["scheduler"]["alive"]) == (["fire"], False)


def test_a_killed_serve_leaves_no_lock_and_loses_no_signal(office, server):
    office.write("hold-cto", "")
    office.write("signals/fire.md", FIRE.format("cto"))
    ran(office, "cto")
    server.kill()
    eventually(lambda: office.json("status")["stuck"])
    (office.root / "hold-cto").unlink()
    office.run("tick")
    office.at((datetime.now(UTC) + timedelta(minutes=1)).isoformat())
    office.run("tick")
    assert ([run["outcome"] for run in office.json("runs")], office.signals()) == (["interrupted", "ok"], {})


def test_edits_are_taken_up_beside_a_long_run_and_a_broken_one_suspends_only_itself(office, server):
    office.write("hold-cto", "")
    office.write("signals/fire.md", FIRE.format("cto"))
    ran(office, "cto")
    office.write(
        "protocols/schedules.yaml",
        "jobs:\n  a: {cron: soon, do: brief}\n  b: {cron: '* * * * *', do: brief}\n",
    )
    eventually(lambda: "ok" in [run["outcome"] for run in office.json("runs", "--job", "b")])
    assert [s["to"] for s in office.signals().values() if s["type"] == "brake"] == [["founder"]]
    office.write("protocols/schedules.yaml", "jobs:\n")
    eventually(lambda: list(office.signals()) == ["fire"])


def test_the_timer_starts_a_signal_whose_time_has_come_even_in_a_new_folder(office, server):
    shutil.rmtree(office.root / "signals")
    office.write("signals/fire.md", FIRE.format("cpo\nnot_before: 2s"))
    ran(office, "cpo")
    assert office.events("run.started")[0]["at"] >= office.events("signal.met")[0]["start"]


def test_half_a_signal_is_not_delivered(office, server):
    office.write("signals/half.md", "---\nto: cto\npriority: critical\n")
    office.write("signals/whole.md", FIRE.format("cpo"))
    ran(office, "cpo")
    assert not (office.root / "ran-cto").exists()
    office.append("signals/half.md", "---\nFire.\n")
    ran(office, "cto")


def test_a_step_waits_for_an_edit_of_the_settings_to_rest(office):
    changed = threading.Event()
    stop = threading.Event()
    watcher = watch.Watcher(office.root, changed, stop, print)
    thread = threading.Thread(target=watcher.run)
    thread.start()
    try:
        assert changed.wait(timeout=120)
        assert not watcher.unsettled
        eventually(lambda: office.write("protocols/schedules.yaml", "jo") and watcher.unsettled)
        eventually(lambda: not watcher.unsettled)
    finally:
        stop.set()
        thread.join()


CALLS = []


def chore(company):
    CALLS.append(threading.current_thread())
    raise OrgosError("the network is down")


class Chores(Feature):
    def before_tick(self, company):
        chore(company)


def dashboard(company, port, webhook_port, stop):
    eventually(lambda: len(CALLS) >= 3)
    raise OrgosError(f"port {port} is taken")


def test_chores_go_on_beside_the_scheduler_and_a_dashboard_that_cannot_start_ends_it(office, monkeypatch):
    monkeypatch.setattr(app, "FEATURES", [Chores()])
    monkeypatch.setattr("orgos.cli.web.serve", dashboard)
    monkeypatch.setattr(background, "ROUND_SECONDS", 0.05)
    log = office.refused("serve", "--dashboard", "--port", "1234")
    assert (log.count("the network is down"), "port 1234 is taken" in log) == (1, True)
    assert threading.main_thread() not in CALLS


class Buggy(Feature):
    def before_tick(self, company):
        raise KeyError("a bug")


class Steady(Feature):
    rounds = 0

    def after_tick(self, company):
        self.rounds += 1


def serve_three_rounds(office, monkeypatch, *features):
    """Serve with these features and one that counts the rounds, and return the log."""
    steady = Steady()

    def end_after_three_rounds(company, port, webhook_port, stop):
        eventually(lambda: steady.rounds >= 3)
        raise OrgosError("that will do")

    monkeypatch.setattr(app, "FEATURES", [*features, steady])
    monkeypatch.setattr("orgos.cli.web.serve", end_after_three_rounds)
    monkeypatch.setattr(background, "ROUND_SECONDS", 0.05)
    return office.refused("serve", "--dashboard")


def test_a_bug_in_a_features_background_work_is_logged_and_named_in_the_brief_once(office, monkeypatch):
    log = serve_three_rounds(office, monkeypatch, Buggy())
    assert log.count("KeyError: 'a bug'") == 1
    assert office.run("brief").out.count("The buggy feature failed") == 1
    assert "KeyError: 'a bug'" in office.read(".orgos/faults.log")
    (office.root / ".orgos/faults.log").unlink()


def test_a_thread_is_started_only_for_a_feature_that_has_background_work(office, monkeypatch):
    class Idle(Feature):
        pass

    class Unused(Buggy):
        def applies(self, root):
            return False

    started = set()

    class NotedThread(threading.Thread):
        def start(self):
            started.add(self.name)
            super().start()

    monkeypatch.setattr(background, "Thread", NotedThread)
    serve_three_rounds(office, monkeypatch, Idle(), Unused())
    assert started == {"steady"}


def test_the_crontab_line_works_with_a_bare_environment(office, tmp_path, monkeypatch):
    tool = office.write("my tools/agent-cli", '#!/bin/sh\ntouch "$ORGOS_ROOT/ran"\n')
    tool.chmod(0o755)
    office.write("protocols/schedules.yaml", "jobs: {often: {cron: '* * * * *', command: agent-cli}}")
    root = shutil.copytree(office.root, tmp_path / "it's 100% $ours")
    monkeypatch.setenv("PATH", f"{tool.parent}:/usr/bin")
    line = office.run("service", "crontab", "--root", root).out
    assert "%" not in line.replace("\\%", ""), "cron ends the command there"
    command = line.removeprefix("* * * * * ").replace("\\%", "%")
    subprocess.run(["/bin/sh", "-c", command], env={"PATH": "/usr/bin:/bin"}, cwd="/", check=True)
    assert (root / "ran").exists()


def test_the_unit_and_the_plist_name_this_python_and_company_and_no_secret(office, tmp_path, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-dummy")
    root = shutil.copytree(office.root, tmp_path / 'a&b "5%" $x')
    unit, plist = (office.run("service", kind, "--root", root).out for kind in ("systemd", "launchd"))
    argv = plistlib.loads(plist.encode())["ProgramArguments"]
    assert argv == [sys.executable, "-P", "-m", "orgos", "serve", "--root", str(root)]
    assert f'"--root" "{tmp_path}/a&b \\"5%%\\" $$x"\n' in unit
    assert "sk-dummy" not in unit + plist


def test_a_service_names_the_secrets_that_it_leaves_out(office, monkeypatch):
    name = next(iter(VARIABLES.values()))
    monkeypatch.delenv(name, raising=False)
    assert name not in office.run("service", "crontab").err
    monkeypatch.setenv(name, "dummy-value")
    said = office.run("service", "crontab")
    assert name in said.err
    assert "dummy-value" not in said.out + said.err


def test_a_refusal_in_a_features_background_work_is_named_in_the_brief_as_under_tick(office, monkeypatch):
    serve_three_rounds(office, monkeypatch, Chores())
    assert "part of its work was not done: the network is down" in office.run("brief").out


def test_a_role_is_renamed_and_then_retired_while_it_serves(office, server):
    def change(*arguments):
        return office.run("role", *arguments, "--as", "founder")

    def at_rest():
        return not office.signals() and not office.json("status")["running"]

    office.write("hold-cto", "")
    office.write("signals/first.md", FIRE.format("cto"))
    ran(office, "cto")
    assert "cto is running" in office.refused("role", "rename", "cto", "builder", "--as", "founder")
    (office.root / "hold-cto").unlink()
    eventually(at_rest)
    change("rename", "cto", "builder")
    office.write("signals/second.md", FIRE.format("cto"))
    ran(office, "builder")
    eventually(at_rest)
    change("retire", "builder", "--to", "cpo")
    office.write("signals/third.md", FIRE.format("cto"))
    ran(office, "cpo")
    eventually(at_rest)
    assert [run["outcome"] for run in office.json("runs")] == ["ok"] * 3
    assert server.poll() is None
    assert "0 errors" in office.run("check").out
