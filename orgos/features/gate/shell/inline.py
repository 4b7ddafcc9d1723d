"""The plainest calls in `python -c`, `node -e` and the like, as the shell commands that do the same.

Only literal arguments, and variables that were given one, are followed.
"""

import os
import re
from collections.abc import Iterator

from orgos.features.gate.shell.command import Command, parse_options

_INTERPRETERS = ("python", "node", "ruby", "perl", "bun")
_STRING = r"""(?>'''.*?'''|\"\"\".*?\"\"\"|'(?:\\.|[^'\\\n])*+'|"(?:\\.|[^"\\\n])*+")"""
# A string, perhaps inside Path(...) or expanduser(...); or Path.home(); or a variable.
_VALUE = rf"(?:(?:[\w.]*(?:Path|expanduser)\()?r?{_STRING}|[\w.]*Path\.home\(\)|\w+)"
# Each key names a group of the pattern, which captures the first argument of such a call.
_FUNCTIONS = {
    "delete": "rmtree|rmSync|rm_rf|rm_r|remove_tree",
    "remove": r"os\.remove|os\.unlink|unlinkSync",
    "write": r"writeFileSync|appendFileSync|writeFile|File\.write",
    "shell": r"system|popen|execSync|subprocess\.(?:run|call|check_call|check_output|Popen)",
    "sql": "execute|executescript",
}
# The shell command that stands for each group of the pattern. Any SQL client would do for psql.
_EQUIVALENTS = {
    "delete": ("rm", "-r", "--"),
    "remove": ("rm", "--"),
    "shell": ("sh", "-c"),
    "sql": ("psql", "-c"),
    "write": ("touch", "--"),
    "opened": ("touch", "--"),
    "written": ("touch", "--"),
}


def equivalent_commands(command: Command) -> Iterator[Command]:
    code = program_text(command)
    # The whole pattern is slow to compile, and most code has none of these words.
    if not re.search("rm|remove|unlink|write|open|system|exec|subprocess", code):
        return
    variables: dict[str, str] = {}
    for match in re.finditer(_pattern(), code, re.DOTALL):
        kind = match.lastgroup
        if match["variable"]:
            variables[match["variable"]] = _evaluate(match["value"], variables)
        elif kind and (argument := _evaluate(match[kind], variables)):
            on_scratch_database = kind == "sql" and re.search(":memory:|/tmp/", code)
            if not on_scratch_database:
                yield command.child(*_EQUIVALENTS[kind], argument)


def program_text(command: Command) -> str:
    """The program that an interpreter is given in its arguments or its input, or ""."""
    if command.name in ("awk", "gawk"):
        return parse_options(command.args, "-F -v -f").first_operand
    if command.unversioned_name not in _INTERPRETERS:
        return ""
    options = parse_options(command.args, "-c -e -m --eval", leading=True)
    if code := "\n".join(options.values_of("-c", "-e", "--eval")):
        return code
    if options.operands[:1] in ([], ["-"]) and not options.has("-m"):
        return command.stdin or ""
    return ""


def _pattern() -> str:
    calls = [rf"\b(?:{names})[( ]\s*(?P<{kind}>{_VALUE}|\[[^\]]*\])" for kind, names in _FUNCTIONS.items()]
    open_to_write = rf"""\bopen\(\s*(?P<opened>{_VALUE})\s*,\s*(?:mode=)?['"](?:[wax]|r\+)"""
    path_method = rf"(?<![\w.])(?P<written>{_VALUE})\)?\.(?:write_text|write_bytes|unlink)\("
    assignment = rf"\b(?P<variable>\w+)\s*=\s*(?=(?P<value>{_VALUE}))"
    # These are matched only to be skipped whole, so that a call that is only quoted is not seen.
    string_or_comment = rf"{_STRING}|#[^\n]*"
    return "|".join([*calls, open_to_write, path_method, assignment, string_or_comment])


def _evaluate(value: str, variables: dict[str, str]) -> str:
    """The text of a `_VALUE`, or a list of strings as one shell line. "" if it is not known."""
    if value.endswith("home()"):
        return os.path.expanduser("~")
    strings: list[str] = [literal.strip(literal[0]) for literal in re.findall(_STRING, value, re.DOTALL)]
    if value.startswith("["):
        return " ".join("'" + string.replace("'", "") + "'" for string in strings)
    if strings:
        return os.path.expanduser(strings[0])
    return variables.get(value, "")
