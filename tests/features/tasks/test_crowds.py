"""Many processes at once."""

import random
import subprocess
import sys
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

import pytest

CROWD = [sys.executable, "-P", str(Path(__file__).with_name("crowd.py"))]
ROLES = ("cpo", "cto", "cmo", "qa")
SEED = 6


@pytest.mark.slow
def test_of_16_processes_exactly_one_wins_in_each_of_50_rounds(team):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with ExitStack() as stack:
        racers = [
            stack.enter_context(subprocess.Popen([*CROWD, "race", role], **pipes)) for role in ROLES * 4
        ]
        for n in range(50):
            team.write(f"company/tasks/t{n}.md", f"# Round {n}\n")
            for racer in racers:
                print(f"t{n}", file=racer.stdin)
            assert sum(int(racer.stdout.readline()) for racer in racers) == 1
    assert Counter(event["task"] for event in team.events("task.claimed")) == {f"t{n}": 1 for n in range(50)}
    assert len(team.events("task.contested")) == 15 * 50


@pytest.mark.slow
def test_eight_workers_that_fail_and_are_killed_finish_120_tasks(team):
    team.at(None)
    team.write("protocols/workflow.yaml", "lease: 5s\nretry_delay: 0.1s\n")
    names = ["poison", *(f"t{n}" for n in range(119))]
    for name in names:
        team.write(f"company/tasks/{name}.md", f"# {name}\n")
    for role in ROLES:
        team.run("boot", role)
    rng = random.Random(SEED)
    workers = {}
    kills = 10
    try:
        while not all(task["status"] == "done" or task["dead_letter"] for task in team.json("task", "list")):
            for n in range(8):
                if n not in workers or workers[n].poll() is not None:
                    assert n not in workers or workers[n].returncode == -9
                    workers[n] = subprocess.Popen([*CROWD, "work", ROLES[n % 4], str(rng.random())])
            time.sleep(1)
            if (kills := kills - 1) >= 0:
                rng.choice(workers).kill()  # wherever it happens to be
    finally:
        for worker in workers.values():
            worker.kill()
            worker.wait()
    team.run("boot", "cto")
    tasks = {task["id"]: task for task in team.json("task", "list")}
    closed = Counter(event["task"] for event in team.events("task.moved"))
    claims = Counter(event["task"] for event in team.events("task.claimed"))
    assert closed == {name: 1 for name in names if not tasks[name]["dead_letter"]}
    assert set(Counter(team.read("closed.log").split()).values()) == {1}
    assert all("status: done" in team.read(tasks[name]["path"]) for name in closed)
    assert tasks["poison"]["dead_letter"]
    assert claims["poison"] == 3 == max(claims.values())
    assert len(closed) > 60
