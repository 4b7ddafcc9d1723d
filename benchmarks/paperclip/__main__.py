"""orgos beside Paperclip, with 31 agents and 1,000 items: python -m benchmarks.paperclip

The first run installs Paperclip, which takes micromamba. It reads /proc, so it needs Linux.
"""

import argparse
import os
import signal
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from benchmarks import mcp_calls
from benchmarks.company import ROLES
from benchmarks.paperclip import processes
from benchmarks.paperclip.ours import Orgos
from benchmarks.paperclip.theirs import COMMAND_LIST_LIMIT, Paperclip
from benchmarks.paperclip.workload import AGENT_SECONDS, READER, RECIPIENT, Item, make_items
from benchmarks.timing import compile_orgos

HERE = Path(__file__).parent
STARTS = 3
COMMANDS = 5
CALLS = 21
LAUNCHES = 7
SETTLE_SECONDS = 30  # from the start to the idle period
PAUSE_SECONDS = 0.15  # between two timings, so that what one left running does not slow the next

Product = Orgos | Paperclip


def row(label: str, figures: list[float], unit: str, decimals: int = 0) -> None:
    cells = (f"{figure:,.{decimals}f} {unit}".rjust(12) for figure in figures)
    print(f"{label:58}{''.join(cells)}", flush=True)


def timed(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def compare(label: str, actions: list[Callable[[], object]], runs: int) -> None:
    """Print each action's median. They take turns, after one round to warm up."""
    rounds = []
    for _ in range(1 + runs):
        seconds = []
        for action in actions:
            time.sleep(PAUSE_SECONDS)
            seconds.append(timed(action))
        rounds.append(seconds)
    row(label, [1000 * statistics.median(times) for times in zip(*rounds[1:], strict=True)], "ms")


def check_listing(listed: list[dict], items: list[Item]) -> None:
    titles = sorted(entry["title"] for entry in listed)
    assert titles == sorted(item.title for item in items), f"{len(titles)} listed, of {len(items)}"


def compare_starts(products: list[Product]) -> None:
    """Each starts with its items in place, and is left running."""
    seconds: dict[Product, list[float]] = {product: [] for product in products}
    for _ in range(STARTS):
        for product in products:
            product.stop()
        for product in products:
            seconds[product].append(timed(product.start))
    row("Start to ready", [statistics.median(times) for times in seconds.values()], "s", decimals=1)


def compare_idle(products: list[Product], seconds: float) -> None:
    pids = [product.server.pid for product in products]
    time.sleep(SETTLE_SECONDS)
    before = {pid: processes.cpu_seconds(pid) for pid in pids}
    time.sleep(seconds)
    used = [processes.cpu_seconds(pid) - before[pid] for pid in pids]
    memories = [processes.memory(pid) for pid in pids]
    row("Idle: CPU, of one core", [100 * cpu / seconds for cpu in used], "%", decimals=2)
    row("Idle: memory, with shared pages divided (PSS)", [memory.proportional for memory in memories], "MB")
    row("Idle: memory, summed over the processes (RSS)", [memory.resident for memory in memories], "MB")
    row("Idle: processes", [len(processes.tree(pid)) for pid in pids], "")


def compare_lists(ours: Orgos, theirs: Paperclip, items: list[Item]) -> None:
    inbox = [item for item in items if item.agent == READER]
    for product in (ours, theirs):
        check_listing(product.list_everything(), items)
        check_listing(product.list_by_command(READER), inbox)
        check_listing(product.list_by_call(READER), inbox)
    compact = partial(theirs.list_issues, view="compact")
    check_listing(compact(), items)
    assert len(theirs.list_by_command()) == COMMAND_LIST_LIMIT

    compare(
        f"Command line: list one agent's {len(inbox)}",
        [partial(ours.list_by_command, READER), partial(theirs.list_by_command, READER)],
        COMMANDS,
    )
    compare(
        f"Command line: list all (Paperclip stops at {COMMAND_LIST_LIMIT})",
        [ours.list_by_command, theirs.list_by_command],
        COMMANDS,
    )
    compare(
        f"MCP and HTTP: list one agent's {len(inbox)}",
        [partial(ours.list_by_call, READER), partial(theirs.list_by_call, READER)],
        CALLS,
    )
    # No MCP tool lists every signal.
    compare("Command line and HTTP: list all", [ours.list_by_command, theirs.list_issues], COMMANDS)
    compare("  in Paperclip's compact view, which it caches", [ours.list_by_command, compact], COMMANDS)


def compare_adds(products: list[Product], items: list[Item]) -> None:
    added: dict[Product, list[Item]] = {product: [] for product in products}

    def add(product: Product, method: Callable[[Item], object]) -> None:
        # Each title is new, since Paperclip answers a repeated one with the issue that it has.
        item = Item(title=f"Added {len(added[product])}", body=items[0].body, agent=RECIPIENT)
        method(item)
        added[product].append(item)

    compare("Command line: add", [partial(add, each, each.add_by_command) for each in products], COMMANDS)
    compare("MCP and HTTP: add", [partial(add, each, each.add_by_call) for each in products], CALLS)
    for product in products:
        check_listing(product.list_everything(), items + added[product])


def launch(product: Product, agent: str) -> float:
    """Seconds from the call that adds an urgent item to its agent's first command."""
    mark = product.folder / f"launched-{agent}"
    assert not mark.exists(), f"{product.name} launched {agent} with nothing urgent to do"
    began = time.time()
    item_id = product.add_by_call(
        Item(title=f"Fire for {agent}", body="Now.", agent=agent, priority="critical")
    )
    processes.wait_until(mark.exists, f"{product.name} to launch {agent}")
    seconds = mark.stat().st_mtime - began
    product.close(item_id, agent)
    time.sleep(AGENT_SECONDS + 1)  # until the run has ended and is recorded
    return seconds


def compare_launches(products: list[Product]) -> None:
    others = [role for role in ROLES if role != READER]  # a role's signal to itself wakes nobody
    rounds = [[launch(product, agent) for product in products] for agent in others[:LAUNCHES]]
    medians = [1000 * statistics.median(times) for times in zip(*rounds, strict=True)]
    row("An urgent item, by MCP and HTTP, to its agent's launch", medians, "ms")


def run(folder: Path, install: Path, idle_seconds: float) -> None:
    ours = Orgos(folder / "orgos")
    theirs = Paperclip(folder / "paperclip", install)
    products: list[Product] = [ours, theirs]
    items = make_items()
    with ExitStack() as stack:
        for product in products:
            stack.callback(product.stop)
            product.fill(items)
        print(f"{'':58}{ours.name:>12}{theirs.name:>12}")
        compare_starts(products)
        compare_idle(products, idle_seconds)
        ours.mcp = stack.enter_context(mcp_calls.session(ours.folder))
        compare_lists(ours, theirs, items)
        compare_adds(products, items)
        compare_launches(products)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--install", type=Path, default=HERE.parents[1] / ".tools/paperclip", metavar="FOLDER"
    )
    parser.add_argument("--idle", type=float, default=60, metavar="SECONDS")
    options = parser.parse_args()
    install = options.install.resolve()
    if subprocess.run([HERE / "install.sh", install], check=False).returncode:
        raise SystemExit("Paperclip could not be installed.")
    print((install / "installed").read_text().strip(), flush=True)
    compile_orgos()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that both servers are stopped then too
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o711)  # Paperclip may run as another user
        os.environ.clear()  # no key, proxy or setting of the user's reaches either product
        os.environ.update(PATH=os.defpath, HOME=folder)
        run(Path(folder), install, options.idle)


if __name__ == "__main__":
    main()
