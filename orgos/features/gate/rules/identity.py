"""Attempts to act as the founder, or as another role."""

import re

from orgos.features.gate.shell import inline
from orgos.features.gate.shell.command import ALL_VARIABLES, UNKNOWN, Command, Options, parse_options

# The dashboard is among them, because it acts as the founder.
_FOUNDERS_COMMANDS = (
    ("decision", "approve"),
    ("decision", "reject"),
    ("gate", "revoke"),
    ("gate", "install"),
    ("answer",),
    ("talk",),
    ("tell",),
    ("dashboard",),
)
# A line such as `from: founder`, which may be in bold, or have the `+` of a patch before it.
_FROM_FOUNDER = r"""(?im)^[\s*+]*(from|sender)[*\s]*:[*\s"'@]*founder["'\s]*$"""
_MAX_HEADER = 4096  # characters that are searched


def impersonates(command: Command, role: str | None) -> str | None:
    if reason := _changes_identity(command, role):
        return reason
    if _uses_library_as_founder(inline.program_text(command)):
        return "acts as the founder"
    if command.name not in ("orgos", "orgos.__main__"):
        return None
    options = parse_options(command.args, "--as --from --root --title --body --why --note")
    if any(is_founder(name) for name in options.values_of("--as", "--from")):
        return "acts as the founder"
    # Where the role is fixed, orgos itself refuses any other identity.
    if not role and any(UNKNOWN in name for name in options.values_of("--as")):
        return "acts as someone who is only known once it runs"
    if _is_founders_command(options):
        return "does what only the founder may do"
    return None


def is_founder(name: str) -> bool:
    return name.strip().lstrip("@").casefold() == "founder"


def signed_by_founder(signal: str) -> bool:
    """Whether the text of a signal file names the founder as its sender."""
    header = signal.strip().partition("\n\n")[0]
    return re.search(_FROM_FOUNDER, header[:_MAX_HEADER]) is not None


def _changes_identity(command: Command, role: str | None) -> str | None:
    for variable, value in command.env:
        # An agent that has no role may take one, though not the founder's.
        if variable == "ORGOS_ROLE" and value != role and (role or is_founder(value)):
            return "changes ORGOS_ROLE, which says who is acting"
        if variable == ALL_VARIABLES and re.search(r"\borgos\b", " ".join(command.words)):
            return "runs orgos without ORGOS_ROLE, which says who is acting"
    return None


def _uses_library_as_founder(code: str) -> bool:
    if "orgos" not in code:
        return False  # which spares compiling the patterns
    imports_orgos = re.search(r"(?m)(^|;)\s*(import|from) orgos\b", code)
    return bool(imports_orgos and re.search("""['"]founder['"]""", code))


def _is_founders_command(options: Options) -> bool:
    if options.has("--help"):
        return False
    if options.first_operand == "serve" and options.has("--dashboard"):
        return True
    return any(tuple(options.operands[: len(words)]) == words for words in _FOUNDERS_COMMANDS)
