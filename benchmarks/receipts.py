"""What a receipt adds to a run in a company of 10,000 files: python -m benchmarks.receipts [--runs N]

It reads /proc, so it needs Linux.
"""

import argparse
import compileall
import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import orgos
from benchmarks import serve
from benchmarks.company import ORGOS, ROLES, build, prose, write

FILES = 10_000
# It changes a file, adds one, and removes the one that it added last time.
AGENT = 'echo "$ORGOS_RUN" >> notes/0/0.md; rm -f notes/1/run-*; echo new > "notes/1/run-$ORGOS_RUN"\n'
# Both sides start in the same way, and differ only in the list of features.
WITH = "import sys; from orgos import app; from orgos.cli.main import run; {}sys.exit(run(sys.argv[1:]))"
WITHOUT = "app.FEATURES[:] = [each for each in app.FEATURES if each.name != 'receipts']; "


class Cost(NamedTuple):
    cpu: float  # milliseconds, with those of git and the agent
    wall: float

    def __str__(self) -> str:
        return f"{self.cpu:5.0f} ms of CPU, {self.wall:5.0f} ms by the clock"


def run_once(root: Path, program: str) -> Cost:
    def cpu_seconds() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    cpu_before = cpu_seconds()
    began = time.perf_counter()
    subprocess.run(
        [sys.executable, "-c", program, "run", ROLES[0]], cwd=root, check=True, capture_output=True
    )
    return Cost(cpu=1000 * (cpu_seconds() - cpu_before), wall=1000 * (time.perf_counter() - began))


def added_by_receipt(root: Path) -> Cost:
    with_receipt = run_once(root, WITH.format(""))
    without = run_once(root, WITH.format(WITHOUT))
    return Cost(cpu=with_receipt.cpu - without.cpu, wall=with_receipt.wall - without.wall)


def fill(root: Path) -> None:
    """Add notes, a hundred to a folder, until the company has its files, and commit them all."""
    rng = random.Random(1)
    present = sum(file.is_file() and ".orgos" not in file.parts for file in root.rglob("*"))
    for number in range(FILES - present):
        write(root, f"notes/{number // 100}/{number}.md", prose(rng, 200))
    write(root, "agent.sh", AGENT)
    write(root, "company/company.yaml", "timezone: UTC\nrunners: {default: {command: [sh, agent.sh]}}\n")
    git = ["git", "-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"]
    for words in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Start"]):
        subprocess.run([*git, *words], cwd=root, check=True)
    time.sleep(2.1)  # git, like orgos, reads a file again while it is very new


def wakes(root: Path, count: int) -> Cost:
    """Medians: the clock from saving a signal to the agent's first act, and the CPU that `serve` used meanwhile."""
    # The agent notes the times of `serve`, which include those of the git processes that it has waited for.
    write(root, "agent.sh", f'cat "/proc/$(cat serve.pid)/stat" > serve.stat\n{serve.AGENT}')
    write(root, "protocols/schedules.yaml", "jobs: {}\n")
    costs = []
    with subprocess.Popen([ORGOS, "serve"], cwd=root, stderr=subprocess.DEVNULL) as server:
        try:
            write(root, "serve.pid", str(server.pid))
            time.sleep(5)
            for role in ROLES[:count]:
                before = cpu_in(Path(f"/proc/{server.pid}/stat"))
                seconds = serve.wake(root, role)
                costs.append(Cost(cpu=cpu_in(root / "serve.stat") - before, wall=1000 * seconds))
        finally:
            server.terminate()
    return median(costs)


def cpu_in(stat: Path) -> float:
    """Milliseconds of a process and its ended children, from its line in /proc."""
    fields = stat.read_text().rpartition(") ")[2].split()
    return 1000 * sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def median(costs: list[Cost]) -> Cost:
    cpu = statistics.median(cost.cpu for cost in costs)
    return Cost(cpu=cpu, wall=statistics.median(cost.wall for cost in costs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=21)
    options = parser.parse_args()
    compileall.compile_dir(Path(orgos.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as folder:
        root = build(Path(folder, "large"))
        fill(root)
        print(f"the first receipt adds {added_by_receipt(root)}")
        print(f"a later one adds       {median([added_by_receipt(root) for _ in range(options.runs)])}")
        print(f"a wake takes           {wakes(root, options.runs)}")


if __name__ == "__main__":
    main()
