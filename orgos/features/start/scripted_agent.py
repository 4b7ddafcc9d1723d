"""The demo's stand-in for an agent: no model, only a script that calls the same commands.

Like any `command` runner it gets the boot on standard input, and its role in ORGOS_ROLE.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

CHARACTERS_A_DOLLAR = 300_000
TURNS_IN_A_FULL_CONTEXT = 20
DRAFT = "Paste a link, and your event is listed. No forms, no retyping, and the date is always right."


def orgos(*arguments: str) -> None:
    subprocess.run([sys.executable, "-m", "orgos", *arguments], check=True, stdout=subprocess.DEVNULL)


def act(role: str, boot: str) -> str:
    """Play the role's part, and return the run's output."""
    release = re.search(r"(?m)^### Signal (pipeline-done-\w+)", boot)
    if "The founder waits for your answer" in boot:
        return answer_founder(boot)
    if role == "scout":
        title = "Organisers want a calendar feed"
        body = "Eleven asked this week."
        orgos("signal", "send", "--type", "demand", "--priority", "high", "--title", title, "--body", body)
        return "Sent the CPO one demand."
    if role == "cto" and "release notes" in boot.partition("## Step 1")[0]:
        return "Released 1.4: organisers can import an event from a link."
    if role in ("cmo", "growth-lead") and release:
        note = "Announcement approved." if role == "cmo" else "Mailed 212 organisers."
        orgos("signal", "done", release[1], "--note", note)
        return note
    if role == "cpo" and "Charge sponsors" not in boot and "### Signal organisers" in boot:
        options = ("--option", "From May", "--option", "Wait for 500 organisers", "--recommend", "2")
        why = "Two sponsors have asked. A price, once named, is hard to take back."
        orgos("decision", "ask", "Charge sponsors from May?", "--door", "one-way", "--why", why, *options)
        return "Asked the founder about sponsors."
    if role == "secretary" and "Your job in this run" in boot:
        orgos("state", "set", "--stage", "Public beta", "--priority", "Get organisers to try the import")
        return "Set the board."
    return ""  # the others are busy, and let their inboxes age


def answer_founder(boot: str) -> str:
    """It can shorten its draft only because the boot brings the thread."""
    if DRAFT in boot:
        return DRAFT.partition(". ")[0] + "."
    return DRAFT


def usage(role: str, boot: str) -> dict[str, float]:
    """Made up, as no model is called: it gives the costs and the context bars something to show."""
    turns = 3 + sum(role.encode()) % 15  # it varies between roles, and is the same at each run
    characters = len(boot) * turns
    return {
        "tokens": characters,
        "cost_usd": round(characters / CHARACTERS_A_DOLLAR, ndigits=2),
        "context_fill": turns / TURNS_IN_A_FULL_CONTEXT,
    }


def main() -> None:
    role = os.environ["ORGOS_ROLE"]
    boot = sys.stdin.read()
    Path(os.environ["ORGOS_USAGE"]).write_text(json.dumps(usage(role, boot)))
    print(act(role, boot))


if __name__ == "__main__":
    main()
