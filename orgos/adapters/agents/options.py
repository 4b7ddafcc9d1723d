"""The keys of company.yaml and of a role's header that say how an agent is run."""

import re
import shlex
from typing import Annotated, Any, Literal, NamedTuple

from orgos.adapters.agents.harness import Server, Tokens
from orgos.files.records import Also, Argv, Spelled

_TOOLS = "Agent Bash Edit Glob Grep NotebookEdit Read Skill Task TodoWrite WebFetch WebSearch Write"
TOOL_NAMES = {name.casefold(): name for name in _TOOLS.split()}
_RULE = re.compile(r"([\w*.-]+) ?(\([^)]*\))?")


class Price(NamedTuple):
    """Dollars for a million tokens. Cached input costs what other input does, unless it is priced."""

    input: float
    output: float
    cache_read: Annotated[float | None, Also("cached", "cached_input")] = None
    cache_write: float | None = None

    def of(self, tokens: Tokens) -> float:
        rates = (self.input, self.cache_read, self.cache_write, self.output)
        costs = (n * (self.input if rate is None else rate) for n, rate in zip(tokens, rates, strict=True))
        return sum(costs) / 1e6


def _words(value: Any) -> tuple[str, ...]:
    words = shlex.split(value) if isinstance(value, str) else value
    if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
        raise ValueError("is not a list of arguments. Write it like [--effort, high].")
    return tuple(words)


def _rules(value: Any) -> tuple[str, ...] | None:
    items = [value] if isinstance(value, str) else value
    if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
        raise ValueError("is not a list of tools. Write it like [Read, Grep, Bash].")
    written = " ".join(",".join(items).split())
    if _RULE.sub("", written).strip(",;，、 "):
        raise ValueError(f"cannot read '{written[:80]}'. Write tools like: Read, Grep, Bash(git log *)")
    rules = tuple(TOOL_NAMES.get(name.casefold(), name) + part for name, part in _RULE.findall(written))
    return ("*",) if written.casefold() == "all" else () if written.casefold() == "none" else rules


def _variables(value: Any) -> dict[str, str | None]:
    """Each variable's fixed value, or None for one that comes from the environment."""
    if not isinstance(value, dict):
        value = {name.strip(","): f"${name.strip(',')}" for name in _words(value)}
    for name, given in value.items():
        borrowed = "$" in str(given) and given not in (f"${name}", f"${{{name}}}")
        if borrowed or not isinstance(given, str) or not re.fullmatch(r"[A-Za-z_]\w*", name):
            raise ValueError(
                f"cannot pass '{name[:40]}'. List the variables to pass on, like [GITHUB_TOKEN]."
            )
    return {name: None if "$" in given else given for name, given in value.items()}


def _names(value: Any) -> tuple[str, ...]:
    names = re.findall(r"[^\s,;，、]+", value) if isinstance(value, str) else value
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise ValueError("takes names only. Define each server under 'mcp_servers' in company/company.yaml.")
    if odd := [name for name in names if not re.fullmatch(r"[\w-]+", name, re.ASCII)]:
        raise ValueError(f"'{odd[0][:40]}' cannot name a server. Use letters, digits and dashes.")
    return tuple(names)


class ServerKeys(NamedTuple):
    command: Argv = ()
    args: Annotated[tuple[str, ...], Spelled(_words, shaped=True)] = ()
    env: Annotated[dict[str, str | None], Spelled(_variables, shaped=True)] = {}
    url: str = ""
    token_env: str = ""

    def validate(self) -> None:
        if bool(self.command) == bool(self.url):
            raise ValueError("needs either a 'command' or a 'url'. Give it one of the two.")

    def server(self) -> Server:
        fixed = [f"{name}={value}" for name, value in self.env.items() if value is not None]
        command = (*(["env", *fixed] if fixed else []), *self.command, *self.args)
        passed = tuple(name for name, value in self.env.items() if value is None)
        return Server(command, passed, self.url or None, self.token_env or None)


class RunnerKeys(NamedTuple):
    args: Annotated[tuple[str, ...], Spelled(_words, shaped=True)] = ()
    model: str = ""
    resume: bool = False
    price: Annotated[Price | None, Also("prices")] = None


class CompanyKeys(NamedTuple):
    runners: dict[str, RunnerKeys | None] = {}
    prices: dict[str, Price | None] = {}  # by model
    mcp_servers: Annotated[dict[str, ServerKeys | None], Also("mcp")] = {}


class RoleKeys(NamedTuple):
    tools: Annotated[tuple[str, ...] | None, Spelled(_rules, shaped=True), Also("allowed_tools")] = None
    disallowed_tools: Annotated[tuple[str, ...], Spelled(_rules, shaped=True)] = ()
    mcp_servers: Annotated[tuple[str, ...], Spelled(_names, shaped=True), Also("mcp")] = ()
    skills: tuple[str, ...] = ()
    resume: bool | None = None
    isolation: Literal["none", "worktree"] = "none"
    lines: dict[str, int] = {}
