"""Codex: `codex exec`, its events, and the rollout file that holds the context's size."""

import json
import os
from pathlib import Path
from typing import Any

from orgos.adapters.agents import harness
from orgos.adapters.agents.harness import Invocation, Reading, Server, Setup, Tokens

_USAGE = ("input_tokens", "cached_input_tokens", "cache_write_input_tokens", "output_tokens")
_ROLLOUT_TAIL = 4 << 20


def invocation(setup: Setup) -> Invocation:
    argv = ["exec", "--json", "--skip-git-repo-check", "--cd", str(setup.workdir)]
    # Codex skips, in silence, a hook that nobody has trusted by hand; a run's hook is new each time.
    argv += ["--dangerously-bypass-hook-trust"]
    argv += [word for folder in setup.writable for word in ("--add-dir", str(folder))]
    argv += [word for key, value in _settings(setup).items() for word in ("-c", f"{key}={toml(value)}")]
    if setup.model:
        argv += ["--model", setup.model]
    resume = ("resume", setup.session) if setup.session else ()
    return Invocation((*setup.program, *argv, *setup.arguments, *resume, "-"), {}, {})


def _settings(setup: Setup) -> dict[str, Any]:
    limits = setup.limits.rounded_down()
    settings: dict[str, Any] = {
        "sandbox_mode": "workspace-write",
        "approval_policy": "never",
        "allow_login_shell": False,  # /etc/profile would replace the PATH that has `orgos` on it
        "features.hooks": True,
    }
    settings |= {f"shell_environment_policy.set.{name}": value for name, value in setup.env.items()}
    settings |= {f"hooks.{event}": entries for event, entries in harness.hooks(setup.gate, limits).items()}
    settings |= {f"mcp_servers.{name}": _server(it, setup) for name, it in setup.servers.items() if it}
    if not limits.permits("web_search"):  # runs at the provider, where no hook sees it
        settings["web_search"] = "disabled"
    if not limits.permits("Bash"):
        settings["features.shell_tool"] = False
    if not limits.permits("spawn_agent"):
        settings["features.multi_agent"] = False
    return settings


def _server(server: Server, setup: Setup) -> dict[str, Any]:
    # Without "approve", a headless Codex cancels every call that is not marked read-only.
    entry = {"default_tools_approval_mode": "approve", "required": True, "tool_timeout_sec": setup.timeout}
    entry |= {"startup_timeout_sec": 60}
    if server.url:
        token = {"bearer_token_env_var": server.token_env} if server.token_env else {}
        return entry | {"url": server.url} | token
    return entry | {"command": server.command[0], "args": server.command[1:], "env_vars": server.env}


def toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{toml(key)}={toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ",".join(map(toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


def read(output: str, setup: Setup) -> Reading:
    events = list(harness.events(output))
    last = {event.get("type"): event for event in events}
    items = [event["item"] for event in events if event.get("type") == "item.completed"]
    said = [item["text"] for item in items if item.get("type") == "agent_message"]
    session = last.get("thread.started", {}).get("thread_id")
    model, counts = _rollout(session) if session else (None, {})
    usage = last.get("turn.completed", {}).get("usage") or counts.get("total_token_usage")
    used = counts.get("last_token_usage", {}).get("total_tokens")
    return Reading(
        output=said[-1] if said else "",
        error=_error(last),
        model=model or setup.model,
        session=session,
        tokens=_tokens(usage or {}),
        cumulative=True,
        context_fill=harness.fill(used, counts.get("model_context_window")),
    )


def _error(last: dict[Any, dict[str, Any]]) -> str | None:
    """An `error` event alone may be a dropped stream that Codex then retried, so the turn's end decides."""
    if "turn.failed" in last:
        return str(last["turn.failed"]["error"]["message"])
    if "turn.completed" in last:
        return None
    return str(last.get("error", {}).get("message") or f"Codex {harness.NO_RESULT}")


def _tokens(usage: dict[str, Any]) -> Tokens | None:
    counts = harness.tokens(usage, *_USAGE)  # Codex's input includes what was cached
    uncached = max(counts.input - counts.cache_read - counts.cache_write, 0)
    return counts._replace(input=uncached) if any(counts) else None


def _rollout(session: str) -> tuple[str | None, dict[str, Any]]:
    """The model and the latest token counts, which only Codex's own record of the conversation has."""
    home = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")
    model = None
    counts: dict[str, Any] = {}
    for path in home.glob(f"sessions/*/*/*/rollout-*{session}.jsonl"):
        with path.open("rb") as file:
            file.seek(max(path.stat().st_size - _ROLLOUT_TAIL, 0))
            for event in harness.events(file.read().decode(errors="replace")):
                payload = event.get("payload") or {}
                if event.get("type") == "turn_context":
                    model = payload.get("model")
                elif payload.get("type") == "token_count":
                    counts = payload.get("info") or counts
    return model, counts
