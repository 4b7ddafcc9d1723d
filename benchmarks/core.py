"""The everyday commands on a large company: python -m benchmarks.core"""

import tempfile
from pathlib import Path

from benchmarks.company import ORGOS, build
from benchmarks.timing import measure

BOOT = [ORGOS, "boot", "product-1"]
SEND = [ORGOS, "signal", "send", "--to", "growth-1", "--title", "One more"]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        root = build(Path(folder, "usual"))

        def edit() -> None:
            with (root / "signals/s1.md").open("a") as file:
                file.write("One more line.\n")

        print(f"{'boot':28}{measure(BOOT, root)} (target 8x)")
        print(f"{'brief':28}{measure([ORGOS, 'brief'], root)} (target 11x)")
        print(f"{'signal send':28}{measure(SEND, root)} (target 9x)")
        print(f"{'boot after one edit':28}{measure(BOOT, root, before=edit)}")
        busy = build(Path(folder, "busy"), signals=10_000)
        print(f"{'boot, 10,000 open signals':28}{measure(BOOT, busy)} (target 13x)")


if __name__ == "__main__":
    main()
