"""The everyday commands on a large company: python -m benchmarks.core [--archived N]"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.company import ORGOS, build
from benchmarks.timing import compare, measure

BOOT = [ORGOS, "boot", "product-1"]
COMMANDS = {
    "boot": BOOT,
    "brief": [ORGOS, "brief"],
    "signal send": [ORGOS, "signal", "send", "--to", "growth-1", "--title", "One more"],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--archived", type=int, default=100_000)
    archived = parser.parse_args().archived
    with tempfile.TemporaryDirectory() as folder:
        root = build(Path(folder, "usual"))
        aged = build(Path(folder, "aged"), archived=archived)
        for name, argv in COMMANDS.items():
            print(f"{name:34}{measure(argv, root)}")
            print(f"{f'  with {archived:,} archived':34}{compare(argv, root, aged) - 1:+7.0%}")

        def edit() -> None:
            with (root / "signals/s1.md").open("a") as file:
                file.write("One more line.\n")

        print(f"{'boot after one edit':34}{measure(BOOT, root, before=edit)}")
        print(f"{'boot, 10,000 open signals':34}{measure(BOOT, build(Path(folder, 'busy'), signals=10_000))}")


if __name__ == "__main__":
    main()
