"""`task ready` beside Backlog.md and Taskwarrior, on the same tasks: python -m benchmarks.tasks [--sizes N ...]

A peer is measured if its program (`backlog`, `task`) is on the PATH. Each must list exactly the tasks that are ready.
"""

import argparse
import json
import os
import random
import re
import shutil
import subprocess
import tempfile
import time
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from benchmarks.company import ORGOS, build, orgos, prose, write
from benchmarks.timing import measure

DONE_SHARE = 0.3


class Item(NamedTuple):
    n: int
    priority: str
    done: bool
    needs: list[int]
    body: str

    @property
    def title(self) -> str:
        return f"Item{self.n} of the calendar"


def make(size: int) -> list[Item]:
    """Three in ten are done, and half depend on one or two earlier ones."""
    rng, items = random.Random(size), []
    for n in range(1, size + 1):
        needs = rng.sample(range(1, n), min(rng.choice((0, 0, 1, 2)), n - 1))
        items.append(
            Item(n, rng.choice(("high", "medium", "low")), rng.random() < DONE_SHARE, needs, prose(rng, 40))
        )
    return items


def for_orgos(root: Path, items: list[Item]) -> list[str]:
    build(root, signals=0)
    for item in items:
        needs, status = ", ".join(f"t{n}" for n in item.needs), "done" if item.done else "new"
        header = f"title: {item.title}\nstatus: {status}\npriority: {item.priority}\ndepends_on: [{needs}]"
        write(root, f"company/tasks/t{item.n}.md", f"---\n{header}\n---\n{item.body}\n")
    orgos(root, "boot", "product-1")  # as in a company at work, the journal knows every task
    return [ORGOS, "task", "ready"]


def for_backlog(root: Path, items: list[Item]) -> list[str]:
    root.mkdir()
    output(["git", "init", "-q"], root)
    output(["backlog", "init", "bench", "--defaults", "--integration-mode", "none"], root)
    for setting in ("remoteOperations", "checkActiveBranches"):  # its quickest set-up
        output(["backlog", "config", "set", setting, "false"], root)
    for item in items:
        needs, status = ", ".join(f"TASK-{n}" for n in item.needs), "Done" if item.done else "To Do"
        header = (
            f"id: TASK-{item.n}\ntitle: {item.title}\nstatus: {status}\nassignee: []\n"
            f"created_date: '2026-04-06 09:00'\nlabels: []\ndependencies: [{needs}]\npriority: {item.priority}"
        )
        write(
            root,
            f"backlog/tasks/task-{item.n} - Item.md",
            f"---\n{header}\n---\n\n## Description\n\n{item.body}\n",
        )
    return ["backlog", "task", "list", "--ready", "--plain"]


def for_taskwarrior(root: Path, items: list[Item]) -> list[str]:
    rows = [
        {
            "uuid": str(uuid.UUID(int=item.n, version=4)),
            "description": item.title,
            "entry": "20200101T000000Z",
            "priority": item.priority[0].upper(),
            "status": "completed" if item.done else "pending",
            **({"end": "20200102T000000Z"} if item.done else {}),
            **({"depends": [str(uuid.UUID(int=n, version=4)) for n in item.needs]} if item.needs else {}),
        }
        for item in items
    ]
    write(root, "rc", f"data.location={root}\nconfirmation=no\nverbose=nothing\nhooks=off\n")
    write(root, "all.json", json.dumps(rows))
    output(["task", f"rc:{root}/rc", "import", "all.json"], root)
    return ["task", f"rc:{root}/rc", "ready", "limit:0"]


def output(argv: list[str], root: Path) -> str:
    """Through a file, because Backlog.md can exit before a pipe has taken a long list."""
    with tempfile.TemporaryFile("w+") as out:
        subprocess.run(argv, cwd=root, check=True, stdin=subprocess.DEVNULL, stdout=out, stderr=out)
        out.seek(0)
        return out.read()


def compare(folder: Path, size: int, runs: int) -> None:
    items, tools = make(size), {"orgos": for_orgos}
    ready = {item.n for item in items if not item.done and all(items[n - 1].done for n in item.needs)}
    peers: dict[str, tuple[str, Callable[[Path, list[Item]], list[str]]]] = {
        "Backlog.md": ("backlog", for_backlog),
        "Taskwarrior": ("task", for_taskwarrior),
    }
    print(f"{size:,} tasks, {len(ready):,} of them ready")
    for name, (program, prepare) in peers.items():
        if shutil.which(program):
            tools[f"{name} {output([program, '--version'], folder).strip()}"] = prepare
        else:
            print(f"  {name} is not installed")
    ours = 0.0
    for name, prepare in tools.items():
        root = folder / f"{name.split()[0]}-{size}"
        argv = prepare(root, items)
        time.sleep(2)  # orgos reads again what has changed within two seconds
        assert {int(n) for n in re.findall(r"Item(\d+)", output(argv, root))} == ready, name
        timing = measure(argv, root, runs if name == "orgos" else max(runs // 4, 3))
        ours = ours or timing.multiple
        print(
            f"  {name:24}{timing}"
            + f"   orgos is {timing.multiple / ours:.1f} times as fast" * (name != "orgos")
        )
        if name == "orgos":
            print(f"  {'orgos, with --json':24}{measure([*argv, '--json'], root, runs)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 10_000])
    parser.add_argument("--runs", type=int, default=21)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HOME"] = folder  # no peer reads or writes the user's own settings
        for size in options.sizes:
            compare(Path(folder), size, options.runs)


if __name__ == "__main__":
    main()
