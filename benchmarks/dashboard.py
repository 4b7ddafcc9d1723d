"""Each page of the dashboard with many open signals and 1,000 tasks: python -m benchmarks.dashboard [--signals N]"""

import argparse
import json
import random
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx

from benchmarks.company import ORGOS, ROLES, build, orgos, prose, write
from orgos import app
from orgos.core.company import Company
from orgos.core.schedule import dispatch
from orgos.core.schedule.requests import Request

LIMIT = 200  # milliseconds
PAGES = (
    *("/", "/team", "/board", "/board?task=t7", "/signals", "/signals?id=s1500", "/signals?show=closed"),
    *("/team?role=product-0", "/board?blocked=yes&priority=normal", "/board?move=t7"),
    *("/runs", "/knowledge", "/knowledge?q=calendar+feed"),
    *("/signals?q=feed&colour=yellow", "/signals?show=closed&q=feed", "/talk", "/talk?role=product-0"),
)
STATES = ("new", "approved", "in_progress", "pr_submitted", "ci_failed", "qa_fail", "done", "done")


def furnish(root: Path, tasks: int) -> None:
    """Tasks, 200 notes, and two weeks of two runs a day for each role."""
    rng = random.Random(2)
    for n in range(tasks):
        header = f"title: {prose(rng, 5)}\nstatus: {rng.choice(STATES)}\nassignee: {rng.choice(ROLES)}\n"
        write(root, f"company/tasks/t{n}.md", f"---\n{header}---\n{prose(rng, 80)}\n")
    for n in range(200):
        write(root, f"company/deliverables/d{n}.md", f"# {prose(rng, 4)}\n{prose(rng, 300)}\n")
    orgos(root, "state", "refresh")
    for hours in range(14 * 24, 0, -12):
        with Company(root, app.all_features, lambda _, hours=hours: time.time() - hours * 3600).write() as tx:
            for role in ROLES:
                usage = rng.randrange(9_000, 400_000), round(rng.uniform(0.02, 0.6), 2), rng.random()
                run = dispatch.start(tx, Request(role, "manual"))
                dispatch.finish(tx, run, dispatch.Result("ok", "", prose(rng, 20), *usage))


@contextmanager
def dashboard(root: Path) -> Iterator[httpx.Client]:
    argv = [ORGOS, "dashboard", "--port", "0"]
    with subprocess.Popen(argv, cwd=root, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            link = httpx.URL(server.stdout.readline().split()[-1])
            with httpx.Client(base_url=link.copy_with(query=None), trust_env=False, timeout=60) as client:
                client.get(link).raise_for_status()
                yield client
        finally:
            server.terminate()


def milliseconds(client: httpx.Client, page: str) -> float:
    began = time.perf_counter()
    client.get(page).raise_for_status()
    return (time.perf_counter() - began) * 1000


def report(client: httpx.Client, pages: Iterable[str]) -> None:
    for page in pages:
        first, *later = (milliseconds(client, page) for _ in range(12))
        median = statistics.median(later)
        print(f"{page:28} {median:5.0f} ms (the first time {first:5.0f}; limit {LIMIT})")


def drop_unmet(root: Path, signals: int) -> None:
    rng = random.Random(3)
    for number in range(signals):
        header = f"to: {rng.choice(ROLES)}\nfrom: {rng.choice(ROLES)}\n"
        write(root, f"signals/s{number}.md", f"---\n{header}---\n# {prose(rng, 5)}\n{prose(rng, 60)}\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--signals", type=int, default=10_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        root = build(Path(folder), signals=options.signals, archived=1000)
        furnish(root, tasks=1000)
        time.sleep(2.1)  # a file is trusted by its stamp only once it is two seconds old
        print(len(json.loads(orgos(root, "signal", "list", "--json"))), "open signals")
        with dashboard(root) as client:
            report(client, PAGES)
    with tempfile.TemporaryDirectory() as folder:
        root = build(Path(folder), signals=0)
        furnish(root, tasks=1000)
        drop_unmet(root, options.signals)
        time.sleep(2.1)
        print(options.signals, "signals that no writing command has met")
        with dashboard(root) as client:
            report(client, PAGES)


if __name__ == "__main__":
    main()
