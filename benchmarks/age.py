"""The same open work after a week and after years: python -m benchmarks.age [--years 1 3 10]

Commands are measured in CPU time. At ten years, which is ten times the size, only the first brief is.
"""

import argparse
import os
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import aged_company, dashboard
from benchmarks.company import ORGOS
from benchmarks.timing import compile_orgos, once
from orgos.files import lock

COMMANDS = (
    "boot product-1",
    "boot newcomer",
    "brief",
    "status",
    "signal list",
    "signal send --to growth-1 --title More",
    "task ready",
    "history",
    "history --role growth-1",
    "history --role newcomer",
    "history --signal s1",
    "history --signal {old_signal}",
    "history --task {old_task}",
    "history {old_signal}",
    "role show growth-1",
    "runs --since 2d",
    "kb search calendar",
    "check",
    "tick",
)
REHEARSAL = "rehearse --days 7"
PAGES = ("/", "/team", "/board", "/signals", "/signals?show=closed", "/runs", "/knowledge")
PAIRS = 5
PAGE_PAIRS = 21
WARM_YEARS = 3  # the oldest company whose warm commands are measured
BARE_LOOP = """
import glob, json
for path in glob.glob("company/journal/*/*.jsonl"):
    for line in open(path):
        json.loads(line)
"""


def without_cache(command: str, root: Path) -> None:
    """As the first command in a new clone."""
    (root / ".orgos/cache.db").unlink(missing_ok=True)
    loop = once([sys.executable, "-c", BARE_LOOP], root).cpu_seconds
    first = once([ORGOS, command], root)
    multiple = first.cpu_seconds / loop
    print(
        f"  first {command}: {first.cpu_seconds:.1f} s, {multiple:.1f} times a loop of json.loads (target 3)"
    )
    print(f"  its memory: {first.megabytes:.0f} MB (target 300)")


def settle(root: Path) -> None:
    """Meet the open work, and make the runs that it wakes."""
    (root / "roles/newcomer.md").write_text("You have no job, and have never been run.\n")
    once([ORGOS, "tick"], root)
    time.sleep(2.1)  # a file is trusted by its stamp only once it is two seconds old


def compare(command: str, week: Path, aged: Path, *, pairs: int = PAIRS, remark: str = "") -> None:
    young_argv = [ORGOS, *command.format_map(aged_company.oldest_ids(week)).split()]
    old_argv = [ORGOS, *command.format_map(aged_company.oldest_ids(aged)).split()]
    young = []
    old = []
    for _ in range(pairs):
        young.append(once(young_argv, week).cpu_seconds * 1000)
        old.append(once(old_argv, aged).cpu_seconds * 1000)
    report(command + remark, young, old)


def compare_pages(week: Path, aged: Path) -> None:
    with dashboard.dashboard(week) as first, dashboard.dashboard(aged) as second:
        for page in PAGES:
            young = []
            old = []
            for _ in range(PAGE_PAIRS):
                young.append(dashboard.milliseconds(first, page))
                old.append(dashboard.milliseconds(second, page))
            report(f"page {page}", young, old)


def report(name: str, young: list[float], old: list[float]) -> None:
    before = statistics.median(young)
    after = statistics.median(old)
    print(f"  {name:44}{after:6.0f} ms, {after / before:4.2f} times a week's {before:.0f} ms (target 1.5)")


def busy_reader(root: Path) -> None:
    with lock.hold(root / ".orgos/lock"):
        brief = once([ORGOS, "brief"], root)
    print(f"  brief while the lock is held: {brief.seconds:.2f} s, {brief.megabytes:.0f} MB")


def sizes(root: Path) -> None:
    journal = sum(file.stat().st_size for file in root.glob("company/journal/*/*.jsonl"))
    cache = (root / ".orgos/cache.db").stat().st_size
    print(f"  cache: {cache / 1e6:.0f} MB, for a journal of {journal / 1e6:.0f} MB")


def measure(day: Path, folder: Path, years: int) -> None:
    aged = aged_company.age(day, folder / "aged", days=365 * years)
    print(f"After {365 * years:,} days")
    without_cache("brief", aged)
    if years <= WARM_YEARS:
        week = aged_company.age(day, folder / "week", days=7)
        for root in (week, aged):
            settle(root)
        without_cache("tick", aged)
        for root in (week, aged):
            once([ORGOS, "brief"], root)  # a rehearsal saves nothing that it folds
            once([ORGOS, "kb", "search", "calendar"], root)  # the first search exports and indexes every run
        for command in COMMANDS:
            compare(command, week, aged)
        compare(REHEARSAL, week, aged, pairs=1)
        compare_pages(week, aged)
        busy_reader(aged)
        for root in (week, aged):
            aged_company.leave_closed_tasks(root)
        time.sleep(2.1)
        for command in ("boot product-1", "brief"):
            compare(command, week, aged, remark=", with closed tasks left")
        compare(REHEARSAL, week, aged, pairs=1, remark=", with closed tasks left")
    sizes(aged)
    shutil.rmtree(folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--years", type=int, nargs="+", default=[1])
    options = parser.parse_args()
    os.environ |= {"ORGOS_NOW": aged_company.NOW, "ORGOS_MACHINE": "bench"}
    compile_orgos()
    with tempfile.TemporaryDirectory() as folder:
        day = aged_company.work_one_day(Path(folder, "day"))
        for years in options.years:
            measure(day, Path(folder, str(years)), years)


if __name__ == "__main__":
    main()
