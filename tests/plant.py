"""An office whose agents are a function in this process, for the tests that are not about processes."""

import time

from orgos import app
from orgos.core.feature import Feature
from orgos.core.schedule.dispatch import Result
from orgos.core.signals import actions, inbox
from orgos.core.signals.drafts import Draft
from tests.office import Office


def scripted(start):
    plant = Plant.current
    plant.launched.append(start.launch.run)
    plant.boots.append(start.boot)
    result = plant.work(start.launch.run)
    return result if isinstance(result, Result) else Result("ok")


class Scripted(Feature):
    def runner_kinds(self):
        return {"scripted": scripted}


def eventually(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


class Plant(Office):
    current = None

    def __init__(self, root, monkeypatch):
        super().__init__(root, monkeypatch)
        self.furnish()
        self.append("company/company.yaml", "runners: {default: {kind: scripted}}\n")
        self.jobs()
        self.launched = []
        self.boots = []
        self.work = self.consume
        monkeypatch.setattr(Plant, "current", self)
        monkeypatch.setattr(app, "FEATURES", [*app.FEATURES, Scripted()])

    def jobs(self, *lines):
        self.write("protocols/schedules.yaml", "jobs:\n" + "".join(f"  {line}\n" for line in lines))

    def header(self, role, *lines):
        self.write(f"roles/{role}.md", "\n".join(["---", *lines, "---", "You work.", ""]))

    def consume(self, run, most=None):
        with self.company.act(run.role) as tx:
            for signal in inbox.open_for(tx, run.role)[:most]:
                actions.done(tx, signal.id)

    def tell(self, run, to, priority="critical"):
        with self.company.act(run.role) as tx:
            actions.send(tx, Draft(to=(to,), title="Your turn", priority=priority))

    def urgent(self, to, *options):
        return self.send(to, "Fire", "--priority", "critical", *options)

    def ticks(self, count=1, **gap):
        for _ in range(count):
            self.run("tick")
            self.later(**gap)

    @property
    def woken(self):
        return [run.role for run in self.launched]

    def outcomes(self, *options):
        return [run["outcome"] for run in self.json("runs", *options)]

    def brakes(self):
        """Those in the brief."""
        return [item["id"] for item in self.json("brief")["queue"] if item["kind"] == "brake"]

    def told(self):
        """What the founder was ever sent about brakes."""
        return [signal["title"] for signal in self.signals("--all").values() if signal["type"] == "brake"]
