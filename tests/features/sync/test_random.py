"""Three clones do seeded random things, with offline spells and skewed clocks, and end identical."""

import os
import random
from collections import Counter

import pytest

OPERATIONS = 500
SEEDS = os.environ.get("SYNC_SEEDS", "1").split()  # for a longer hunt: SYNC_SEEDS="1 2 3"
ROLES = ("cto", "cpo", "cmo")
JOBS = "protocols/schedules.yaml"


class Chaos:
    """Each text carries a token of its own, so that the end state can be searched for what was lost."""

    def __init__(self, fleet, seed):
        self.fleet = fleet
        self.random = random.Random(seed)
        self.count = 0
        self.tokens = []
        self.offline = set()
        self.done = Counter()
        self.consumed = set()
        self.holders = {}

    def step(self):
        weights = {
            self.sync: 22, self.tick: 12, self.send: 9, self.write_signal: 5, self.consume: 12, self.note: 5,
            self.lesson: 3, self.edit: 3, self.add_task: 3, self.claim: 8, self.let_go: 3, self.edit_task: 3,
            self.move_job: 3, self.connection: 6, self.reset_clock: 3,
        }  # fmt: skip
        (operation,) = self.random.choices(list(weights), list(weights.values()))
        self.fleet.later(seconds=self.random.randrange(120))
        self.done[operation.__name__] += operation(self.random.choice(self.fleet.clones)) is not False

    def token(self):
        self.count += 1
        self.tokens.append(f"token{self.count}x")
        return self.tokens[-1]

    def pick(self, items, key):
        """Ids are random, so the choice goes by something that the seed decides."""
        return self.random.choice(sorted(items, key=key)) if items else None

    def sync(self, clone):
        clone.run("sync", code=int(clone.name in self.offline))

    def tick(self, clone):
        clone.run("tick")

    def send(self, clone):
        expires = self.random.choice(["20m", "2h", "7d"])
        kind = self.random.choice(["built", "message"])
        to = ",".join(self.random.sample(ROLES, self.random.randint(1, 2)))
        clone.send(to, self.token(), "--type", kind, "--expires", expires)

    def write_signal(self, clone):
        path = f"signals/{self.random.choice(['todo', 'idea'])}.md"
        if (clone.root / path).exists():
            clone.append(path, f"{self.token()}\n")
        else:
            clone.write(path, f"To: cto\n\n{self.token()}\n")

    def consume(self, clone):
        role = self.random.choice(ROLES)
        clone.run("boot", role)
        inbox = [s for s in clone.signals("--for", role).values() if s["state"] == "open"]
        if not (signal := self.pick(inbox, lambda s: s["title"])):
            return False
        clone.run("signal", "done", signal["id"], "--as", role)
        self.consumed.add((signal["id"], role))
        return True

    def note(self, clone):
        clone.act(self.random.choice(ROLES), "remember", self.token())

    def lesson(self, clone):
        clone.act(self.random.choice(ROLES), "lesson", "add", self.token())

    def edit(self, clone):
        clone.append("company/context/annual-plan.md", f"{self.token()}\n")

    def add_task(self, clone):
        key = clone.json("task", "add", self.token())["id"]
        clone.replace(f"company/tasks/{key}.md", "status: new", "status: approved")

    def claim(self, clone):
        """Any task, held or not, under a role that is this machine's alone."""
        role = ROLES[self.fleet.clones.index(clone)]
        if not (task := self.pick(clone.json("task", "list"), lambda task: task["title"])):
            return False
        if "error" in clone.act(role, "task", "claim", task["id"], code=None):
            return False
        assert clone.name not in self.offline
        assert self.holders.setdefault(task["id"], clone) is clone, f"{task['id']} has two holders"
        return True

    def let_go(self, clone):
        if not (key := self.pick([key for key, holder in self.holders.items() if holder is clone], str)):
            return False
        clone.act(ROLES[self.fleet.clones.index(clone)], "task", "release", key)
        del self.holders[key]
        return True

    def edit_task(self, clone):
        if not (task := self.pick(clone.json("task", "list"), lambda task: task["title"])):
            return False
        priority = self.random.choice(["high", "low", "critical"])
        clone.act("founder", "task", "edit", task["id"], "--priority", priority)
        return True

    def move_job(self, clone):
        to = self.random.choice("abc")
        if clone.name == "a" and self.random.random() < 0.5:
            written = clone.read(JOBS)
            return clone.replace(JOBS, written[written.index("machine: ") :][:10], f"machine: {to}")
        return "error" not in clone.act("founder", "machine", "release", "--to", to, code=None)

    def connection(self, clone):
        online = clone.name in self.offline or self.random.random() < 0.4
        self.offline = self.offline - {clone.name} if online else self.offline | {clone.name}
        clone.connect(online)

    def reset_clock(self, clone):
        clone.skew = self.random.randint(-2400, 2400)


def view(clone):
    """When a lease ends is known only to the machine that holds it."""
    tasks = [
        task | {"lease": task["lease"] and task["lease"]["holder"]} for task in clone.json("task", "list")
    ]
    return clone.signals("--all"), tasks, clone.json("runs")


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_three_clones_end_identical(fleet, seed):
    jobs = fleet.counting_job("often", 'cron: "*/10 * * * *"')
    jobs += fleet.counting_job("roaming", 'cron: "*/15 * * * *", machine: b, emits: built')
    fleet.a.write(JOBS, f"jobs:\n{jobs}")
    fleet.a.write("protocols/signals.yaml", "types:\n  built: {to: cto, then: launch}\n  launch: {to: cmo}\n")
    fleet.a.write("protocols/workflow.yaml", "lease: 30d\n")
    clones = fleet.start("b", "c")
    chaos = Chaos(fleet, seed)
    for clone in clones:
        chaos.reset_clock(clone)
    for _ in range(OPERATIONS):
        chaos.step()
    fleet.later(hours=2)
    for clone in clones:
        clone.connect(True)
        clone.skew = 0
    fleet.converge()

    a = fleet.a
    assert all(chaos.done.values()), chaos.done
    assert len({clone.git("rev-parse", "HEAD") for clone in clones}) == 1
    assert [clone.git("status", "--porcelain") for clone in clones] == [""] * 3
    assert view(clones[0]) == view(clones[1]) == view(clones[2])
    assert [problem for problem in a.json("check")["problems"] if problem["severity"] == "error"] == []

    files = b"".join(data for path, data in a.tree().items() if not path.startswith("company/journal/"))
    assert [token for token in chaos.tokens if token.encode() not in files] == []
    signals = a.signals("--all")
    assert [key for key, signal in signals.items() if signal["state"] == "withdrawn"] == []
    assert [key for key, role in chaos.consumed if role in signals[key]["waiting_on"]] == []

    launched = {run for _, _, run in fleet.ran()}
    slots = Counter((run["job"], run["slot"]) for run in a.json("runs") if run["id"] in launched)
    assert (len(slots), set(slots.values())) == (len(fleet.ran()), {1})
    assert len(slots) > 10

    built = [s for s in signals.values() if s["type"] == "built" and s["state"] == "done"]
    assert sum(signal["type"] == "launch" for signal in signals.values()) == len(built)
    # Only what people typed into the same lines is ever left for the founder.
    copies = [path for path in a.tree() if path.startswith("company/conflicts/")]
    assert [
        path for path in copies if not any(name in path for name in ("annual-plan", "todo", "idea"))
    ] == []
    assert sum(signal["type"] == "conflict" for signal in signals.values()) == len(copies)
