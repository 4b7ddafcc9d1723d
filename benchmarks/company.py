"""A large company to measure on: 31 roles in five departments, 44 jobs, and as many signals as asked."""

import random
import subprocess
import sys
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

ORGOS = str(Path(sys.executable).with_name("orgos"))
DEPARTMENTS = ("discovery", "product", "growth", "strategy", "office")
ROLES = [f"{DEPARTMENTS[n % 5]}-{n // 5}" for n in range(31)]
WORDS = (
    "calendar feed organiser release sponsor import listing venue ticket launch review metric budget "
    "newsletter partner outage survey pricing retention onboarding search speaker agenda"
).split()


def prose(rng: random.Random, words: int) -> str:
    return " ".join(rng.choices(WORDS, k=words)).capitalize() + "."


def write(root: Path, path: str, text: str) -> None:
    (root / path).parent.mkdir(parents=True, exist_ok=True)
    (root / path).write_text(text)


def orgos(root: Path, *arguments: str) -> str:
    return subprocess.run([ORGOS, *arguments], cwd=root, check=True, capture_output=True, text=True).stdout


def furnish(root: Path) -> None:
    """Its settings, context, roles and jobs."""
    rng = random.Random(1)
    write(root, "company/COMPANY-STATE.md", "\n".join(prose(rng, 10) for _ in range(20)))
    write(
        root,
        "company/company.yaml",
        "timezone: UTC\nrunners:\n  default: {kind: command, command: ['true']}\n",
    )
    for path in (
        "company/context/identity.md",
        "company/context/annual-plan.md",
        "protocols/knowledge-base.md",
    ):
        write(root, path, prose(rng, 300))
    for role in ROLES:
        department = role.partition("-")[0]
        boss = "founder" if role.endswith("-0") else f"{department}-0"
        write(root, f"roles/{department}/{role}.md", f"---\nreports_to: {boss}\n---\n{prose(rng, 300)}\n")
    jobs = ["morning-brief: {cron: '0 8 * * *', do: brief}", "nightly-board: {cron: '0 23 * * *', do: state}"]
    jobs += ["evening-report: {cron: '0 21 * * *', do: evening-report}"]
    jobs += [
        f"{name}-{h}: {{cron: '0 {h} * * *', department: {name}}}" for name in DEPARTMENTS for h in (9, 15)
    ]
    jobs += [
        f"{role}-daily: {{cron: '{n} {10 + n % 8} * * *', role: {role}}}" for n, role in enumerate(ROLES)
    ]
    write(root, "protocols/schedules.yaml", "jobs:\n" + "".join(f"  {job}\n" for job in jobs))
    write(root, "protocols/signals.yaml", "types:\n  demand: {to: product-0, sla: 24h}\n")


def build(root: Path, signals: int = 1000, archived: int = 0) -> Path:
    """Every signal is a hand-written file that the real commands meet, close and archive."""
    furnish(root)
    rng = random.Random(1)
    for number in range(archived + signals):
        closed = number < archived
        created = datetime.now(UTC) - timedelta(hours=rng.uniform(0, 24_000 if closed else 60))
        priority = rng.choice(("high", "normal", "normal", "low"))
        header = f"to: {rng.choice(ROLES)}\nfrom: {rng.choice(ROLES)}\npriority: {priority}\n"
        header += f"created: {created:%Y-%m-%d %H:%M}\n" + "status: done\n" * closed
        write(root, f"signals/s{number}.md", f"---\n{header}---\n# {prose(rng, 5)}\n{prose(rng, 60)}\n")
        if number == archived - 1:
            orgos(root, "brief", "--save")
    orgos(root, "state", "refresh")
    time.sleep(2.1)  # a file is trusted by its stamp only once it is two seconds old
    orgos(root, "brief")
    return root
