"""Claude Code: `claude -p`, and its stream of events."""

import json
import re
from pathlib import Path
from typing import Any

from orgos.adapters.agents import harness
from orgos.adapters.agents.harness import Invocation, Reading, Server, Setup, Tokens
from orgos.adapters.agents.limits import tool_of

DEFAULT_TOOLS = ("Bash", "Read", "Edit", "Glob", "Grep", "WebFetch", "WebSearch", "Task", "Skill")
EDITORS = ("Edit", "Write", "NotebookEdit", "MultiEdit")
_CALL = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens", "output_tokens")
_SESSION = ("inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens", "outputTokens")


def invocation(setup: Setup) -> Invocation:
    settings, servers = setup.folder / "settings.json", setup.folder / "mcp.json"
    # dontAsk refuses what the settings do not allow. Nobody is there to ask, and root may use it too.
    argv = ["-p", "--output-format", "stream-json", "--verbose", "--permission-mode", "dontAsk"]
    argv += ["--settings", str(settings), "--mcp-config", str(servers)]
    argv += [word for folder in setup.writable for word in ("--add-dir", str(folder))]
    if setup.limits.allowed is not None:
        names = dict.fromkeys(tool_of(rule) for rule in setup.limits.allowed if not rule.startswith("mcp__"))
        argv += ["--tools", ",".join(names)]
    if setup.model:
        argv += ["--model", setup.model]
    if setup.max_usd is not None:
        argv += ["--max-budget-usd", f"{setup.max_usd:.4f}"]
    if setup.session:
        argv += ["--resume", setup.session]
    defined = {name: _server(server) for name, server in setup.servers.items() if server}
    files = {settings: json.dumps(_settings(setup)), servers: json.dumps({"mcpServers": defined})}
    # A command may wait as long as the run may: `orgos run` returns only when the other role has finished.
    patience = str(int(setup.timeout * 1000))
    env = {"BASH_DEFAULT_TIMEOUT_MS": patience, "BASH_MAX_TIMEOUT_MS": patience}
    return Invocation((*setup.program, *argv, *setup.arguments), env, files)


def _settings(setup: Setup) -> dict[str, Any]:
    rules = setup.limits.allowed
    if rules is None:
        rules = (*DEFAULT_TOOLS, *(f"mcp__{name}" for name in setup.servers))
    allow = [rule for rule in rules if rule not in EDITORS]
    if any(rule in EDITORS for rule in rules):
        allow += [_edits_under(folder) for folder in (setup.workdir, *setup.writable)]
    return {
        "disableAllHooks": False,  # outranks the same key in the workdir's settings
        "env": setup.env,  # so that no settings file gives the run another identity
        "hooks": harness.hooks(setup.gate, setup.limits.rounded_up()),
        "permissions": {"allow": allow, "deny": setup.limits.denied},
    }


def _edits_under(folder: Path) -> str:
    literal = re.sub(r"[][*?\\]", r"\\\g<0>", str(folder))
    return f"Edit(/{literal}/**)"


def _server(server: Server) -> dict[str, Any]:
    if server.url:
        return {"type": "http", "url": server.url, "headers": server.headers}
    return {"command": server.command[0], "args": server.command[1:]}  # it inherits the environment


def read(output: str, setup: Setup) -> Reading:
    events = list(harness.events(output))
    start = next((event for event in events if event.get("subtype") == "init"), {})
    result: dict[str, Any] = next((event for event in reversed(events) if event.get("type") == "result"), {})
    calls = _calls(events)
    models = result.get("modelUsage") or {}
    counted = harness.total([harness.tokens(usage, *_SESSION) for usage in models.values()])
    priced = counted and all(usage.get("costBasis") != "unknown" for usage in models.values())
    model, last = calls[-1] if calls else (start.get("model"), None)
    window = (models.get(model) or models.get(start.get("model")) or {}).get("contextWindow")
    return Reading(
        output="" if result.get("is_error") else result.get("result") or "",
        error=_error(result),
        model=model,
        session=start.get("session_id"),
        # A run that was cut short has no result. Its calls give a floor, which a budget can count.
        tokens=counted or harness.total([tokens for _, tokens in calls]),
        cost_usd=result.get("total_cost_usd") if priced else None,
        cumulative=bool(counted),
        context_fill=harness.fill(sum(last) - last.output if last else None, window),
        quota_until=_quota(events) if result.get("is_error", True) else None,
        warnings=_absent_servers(start, setup) if start else (),
    )


def _calls(events: list[dict[str, Any]]) -> list[tuple[str, Tokens]]:
    """The main conversation's model calls. One call gives an event for each block of its answer."""
    calls = {}
    for event in events:
        if (
            event.get("type") == "assistant"
            and not event.get("parent_tool_use_id")
            and not event.get("error")
        ):
            message = event["message"]
            calls[message["id"]] = (message["model"], harness.tokens(message.get("usage") or {}, *_CALL))
    return [call for call in calls.values() if any(call[1])]


def _error(result: dict[str, Any]) -> str | None:
    if not result:
        return f"Claude Code {harness.NO_RESULT}"
    if result.get("subtype") == "success" and not result.get("is_error"):
        return None
    return str(result.get("result") or "; ".join(result.get("errors") or ()) or result.get("subtype"))


def _quota(events: list[dict[str, Any]]) -> float | None:
    limits = [event["rate_limit_info"] for event in events if event.get("type") == "rate_limit_event"]
    return limits[-1].get("resetsAt") if limits and limits[-1].get("status") == "rejected" else None


def _absent_servers(start: dict[str, Any], setup: Setup) -> tuple[str, ...]:
    states = {server["name"]: server["status"] for server in start.get("mcp_servers", ())}
    return tuple(
        f"the MCP server '{name}' was not attached ({states.get(name, 'it is defined nowhere')})"
        for name in setup.servers
        if states.get(name) not in ("connected", "pending")
    )
