"""The plainest calls in `python -c`, `node -e` and the like, as the shell commands that do the same.

Only literal arguments, and variables that were given one, are followed.
"""

import os
import re
from collections.abc import Iterator

from orgos.features.gate.shell.command import Command, options

_INTERPRETERS = ("python", "node", "ruby", "perl", "bun")
_STRING = r"""(?>'''.*?'''|\"\"\".*?\"\"\"|'(?:\\.|[^'\\\n])*+'|"(?:\\.|[^"\\\n])*+")"""
_VALUE = rf"(?:(?:[\w.]*(?:Path|expanduser)\()?r?{_STRING}|[\w.]*Path\.home\(\)|\w+)"
_CALLS = {
    "delete": "rmtree|rmSync|rm_rf|rm_r|remove_tree",
    "remove": r"os\.remove|os\.unlink|unlinkSync",
    "write": r"writeFileSync|appendFileSync|writeFile|File\.write",
    "shell": r"system|popen|execSync|subprocess\.(?:run|call|check_call|check_output|Popen)",
    "sql": "execute|executescript",
}


def commands(command: Command) -> Iterator[Command]:
    code = code_of(command)
    if not re.search("rm|remove|unlink|write|open|system|exec|subprocess", code):
        return
    variables: dict[str, str] = {}
    bare = command._replace(stdin=None, outputs=(), env=())
    for match in re.finditer(_pattern(), code, re.DOTALL):
        if match["variable"]:
            variables[match["variable"]] = _literal(match["value"], variables)
        elif match.lastgroup and (text := _literal(match[match.lastgroup], variables)):
            if match.lastgroup == "sql" and re.search(":memory:|/tmp/", code):
                continue
            yield bare._replace(words=_equivalent(match.lastgroup, text))


def code_of(command: Command) -> str:
    """The program that an interpreter is given in its arguments or its input."""
    if command.name in ("awk", "gawk"):
        return "".join(options(command.args, "-F -v -f").operands[:1])
    if command.name.rstrip("0123456789.") not in _INTERPRETERS:
        return ""
    found = options(command.args, "-c -e -m --eval", leading=True)
    reads_input = found.operands[:1] in ([], ["-"]) and not found.has("-m")
    return "\n".join(found.values("-c", "-e", "--eval")) or (reads_input and command.stdin) or ""


def _pattern() -> str:
    calls = [rf"\b(?:{names})[( ]\s*(?P<{kind}>{_VALUE}|\[[^\]]*\])" for kind, names in _CALLS.items()]
    return "|".join(
        [
            *calls,
            rf"""\bopen\(\s*(?P<opened>{_VALUE})\s*,\s*(?:mode=)?['"](?:[wax]|r\+)""",
            rf"(?<![\w.])(?P<written>{_VALUE})\)?\.(?:write_text|write_bytes|unlink)\(",
            rf"\b(?P<variable>\w+)\s*=\s*(?=(?P<value>{_VALUE}))",
            rf"{_STRING}|#[^\n]*",  # skipped whole, so that a call that is only quoted is not seen
        ]
    )


def _literal(value: str, variables: dict[str, str]) -> str:
    if value.endswith("home()"):
        return os.path.expanduser("~")
    strings = [text.strip(text[0]) for text in re.findall(_STRING, value, re.DOTALL)]
    if value.startswith("["):
        return " ".join("'" + text.replace("'", "") + "'" for text in strings)
    return os.path.expanduser(strings[0]) if strings else variables.get(value, "")


def _equivalent(kind: str, text: str) -> tuple[str, ...]:
    programs = {
        "delete": ("rm", "-r", "--"),
        "remove": ("rm", "--"),
        "shell": ("sh", "-c"),
        "sql": ("psql", "-c"),
    }
    return (*programs.get(kind, ("touch", "--")), text)
