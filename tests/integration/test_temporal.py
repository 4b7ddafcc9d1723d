"""A real Temporal server, with two workers and two schedulers, each in a clone of its own."""

import os
import signal
import socket
import subprocess
import time
from collections import Counter
from pathlib import Path

import pytest

from tests.fleet import Fleet

pytestmark = pytest.mark.integration
TEMPORAL = Path(__file__).parents[2] / ".tools/temporal/bin/temporal"
AGENT = """
    with open(os.environ["TRACE"], "a") as trace:
        print("start", role, os.environ["ORGOS_MACHINE"], os.getpid(), file=trace, flush=True)
        if "HANG" in boot and not os.path.exists(os.environ["TRACE"] + ".go"):
            time.sleep(600)
        time.sleep(2 * ("SLOW" in boot))
        print("end", role, os.environ["ORGOS_MACHINE"], os.getpid(), file=trace)
"""


def until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.3)
    return found


def is_running(pid):
    state = subprocess.run(
        ["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True, check=False
    ).stdout
    return state.strip()[:1] not in ("", "Z")


class Cluster:
    """The schedulers are a and b, and the workers w1 and w2."""

    def __init__(self, folder, monkeypatch):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        self.address = f"127.0.0.1:{port}"
        self.trace = folder / "trace"
        self.workers = {}
        self._env = {"HOME": str(folder), "PATH": os.defpath}
        options = ["--headless", "--ip", "127.0.0.1", "--port", str(port), "--log-level", "never"]
        self.server = subprocess.Popen(
            [TEMPORAL, "server", "start-dev", *options], env=self._env, stdout=subprocess.DEVNULL
        )
        for name in ("TEMPORAL_ADDRESS", "TEMPORAL_API_KEY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("TRACE", str(self.trace))
        self.trace.touch()
        self.fleet = Fleet(folder, monkeypatch)
        self.fleet.a.agent(AGENT)
        settings = f"engine: temporal\ntemporal: {{address: '{self.address}', heartbeat: 10s}}\n"
        self.fleet.a.append("company/company.yaml", f"{settings}sync_paths: [agent.py]\n")
        until(lambda: self.cli("workflow", "count").returncode == 0)

    def cli(self, *words):
        command = [TEMPORAL, *words, "--address", self.address]
        return subprocess.run(command, env=self._env, capture_output=True, text=True, check=False)

    def start(self, jobs, workers=True):
        self.fleet.a.write("protocols/schedules.yaml", "jobs:\n" + "".join(f"  {job}\n" for job in jobs))
        self.a, self.b, *clones = self.fleet.start("b", "w1", "w2")
        for clone in clones * workers:
            self.work(clone)

    def work(self, clone):
        """Its clock stands still from here on, so a test's later slots lie within a few minutes."""
        self.workers[clone.name] = worker = clone.spawn("worker")
        assert "working as" in worker.stderr.readline()

    def tick(self):
        ticks = [clone.spawn("tick") for clone in (self.a, self.b)]
        assert [(tick.communicate()[1], tick.returncode) for tick in ticks] == [("", 0)] * 2

    def lines(self, kind=None):
        return [
            line.split() for line in self.trace.read_text().splitlines() if kind in (None, line.split()[0])
        ]

    def slots_ended(self, number):
        """The runs, as scheduler b sees them once so many slots have ended."""
        until(lambda: self.b.sync() and len(self.b.events("slot.ended")) >= number)
        return self.b.json("runs")

    def stop(self):
        for child in (*self.workers.values(), self.server):
            child.kill()
            child.communicate()


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    cluster = Cluster(tmp_path, monkeypatch)
    yield cluster
    cluster.stop()


def test_each_slot_runs_once_on_its_queue(cluster):
    cluster.start(
        [
            'shared: {cron: "* * * * *", role: cto, prompt: Go.}',
            'pinned: {cron: "* * * * *", role: cmo, prompt: Go., machine: w2}',
            'team: {cron: "* * * * *", department: growth, prompt: Go.}',
        ]
    )
    for minute in (1, 2, 3):
        cluster.tick()
        cluster.tick()
        runs = cluster.slots_ended(3 * minute)
        cluster.fleet.later(minutes=1)
    assert Counter(role for _, role, _, _ in cluster.lines("start")) == dict.fromkeys(
        ("cto", "cmo", "growth-lead", "analyst"), 3
    )
    assert [run["outcome"] for run in runs] == ["ok"] * 12
    assert {run["machine"] for run in runs if run["job"] == "pinned"} == {"w2"}
    assert len(cluster.b.events("slot.claimed")) == 9
    assert "Total: 9" in until(lambda: "9" in (out := cluster.cli("workflow", "count").stdout) and out)
    assert cluster.cli("workflow", "describe", "-w", "shared@2026-04-06T09:00:00+00:00").returncode == 0


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
@pytest.mark.parametrize("safe", ["yes", "no"])
def test_a_killed_workers_agent_dies_and_only_a_safe_job_is_tried_on_the_other(cluster, safe, how):
    cluster.start([f'long: {{cron: "0 * * * *", role: cto, prompt: HANG, retry_safe: {safe}}}'])
    cluster.tick()
    ((_, _, machine, pid),) = until(lambda: cluster.lines("start"))
    Path(f"{cluster.trace}.go").touch()
    cluster.workers[machine].send_signal(how)
    until(lambda: not is_running(pid))
    (other,) = cluster.workers.keys() - {machine}
    runs = [(run["attempt"], run["machine"], run["outcome"]) for run in cluster.slots_ended(number=1)]
    assert runs == [(1, machine, "interrupted"), (2, other, "ok")][: 2 if safe == "yes" else 1]
    assert [line[2] for line in cluster.lines("end")] == [other] * (safe == "yes")


def test_one_run_a_role_and_budgets_hold_across_workers(cluster):
    cluster.fleet.a.write("roles/cto.md", "---\nbudget: {day: {runs: 3}}\n---\nYou build it.\n")
    keys = 'cron: "0 * * * *", role: cto, prompt: SLOW'
    cluster.start([f"job{number}: {{{keys}, machine: w{number % 2 + 1}}}" for number in range(4)])
    cluster.tick()
    assert sorted(run["outcome"] for run in cluster.slots_ended(number=4)) == ["blocked", "ok", "ok", "ok"]
    assert [line[0] for line in cluster.lines()] == ["start", "end"] * 3


def test_slots_wait_for_a_worker_without_piling_up(cluster):
    cluster.start(['hourly: {cron: "0 * * * *", role: cto, prompt: Go.}'], workers=False)
    for _ in range(3):
        cluster.tick()
        cluster.fleet.later(hours=1)
    assert "has waited for a worker" in cluster.a.run("brief").out
    cluster.work(cluster.fleet.clones[2])
    cluster.slots_ended(number=1)
    cluster.tick()
    assert [run["outcome"] for run in cluster.slots_ended(number=2)] == ["ok", "missed", "missed", "ok"]


def test_a_worker_with_a_fast_clock_is_not_taken_for_a_lost_workflow(cluster):
    cluster.start(['hourly: {cron: "0 * * * *", role: cto, prompt: Go.}'], workers=False)
    cluster.fleet.clones[2].skew = 1200
    cluster.work(cluster.fleet.clones[2])
    cluster.tick()
    until(lambda: "Total: 1" in cluster.cli("workflow", "count", "-q", "ExecutionStatus='Completed'").stdout)
    cluster.tick()
    cluster.slots_ended(number=1)
    assert [event["outcome"] for event in cluster.b.events("slot.ended")] == ["ok"]


def test_a_terminated_workflow_does_not_hold_its_job_up(cluster):
    cluster.start(['hourly: {cron: "0 * * * *", role: cto, prompt: Go.}'], workers=False)
    cluster.tick()
    assert cluster.cli("workflow", "terminate", "-w", "hourly@2026-04-06T09:00:00+00:00").returncode == 0
    cluster.tick()
    assert "its workflow was terminated" in cluster.a.run("brief").out


def test_serve_and_a_worker_may_share_one_folder_with_no_remote(cluster):
    a = cluster.fleet.a
    a.git("remote", "remove", "origin")
    a.write("protocols/schedules.yaml", 'jobs:\n  hourly: {cron: "0 * * * *", role: cto, prompt: SLOW}\n')
    cluster.work(a)
    cluster.workers["serve"] = a.spawn("serve")
    until(lambda: a.events("slot.ended"))
    assert ([run["outcome"] for run in a.json("runs")], len(cluster.lines("start"))) == (["ok"], 1)


def test_a_server_that_is_down_is_named(cluster):
    cluster.start(['hourly: {cron: "0 * * * *", role: cto, prompt: Go.}'], workers=False)
    cluster.stop()
    assert f"cannot use Temporal at {cluster.address}" in cluster.a.run("tick").err
    assert "cannot use Temporal" in cluster.a.run("status").out
    child = cluster.b.spawn("worker")
    assert f"cannot use Temporal at {cluster.address}" in child.communicate()[1]
