"""The speed of `kb search` on many notes, as whole processes, beside qmd where that is installed.

    python -m benchmarks.search [--notes 10000] [--qmd PROGRAM]

orgos looks at every file on every search. qmd searches its index as it was last updated.
"""

import argparse
import os
import random
import shutil
import subprocess
import tempfile
import time
from itertools import accumulate
from pathlib import Path

from benchmarks import timing
from benchmarks.company import ORGOS

SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


def write_company(root, notes):
    """Notes of about 200 words, drawn by Zipf's law from 30,000. Returns the words, commonest first."""
    chance = random.Random(0)
    words = ["".join(chance.choices(SYLLABLES, k=chance.randint(2, 4))) for _ in range(30_000)]
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    (root / "company/library").mkdir(parents=True)
    (root / "company/company.yaml").write_text("timezone: UTC\n")
    for number in range(notes):
        lines = [" ".join(chance.choices(words, cum_weights=weights, k=size)) for size in (4, *[14] * 14)]
        date = f"2026-{number % 12 + 1:02}-{number % 28 + 1:02}"
        header = (
            f"date: {date}\nauthor: role{number % 31}\ntype: fact\ntags: [{chance.choice(words[:50])}, all]\n"
        )
        header += "valid_until: 30d\n" * (number % 10 == 0)
        body = f"# {lines[0]}\n\n" + ".\n".join(lines[1:])
        (root / f"company/library/note-{number}.md").write_text(f"---\n{header}---\n{body}.\n")
    time.sleep(2)  # a file younger than this is indexed again by every search
    return words


def multiple(command, root):
    assert b"note-" in subprocess.run(command, cwd=root, capture_output=True, check=True).stdout
    taken = timing.measure(command, root)
    return f"{taken.milliseconds:.0f} ms, {taken.multiple:.1f} times"


def measure(root, notes, qmd):
    words = write_company(root, notes)
    os.environ |= {"ORGOS_ROOT": str(root), "ORGOS_NOW": "2027-01-01T00:00Z"}
    os.environ |= {"XDG_CACHE_HOME": f"{root}/cache", "XDG_CONFIG_HOME": f"{root}/config"}
    search = [ORGOS, "kb", "search", "--json"]
    programs = {"orgos": ([*search, words[100]], search)}
    if qmd:
        index = [qmd, "collection", "add", f"{root}/company/library", "--name", "notes"]
        programs["qmd"] = index, [qmd, "search", "--json", "-n", "10"]
    print(f"| {notes:,} notes; times `python -c pass` | Target | {' | '.join(programs)} |")
    print("|---|--:|" + "--:|" * len(programs))
    first = (f"{timing.once(index, root).seconds:.1f} s" for index, _ in programs.values())
    print(f"| First index | 8 s | {' | '.join(first)} |")
    for name, ranks in {
        "A rare word": [5000],
        "Two words": [100, 300],
        "Four common words": [3, 10, 30, 60],
    }.items():
        query = " ".join(words[rank] for rank in ranks)
        print(
            f"| {name} | 14 | {' | '.join(multiple([*command, query], root) for _, command in programs.values())} |"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--notes", type=int, default=10_000)
    parser.add_argument("--qmd", default=shutil.which("qmd"), help="from npm: @tobilu/qmd, on Node 22")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        measure(Path(folder), given.notes, given.qmd)


if __name__ == "__main__":
    main()
