"""Attempts to act as the founder, or as another role."""

import re

from orgos.features.gate.shell import inline
from orgos.features.gate.shell.command import UNKNOWN, Command, options

_FOUNDERS_OWN = (
    ("decision", "approve"),
    ("decision", "reject"),
    ("gate", "revoke"),
    ("gate", "install"),
    ("answer",),
    ("tell",),
    ("dashboard",),
)


def impersonates(command: Command, role: str | None) -> str | None:
    for variable, value in command.env:
        if variable == "ORGOS_ROLE" and value != role and (role or is_founder(value)):
            return "changes ORGOS_ROLE, which says who is acting"
        if variable == "*" and re.search(r"\borgos\b", " ".join(command.words)):
            return "runs orgos without ORGOS_ROLE, which says who is acting"
    code = inline.code_of(command)
    if (
        "orgos" in code
        and re.search(r"(?m)(^|;)\s*(import|from) orgos\b", code)
        and re.search("""['"]founder['"]""", code)
    ):
        return "acts as the founder"
    if command.name not in ("orgos", "orgos.__main__"):
        return None
    found = options(command.args, "--as --from --root --title --body --why --note")
    if any(is_founder(name) for name in found.values("--as", "--from")):
        return "acts as the founder"
    if not role and UNKNOWN in "".join(found.values("--as")):
        return "acts as someone who is only known once it runs"
    words = ["dashboard"] if found.operands[:1] == ["serve"] and found.has("--dashboard") else found.operands
    if not found.has("--help") and any(tuple(words[: len(own)]) == own for own in _FOUNDERS_OWN):
        return "does what only the founder may do"
    return None


def is_founder(name: str) -> bool:
    return name.strip().lstrip("@").casefold() == "founder"


def signed_by_founder(signal: str) -> bool:
    """Whether the text of a signal file names the founder as its sender."""
    header = signal.strip().partition("\n\n")[0]
    return (
        re.search(r"""(?im)^[\s*+]*(from|sender)[*\s]*:[*\s"'@]*founder["'\s]*$""", header[:4096]) is not None
    )
