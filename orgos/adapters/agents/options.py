"""The keys of company.yaml and of a role's header that say how an agent is run."""

import re
import shlex
from typing import Annotated, Literal, NamedTuple

from orgos.adapters.agents.harness import Server, Tokens
from orgos.adapters.agents.limits import Limits
from orgos.files.records import Also, Argv, Spelled

_TOOLS = "Agent Bash Edit Glob Grep NotebookEdit Read Skill Task TodoWrite WebFetch WebSearch Write"
TOOL_NAMES = {name.casefold(): name for name in _TOOLS.split()}
_MILLION = 1e6
_RULE = re.compile(r"([\w*.-]+) ?(\([^)]*\))?")  # Read, or Bash(git log *)


class Price(NamedTuple):
    """Dollars for a million tokens. Cached input costs what other input does, unless it is priced."""

    input: float
    output: float
    cache_read: Annotated[float | None, Also("cached", "cached_input")] = None
    cache_write: float | None = None

    def cost_of(self, tokens: Tokens) -> float:
        cache_read = self.input if self.cache_read is None else self.cache_read
        cache_write = self.input if self.cache_write is None else self.cache_write
        costs = (
            tokens.input * self.input,
            tokens.cache_read * cache_read,
            tokens.cache_write * cache_write,
            tokens.output * self.output,
        )
        return sum(costs) / _MILLION


def _parse_arguments(value: object) -> tuple[str, ...]:
    words = shlex.split(value) if isinstance(value, str) else value
    if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
        raise ValueError("is not a list of arguments. Write it like [--effort, high].")
    return tuple(words)


def _parse_tool_rules(value: object) -> tuple[str, ...] | None:
    entries = [value] if isinstance(value, str) else value
    if not isinstance(entries, list) or not all(isinstance(entry, str) for entry in entries):
        raise ValueError("is not a list of tools. Write it like [Read, Grep, Bash].")
    # Joined again, since YAML splits a list at a comma inside a rule's brackets too.
    written = " ".join(",".join(entries).split())
    if _RULE.sub("", written).strip(",;，、 "):
        raise ValueError(f"cannot read '{written[:80]}'. Write tools like: Read, Grep, Bash(git log *)")
    if written.casefold() == "all":
        return ("*",)
    if written.casefold() == "none":
        return ()
    return tuple(TOOL_NAMES.get(name.casefold(), name) + pattern for name, pattern in _RULE.findall(written))


def _parse_variables(value: object) -> dict[str, str | None]:
    """Each variable's fixed value, or None for one that comes from the environment."""
    if not isinstance(value, dict):
        names = [word.strip(",") for word in _parse_arguments(value)]
        value = {name: f"${name}" for name in names}
    for name, written in value.items():
        # A variable can be passed on only under its own name, or its value would have to be written down.
        renamed = "$" in str(written) and written not in (f"${name}", f"${{{name}}}")
        if renamed or not isinstance(written, str) or not re.fullmatch(r"[A-Za-z_]\w*", name):
            raise ValueError(
                f"cannot pass '{name[:40]}'. List the variables to pass on, like [GITHUB_TOKEN]."
            )
    return {name: None if "$" in written else written for name, written in value.items()}


def _parse_server_names(value: object) -> tuple[str, ...]:
    names = re.findall(r"[^\s,;，、]+", value) if isinstance(value, str) else value
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise ValueError("takes names only. Define each server under 'mcp_servers' in company/company.yaml.")
    if invalid := [name for name in names if not re.fullmatch(r"[\w-]+", name, re.ASCII)]:
        raise ValueError(f"'{invalid[0][:40]}' cannot name a server. Use letters, digits and dashes.")
    return tuple(names)


class ServerKeys(NamedTuple):
    command: Argv = ()
    args: Annotated[tuple[str, ...], Spelled(_parse_arguments, shaped=True)] = ()
    env: Annotated[dict[str, str | None], Spelled(_parse_variables, shaped=True)] = {}
    url: str = ""
    token_env: str = ""

    def validate(self) -> None:
        if bool(self.command) == bool(self.url):
            raise ValueError("needs either a 'command' or a 'url'. Give it one of the two.")

    def server(self) -> Server:
        fixed = [f"{name}={value}" for name, value in self.env.items() if value is not None]
        command = (*self.command, *self.args)
        if fixed:
            command = ("env", *fixed, *command)
        passed = tuple(name for name, value in self.env.items() if value is None)
        return Server(command=command, env=passed, url=self.url or None, token_env=self.token_env or None)


class RunnerKeys(NamedTuple):
    args: Annotated[tuple[str, ...], Spelled(_parse_arguments, shaped=True)] = ()
    model: str = ""
    resume: bool = False
    price: Annotated[Price | None, Also("prices")] = None


class CompanyKeys(NamedTuple):
    runners: dict[str, RunnerKeys | None] = {}
    prices: dict[str, Price | None] = {}  # by model
    mcp_servers: Annotated[dict[str, ServerKeys | None], Also("mcp")] = {}


class RoleKeys(NamedTuple):
    tools: Annotated[
        tuple[str, ...] | None, Spelled(_parse_tool_rules, shaped=True), Also("allowed_tools")
    ] = None
    disallowed_tools: Annotated[tuple[str, ...], Spelled(_parse_tool_rules, shaped=True)] = ()
    mcp_servers: Annotated[tuple[str, ...], Spelled(_parse_server_names, shaped=True), Also("mcp")] = ()
    skills: tuple[str, ...] = ()
    resume: bool | None = None
    isolation: Literal["none", "worktree"] = "none"
    lines: dict[str, int] = {}


def limits(keys: RoleKeys, servers: list[str]) -> Limits:
    """An attached server is allowed whole, unless `tools` picks among its tools."""
    if keys.tools is None or "*" in keys.tools:
        return Limits(allowed=None, denied=keys.disallowed_tools)
    # A server's tool is written mcp__SERVER__TOOL.
    picked = {rule.split("__")[1] for rule in keys.tools if rule.startswith("mcp__")}
    whole = (f"mcp__{name}" for name in servers if name not in picked)
    return Limits(allowed=(*keys.tools, *whole), denied=keys.disallowed_tools)
