"""Codex: `codex exec`, and its stream of events."""

import json
from typing import TypedDict

from orgos.adapters.agents import codex_rollouts, harness, hooks
from orgos.adapters.agents.harness import Invocation, Reading, Server, Setup, TokenCounts, Tokens
from orgos.adapters.agents.limits import Limits
from orgos.files.stored import JsonObject

_TOKENS = ("input_tokens", "cached_input_tokens", "cache_write_input_tokens", "output_tokens")
_FILE_SERVER = "orgos_files"
_FILE_TOOLS = ("read", "grep", "find")
_SERVER_START_SECONDS = 60


class _Item(TypedDict, total=False):
    type: str
    text: str


class _Failure(TypedDict):
    message: str


class _Event(TypedDict, total=False):
    """The keys that are read, of all the kinds of event that `--json` prints."""

    type: str
    thread_id: str
    item: _Item
    usage: TokenCounts
    error: _Failure
    message: str


def invocation(setup: Setup) -> Invocation:
    argv = ["exec", "--json", "--skip-git-repo-check", "--cd", str(setup.workdir)]
    # Codex skips, in silence, a hook that nobody has trusted by hand; a run's hook is new each time.
    argv += ["--dangerously-bypass-hook-trust"]
    for folder in setup.writable:
        argv += ["--add-dir", str(folder)]
    for key, value in _settings(setup).items():
        argv += ["-c", f"{key}={_toml(value)}"]
    if setup.model:
        argv += ["--model", setup.model]
    argv += setup.arguments
    if setup.session:
        argv += ["resume", setup.session]
    argv += ["-"]  # the prompt is on standard input
    return Invocation(argv=(*setup.program, *argv), env={}, files={}, has_finished=_has_finished)


def _has_finished(output: str) -> bool:
    endings = ("turn.completed", "turn.failed")
    return harness.last_type(output, among=("turn.started", *endings)) in endings


def _settings(setup: Setup) -> JsonObject:
    """By dotted key."""
    limits = setup.limits.rounded_down()
    settings: dict[str, object] = {
        "sandbox_mode": "workspace-write",
        "approval_policy": "never",
        "allow_login_shell": False,  # /etc/profile would replace the PATH that has `orgos` on it
        "features.hooks": True,
        # What `write_stdin` types into a running shell passes no hook. With no terminal, it can type nothing.
        "features.unified_exec_tty": False,
    }
    for name, value in setup.env.items():
        settings[f"shell_environment_policy.set.{name}"] = value
    for event, groups in hooks.for_run(setup.gate, limits).items():
        settings[f"hooks.{event}"] = groups
    for name, server in setup.servers.items():
        if server:
            settings[f"mcp_servers.{name}"] = _server_entry(server, setup)
    if not limits.permits("web_search"):  # runs at the provider, where no hook sees it
        settings["web_search"] = "disabled"
    if not limits.permits("Bash"):
        settings["features.shell_tool"] = False
        if file_server := _file_server(limits):
            settings[f"mcp_servers.{_FILE_SERVER}"] = _server_entry(file_server, setup)
    if not limits.permits("spawn_agent"):
        settings["features.multi_agent"] = False
        settings["agents.enabled"] = False  # Codex's own models have subagents whatever that feature says
    return settings


def _file_server(limits: Limits) -> Server | None:
    """Codex reads files only through its shell, so a role with none is given other tools for it."""
    tools = [tool for tool in _FILE_TOOLS if limits.permits(f"mcp__{_FILE_SERVER}__{tool}")]
    if not tools or not harness.has_mcp_extra():
        return None
    return Server(command=(*hooks.PYTHON, "orgos.adapters.agents.file_tools", *tools))


def _server_entry(server: Server, setup: Setup) -> JsonObject:
    entry: dict[str, object] = {
        # Without this, a headless Codex cancels every call that is not marked read-only.
        "default_tools_approval_mode": "approve",
        "required": True,
        "tool_timeout_sec": setup.timeout,
        "startup_timeout_sec": _SERVER_START_SECONDS,
    }
    if not server.url:
        return entry | {"command": server.command[0], "args": server.command[1:], "env_vars": server.env}
    entry["url"] = server.url
    if server.token_env:
        entry["bearer_token_env_var"] = server.token_env
    return entry


def _toml(value: object) -> str:
    """On one line. Strings, numbers and booleans are written as in JSON."""
    if isinstance(value, dict):
        return "{" + ",".join(f"{_toml(key)}={_toml(inner)}" for key, inner in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ",".join(map(_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


def read(output: str, setup: Setup) -> Reading:
    events: list[_Event] = list(harness.json_lines(output))
    last_by_type = {event.get("type"): event for event in events}
    items = [event["item"] for event in events if event.get("type") == "item.completed"]
    answers = [item["text"] for item in items if item.get("type") == "agent_message"]
    session = last_by_type.get("thread.started", _Event()).get("thread_id")
    rollout = codex_rollouts.read(session) if session else codex_rollouts.Rollout()
    counts = rollout.counts
    # A turn that was cut short reports nothing, but the rollout has counted its calls.
    usage = last_by_type.get("turn.completed", _Event()).get("usage") or counts.get("total_token_usage")
    spent = [_tokens(counted) for counted in (usage or {}, *rollout.subagents)]
    context_used = counts.get("last_token_usage", {}).get("total_tokens")
    return Reading(
        output=answers[-1] if answers else "",
        error=_error(last_by_type),
        model=rollout.model or setup.model,
        session=session,
        tokens=harness.add_tokens([tokens for tokens in spent if tokens]),
        cumulative=True,
        context_fill=harness.context_fill(context_used, counts.get("model_context_window")),
    )


def _error(last_by_type: dict[str | None, _Event]) -> str | None:
    """An `error` event alone may be a dropped stream that Codex then retried, so the turn's end decides."""
    if "turn.failed" in last_by_type:
        return str(last_by_type["turn.failed"]["error"]["message"])
    if "turn.completed" in last_by_type:
        return None
    return str(last_by_type.get("error", _Event()).get("message") or f"Codex {harness.NO_RESULT}")


def _tokens(usage: TokenCounts) -> Tokens | None:
    counts = harness.read_tokens(usage, _TOKENS)  # Codex's input includes what was cached
    uncached = max(counts.input - counts.cache_read - counts.cache_write, 0)
    return counts._replace(input=uncached) if any(counts) else None
