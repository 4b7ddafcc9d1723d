"""Claude Code: `claude -p`, and its stream of events."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple, TypedDict, cast

from orgos.adapters.agents import harness, hooks
from orgos.adapters.agents.harness import Invocation, Reading, Server, Setup, TokenCounts, Tokens
from orgos.adapters.agents.limits import tool_of
from orgos.files.stored import JsonObject

DEFAULT_TOOLS = ("Bash", "Read", "Edit", "Glob", "Grep", "WebFetch", "WebSearch", "Task", "Skill")
EDITORS = ("Edit", "Write", "NotebookEdit", "MultiEdit")
_CALL_TOKENS = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens", "output_tokens")
_SESSION_TOKENS = ("inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens", "outputTokens")


class _Message(TypedDict, total=False):
    id: str
    model: str
    usage: TokenCounts


class _ModelUsage(TypedDict, total=False):
    """It has the counts of `_SESSION_TOKENS` too."""

    contextWindow: int
    costBasis: str


class _ServerState(TypedDict):
    name: str
    status: str


class _RateLimit(TypedDict, total=False):
    status: str
    resetsAt: float


class _Event(TypedDict, total=False):
    """The keys that are read, of all the kinds of event in the stream."""

    type: str
    subtype: str
    # The `init` event
    session_id: str
    model: str
    mcp_servers: list[_ServerState]
    # An `assistant` event
    message: _Message
    parent_tool_use_id: str | None
    error: str
    # A `rate_limit_event`
    rate_limit_info: _RateLimit
    # The `result` event
    is_error: bool
    result: str
    errors: list[str]
    total_cost_usd: float
    modelUsage: Mapping[str, _ModelUsage]


class _ModelCall(NamedTuple):
    model: str
    tokens: Tokens


def invocation(setup: Setup) -> Invocation:
    settings_file = setup.folder / "settings.json"
    servers_file = setup.folder / "mcp.json"
    # dontAsk refuses what the settings do not allow. Nobody is there to ask, and root may use it too.
    argv = ["-p", "--output-format", "stream-json", "--verbose", "--permission-mode", "dontAsk"]
    argv += ["--settings", str(settings_file), "--mcp-config", str(servers_file), *_options(setup)]
    servers = {name: server_entry(server) for name, server in setup.servers.items() if server}
    # A command may wait as long as the run may: `orgos run` returns only when the other role has finished.
    milliseconds = str(int(setup.timeout * 1000))
    return Invocation(
        argv=(*setup.program, *argv, *setup.arguments),
        env={"BASH_DEFAULT_TIMEOUT_MS": milliseconds, "BASH_MAX_TIMEOUT_MS": milliseconds},
        files={
            settings_file: json.dumps(_settings(setup)),
            servers_file: json.dumps({"mcpServers": servers}),
        },
        has_finished=_has_finished,
    )


def _has_finished(output: str) -> bool:
    """A task in the background can start another turn after a result."""
    return harness.last_type(output, among=("assistant", "user", "result")) == "result"


def _options(setup: Setup) -> list[str]:
    options = []
    for folder in setup.writable:
        options += ["--add-dir", str(folder)]
    if setup.limits.allowed is not None:
        names = dict.fromkeys(tool_of(rule) for rule in setup.limits.allowed if not rule.startswith("mcp__"))
        options += ["--tools", ",".join(names)]
    if setup.model:
        options += ["--model", setup.model]
    if setup.max_usd is not None:
        options += ["--max-budget-usd", f"{setup.max_usd:.4f}"]
    if setup.session:
        options += ["--resume", setup.session]
    return options


def _settings(setup: Setup) -> JsonObject:
    rules = setup.limits.allowed
    if rules is None:
        rules = (*DEFAULT_TOOLS, *(f"mcp__{name}" for name in setup.servers))
    # A bare `Edit` would allow any file on the machine, so it gives way to a rule for each folder.
    allow = [rule for rule in rules if rule not in EDITORS]
    if any(rule in EDITORS for rule in rules):
        allow += [_edits_under(folder) for folder in (setup.workdir, *setup.writable)]
    return {
        "disableAllHooks": False,  # outranks the same key in the workdir's settings
        "env": setup.env,  # so that no settings file gives the run another identity
        "hooks": hooks.for_run(setup.gate, setup.limits.rounded_up()),
        "permissions": {"allow": allow, "deny": setup.limits.denied},
    }


def _edits_under(folder: Path) -> str:
    literal = re.sub(r"[][*?\\]", r"\\\g<0>", str(folder))
    return f"Edit(/{literal}/**)"  # in a rule, an absolute path begins with two slashes


def server_entry(server: Server) -> JsonObject:
    if server.url:
        return {"type": "http", "url": server.url, "headers": server.headers}
    return {"command": server.command[0], "args": server.command[1:]}  # it inherits the environment


def read(output: str, setup: Setup) -> Reading:
    events: list[_Event] = list(harness.json_lines(output))
    init = next((event for event in events if event.get("subtype") == "init"), _Event())
    result = next((event for event in reversed(events) if event.get("type") == "result"), _Event())
    calls = _model_calls(events)
    session_tokens = _session_tokens(result)
    return Reading(
        output=_answer(result),
        error=_error(result),
        model=calls[-1].model if calls else init.get("model"),
        session=init.get("session_id"),
        # A run that was cut short has no result. Its calls give a floor, which a budget can count.
        tokens=session_tokens or harness.add_tokens([call.tokens for call in calls]),
        cost_usd=_cost(result),
        cumulative=session_tokens is not None,
        context_fill=_context_fill(calls[-1], init, result) if calls else None,
        quota_until=_quota_until(events) if result.get("is_error", True) else None,
        warnings=_absent_servers(init, setup) if init else (),
    )


def _model_calls(events: list[_Event]) -> list[_ModelCall]:
    """The main conversation's model calls. One call gives an event for each block of its answer."""
    calls: dict[str, _ModelCall] = {}
    for event in events:
        if event.get("type") != "assistant" or event.get("parent_tool_use_id") or event.get("error"):
            continue
        message = event["message"]
        tokens = harness.read_tokens(message.get("usage") or {}, _CALL_TOKENS)
        calls[message["id"]] = _ModelCall(model=message["model"], tokens=tokens)
    return [call for call in calls.values() if any(call.tokens)]


