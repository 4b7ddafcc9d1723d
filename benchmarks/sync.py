"""The time of a sync, and of a handoff between two machines: python -m benchmarks.sync [--archived N ...]

The remote is a bare repository on the same disk, so a network adds its round trips: one for an idle sync, and one
more for each of a fetch, a push and a heartbeat.
"""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.company import ORGOS, build, orgos

ROLE = "product-1"


def git(folder: Path, *words: str) -> None:
    subprocess.run(["git", *words], cwd=folder, check=True, capture_output=True)


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def share(folder: Path, archived: int, machines: int) -> list[Path]:
    git(folder, "init", "--bare", "--initial-branch=main", "remote.git")
    first = build(folder / "m0", signals=100, archived=archived)
    git(first, "init", "--initial-branch=main")
    git(first, "remote", "add", "origin", str(folder / "remote.git"))
    for repository in (first, folder / "remote.git"):
        git(repository, "config", "gc.autoDetach", "false")  # or git would pack during the measurement
    orgos(first, "sync")
    for number in range(1, machines):
        git(folder, "clone", "--no-local", "remote.git", f"m{number}")
    clones = [folder / f"m{number}" for number in range(machines)]
    for clone in clones * 2:
        orgos(clone, "sync")
    return clones


def send(clone: Path, title: str) -> None:
    orgos(clone, "signal", "send", "--to", ROLE, "--title", title)


def one_round(a: Path, b: Path, number: int) -> dict[str, float]:
    send(a, "Out")
    row = {"push": seconds(lambda: orgos(a, "sync")), "pull": seconds(lambda: orgos(b, "sync"))}
    row["idle"] = seconds(lambda: orgos(b, "sync"))
    send(a, "One")
    send(b, "Other")
    orgos(a, "sync")
    row["merge"] = seconds(lambda: orgos(b, "sync"))
    orgos(a, "sync")

    def handoff() -> None:
        send(a, f"Handoff {number}.")
        orgos(a, "sync")
        orgos(b, "sync")
        assert f"Handoff {number}." in orgos(b, "signal", "list", "--for", ROLE)

    def move_primary() -> None:
        orgos(a, "machine", "release", "--to", name, "--as", "founder")
        orgos(b, "sync")

    row["signal handoff"] = seconds(handoff)
    name, back = (orgos(clone, "sync").partition(":")[0] for clone in (b, a))
    row["job handoff"] = seconds(move_primary)
    orgos(b, "machine", "release", "--to", back, "--as", "founder")
    orgos(a, "sync")
    return row


def at_once(clones: list[Path]) -> tuple[float, int]:
    """Seconds until all have pushed, when all start together, and how many gave up."""
    for clone in clones:
        send(clone, "Together")
    codes: list[int] = []
    with ThreadPoolExecutor(len(clones)) as pool:
        took = seconds(lambda: codes.extend(pool.map(attempt, clones)))
    return took, sum(map(bool, codes))


def attempt(clone: Path) -> int:
    return subprocess.run([ORGOS, "sync"], cwd=clone, capture_output=True, check=False).returncode


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--archived", type=int, nargs="*", default=[0, 10_000, 50_000], metavar="N")
    parser.add_argument("--machines", type=int, nargs="*", default=[2, 4, 8, 16], metavar="N")
    parser.add_argument("--runs", type=int, default=7)
    options = parser.parse_args()
    os.environ.pop("ORGOS_MACHINE", None)
    for archived in options.archived:
        with tempfile.TemporaryDirectory() as folder:
            a, b = share(Path(folder), archived, 2)
            rows = [one_round(a, b, number) for number in range(options.runs)]
            medians = (f"{key} {statistics.median(row[key] for row in rows):.2f} s" for key in rows[0])
            print(f"{archived:6} archived signals: {', '.join(medians)}", flush=True)
    for machines in options.machines:
        with tempfile.TemporaryDirectory() as folder:
            took, failed = at_once(share(Path(folder), 0, machines))
            print(
                f"{machines:6} machines push at once: all done in {took:.2f} s, {failed} gave up", flush=True
            )


if __name__ == "__main__":
    main()
