"""The demo's stand-in for an agent: no model, only a script that calls the same commands.

Like any `command` runner it gets the boot on standard input, and its role in ORGOS_ROLE.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path


def orgos(*arguments: str) -> None:
    subprocess.run([sys.executable, "-m", "orgos", *arguments], check=True, stdout=subprocess.DEVNULL)


def act(role: str, boot: str) -> str:
    release = re.search(r"(?m)^### Signal (pipeline-done-\w+)", boot)
    if role == "scout":
        title, body = "Organisers want a calendar feed", "Eleven asked this week."
        orgos("signal", "send", "--type", "demand", "--priority", "high", "--title", title, "--body", body)
        return "Sent the CPO one demand."
    if role == "cto" and "release notes" in boot.rpartition("Your job in this run")[2]:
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


def usage(role: str, boot: str) -> dict[str, float]:
    """Made up, as no model is called: it gives the costs and the context bars something to show."""
    turns = 3 + sum(role.encode()) % 15
    return {
        "tokens": len(boot) * turns,
        "cost_usd": round(len(boot) * turns / 3e5, 2),
        "context_fill": turns / 20,
    }


if __name__ == "__main__":
    given = os.environ["ORGOS_ROLE"], sys.stdin.read()
    Path(os.environ["ORGOS_USAGE"]).write_text(json.dumps(usage(*given)))
    print(act(*given))