def _usage_by_model(result: _Event) -> Mapping[str, _ModelUsage]:
    return result.get("modelUsage") or {}


def _session_tokens(result: _Event) -> Tokens | None:
    usages = _usage_by_model(result).values()
    return harness.add_tokens(
        [harness.read_tokens(cast(TokenCounts, usage), _SESSION_TOKENS) for usage in usages]
    )


def _cost(result: _Event) -> float | None:
    """Claude Code gives a figure even for a model whose price it does not know."""
    usages = _usage_by_model(result).values()
    if not usages or any(usage.get("costBasis") == "unknown" for usage in usages):
        return None
    return result.get("total_cost_usd")


def _context_fill(last_call: _ModelCall, init: _Event, result: _Event) -> float | None:
    by_model = _usage_by_model(result)
    usage = by_model.get(last_call.model) or by_model.get(init.get("model", "")) or _ModelUsage()
    prompt_tokens = sum(last_call.tokens) - last_call.tokens.output
    return harness.context_fill(prompt_tokens, usage.get("contextWindow"))


def _answer(result: _Event) -> str:
    if result.get("is_error"):
        return ""  # its text is the error's
    return result.get("result") or ""


def _error(result: _Event) -> str | None:
    if not result:
        return f"Claude Code {harness.NO_RESULT}"
    if result.get("subtype") == "success" and not result.get("is_error"):
        return None
    return str(result.get("result") or "; ".join(result.get("errors") or ()) or result.get("subtype"))


def _quota_until(events: list[_Event]) -> float | None:
    limits = [event["rate_limit_info"] for event in events if event.get("type") == "rate_limit_event"]
    if limits and limits[-1].get("status") == "rejected":
        return limits[-1].get("resetsAt")
    return None


def _absent_servers(init: _Event, setup: Setup) -> tuple[str, ...]:
    states = {server["name"]: server["status"] for server in init.get("mcp_servers", ())}
    return tuple(
        f"the MCP server '{name}' was not attached ({states.get(name, 'it is defined nowhere')})"
        for name in setup.servers
        if states.get(name) not in ("connected", "pending")
    )
