"""Each page of the dashboard with many open signals and 1,000 tasks: python -m benchmarks.dashboard [--signals N]"""

import argparse
import json
import random
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import httpx

from benchmarks.company import ORGOS, ROLES, build, orgos, prose, write
from orgos import app
from orgos.core.company import Company
from orgos.core.schedule import dispatch
from orgos.core.schedule.requests import Request
from orgos.web import site

LIMIT = 200  # milliseconds
VISITS = 5
VIEWS = (
    "/?since=7d",
    "/?show=snoozed",
    "/team?role=product-0",
    "/team?role=growth-1&since=30d",
    "/board?task=t7",
    "/board?move=t7",
    "/board?blocked=yes&priority=normal",
    "/signals?id=s999",
    "/signals?show=late",
    "/signals?show=closed",
    "/signals?q=feed&colour=yellow",
    "/signals?show=closed&q=feed",
    "/knowledge?q=calendar+feed",
    "/knowledge?path=company/deliverables/d1.md",
    "/file?path=company/deliverables/d2.md",
    "/talk?role=product-0",
)
STATES = ("new", "approved", "in_progress", "pr_submitted", "ci_failed", "qa_fail", "done", "done")


def furnish(root: Path, tasks: int) -> None:
    """Tasks, 200 notes with wiki links, a meeting, and two weeks of two runs a day for each role."""
    rng = random.Random(2)
    for n in range(tasks):
        header = f"title: {prose(rng, 5)}\nstatus: {rng.choice(STATES)}\nassignee: {rng.choice(ROLES)}\n"
        write(root, f"company/tasks/t{n}.md", f"---\n{header}---\n{prose(rng, 80)}\n")
    for n in range(200):
        write(root, f"company/deliverables/d{n}.md", f"# {prose(rng, 4)}\n{prose(rng, 300)} [[d{n + 1}]]\n")
    orgos(root, "meeting", "start", "Charge?", "--with", "product-0,growth-0", "--as", "founder")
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
                # Any address takes the token, and this one leaves every page unvisited.
                client.get(link.copy_with(path="/static/icon.svg")).raise_for_status()
                yield client
        finally:
            server.terminate()


def milliseconds(client: httpx.Client, page: str) -> float:
    began = time.perf_counter()
    client.get(page).raise_for_status()
    return (time.perf_counter() - began) * 1000


def after_each(change: Callable[[], object], client: httpx.Client, page: str) -> float:
    """The median time of a visit that follows this change at once."""
    times = []
    for _ in range(VISITS):
        change()
        times.append(milliseconds(client, page))
    return statistics.median(times)


def save_signal(root: Path) -> None:
    write(root, f"signals/saved-{time.time_ns()}.md", "To: product-0\n\nOne more\n")


def report(root: Path, changes: Mapping[str, Callable[[], object]]) -> None:
    """A row for each page, with a column for its first visit and one for each change."""
    pages = every_page(root)
    shutil.rmtree(root / ".orgos")  # so the server starts with no cache
    time.sleep(2.1)  # a file is trusted by its stamp only once it is two seconds old
    began = time.perf_counter()
    with dashboard(root) as client:
        print(f"With no cache, the link is printed after {time.perf_counter() - began:.1f} s")
        columns = {"first visit": [milliseconds(client, page) for page in pages]}
        for name, change in changes.items():
            columns[name] = [after_each(change, client, page) for page in pages]
    print(f"{f'Milliseconds (limit {LIMIT})':50}", *(f"{name:>16}" for name in columns))
    for row, page in enumerate(pages):
        print(f"{page:50}", *(f"{times[row]:16.0f}" for times in columns.values()))
    print(f"{'The slowest':50}", *(f"{max(times):16.0f}" for times in columns.values()))


def every_page(root: Path) -> list[str]:
    run = json.loads(orgos(root, "runs", "--json"))[-1]["id"]
    (meeting,) = json.loads(orgos(root, "meeting", "list", "--json"))
    pages = [*site.PAGES, *VIEWS, f"/runs?run={run}&undo=yes", f"/talk?meeting={meeting['id']}"]
    pages.remove("/file")  # it needs a path
    return pages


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
        print(len(json.loads(orgos(root, "signal", "list", "--json"))), "open signals")
        send = partial(orgos, root, "signal", "send", "--to", "product-0", "--title", "One more")
        changes = {"warm": lambda: None, "after a save": partial(save_signal, root), "after a command": send}
        report(root, changes)
    with tempfile.TemporaryDirectory() as folder:
        root = build(Path(folder), signals=0)
        furnish(root, tasks=1000)
        drop_unmet(root, options.signals)
        print(options.signals, "signals that no writing command has met")
        report(root, {"warm": lambda: None, "after a save": partial(save_signal, root)})


if __name__ == "__main__":
    main()
