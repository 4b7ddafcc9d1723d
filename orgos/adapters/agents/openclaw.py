"""OpenClaw: one embedded turn, under the user's own settings with the run's laid over them."""

import json
import os
import uuid
from pathlib import Path
from typing import Any

from orgos.adapters.agents import harness
from orgos.adapters.agents.harness import Invocation, Reading, Server, Setup

PLUGIN = Path(__file__).with_name("openclaw_plugin")
PLUGIN_TAIL = "/".join(PLUGIN.parts[-4:])  # the same in every install of orgos
_USAGE = ("input", "cacheRead", "cacheWrite", "output")
_CORE_TOOLS = ("exec", "process", "read", "write", "edit", "apply_patch", "web_fetch", "web_search")


def own_config() -> Path:
    home = Path(os.environ.get("OPENCLAW_HOME") or Path.home())
    state = Path(os.environ.get("OPENCLAW_STATE_DIR") or home / ".openclaw")
    return Path(os.environ.get("OPENCLAW_CONFIG_PATH") or state / "openclaw.json").expanduser().resolve()


def invocation(setup: Setup) -> Invocation:
    config, own = setup.folder / "openclaw.json", own_config()
    roots = filter(None, [os.environ.get("OPENCLAW_INCLUDE_ROOTS"), str(own.parent)])
    env = {"OPENCLAW_INCLUDE_ROOTS": os.pathsep.join(roots)}
    if setup.memory:
        # `agent exec` cannot resume, and `--local` needs a state folder that no gateway is using.
        env |= {"OPENCLAW_STATE_DIR": str(setup.memory), "OPENCLAW_CONFIG_PATH": str(config)}
        argv = ["agent", "--local", "--session-id", setup.session or str(uuid.uuid4())]
    else:
        argv = ["agent", "exec", "--cwd", str(setup.workdir), "--config", str(config)]
    argv += ["--json", "--message-file", str(setup.prompt), "--timeout", "0"]  # orgos keeps the time
    if setup.model:
        argv += ["--model", setup.model]
    settings = ({"$include": str(own)} if own.exists() else {}) | _settings(setup)
    return Invocation((*setup.program, *argv, *setup.arguments), env, {config: json.dumps(settings)})


def _settings(setup: Setup) -> dict[str, Any]:
    limits = setup.limits.rounded_down()
    options = {"cwd": str(setup.workdir), "context": str(setup.folder / "context.json")}
    return {
        "agents": {"defaults": {"workspace": str(setup.workdir), "skipBootstrap": True}},
        "plugins": plugin_settings(harness.guards(setup.gate, limits), options),
        "mcp": {"servers": {name: _server(server) for name, server in setup.servers.items() if server}},
        "tools": {
            "deny": [tool for tool in _CORE_TOOLS if not limits.permits(tool)],
            "exec": {"pathPrepend": setup.env["PATH"].split(os.pathsep)},
            "fs": {"workspaceOnly": all(folder.is_relative_to(setup.workdir) for folder in setup.writable)},
            "toolSearch": False,  # so that the gate sees each tool by its own name
        },
    }


def plugin_settings(guards: list[tuple[str, ...]], options: dict[str, str]) -> dict[str, Any]:
    permissions = {"allowConversationAccess": True, "timeoutMs": harness.HOOK_SECONDS * 1000}
    entry = {"enabled": True, "hooks": permissions, "config": {"guards": guards, **options}}
    return {"load": {"paths": [str(PLUGIN)]}, "entries": {"orgos-gate": entry}}


def _server(server: Server) -> dict[str, Any]:
    if server.url:
        return {"url": server.url, "transport": "streamable-http", "headers": server.headers}
    env = {name: f"${{{name}}}" for name in server.env}
    return {"command": server.command[0], "args": server.command[1:], "env": env}


def envelope(output: str) -> dict[str, Any]:
    """The JSON object that `--json` prints over many lines, perhaps among a plugin's stray ones."""
    try:
        found: dict[str, Any] = json.JSONDecoder().raw_decode(output, f"\n{output}".index("\n{"))[0]
    except ValueError:
        return {}
    return found


def read(output: str, setup: Setup) -> Reading:
    answer = envelope(output)
    facts = answer.get("meta", {}).get("agentMeta") or answer  # `--local` nests what `exec` gives flat
    context = setup.folder / "context.json"
    last = envelope(context.read_text()) if context.exists() else {}
    texts = [payload.get("text") or "" for payload in answer.get("payloads", ())]
    counts = harness.tokens(facts.get("usage") or last.get("usage") or {}, *_USAGE)
    return Reading(
        output=answer.get("final") or "\n".join(texts),
        error=error(answer),
        model=facts.get("model"),
        session=facts.get("sessionId"),
        tokens=counts if any(counts) else None,
        cost_usd=facts.get("costUsd") or None,  # a model with no price is reported as free
        context_fill=harness.fill(last.get("used") or None, last.get("window")),
    )


def error(answer: dict[str, Any]) -> str | None:
    if not answer:
        return f"OpenClaw {harness.NO_RESULT}"
    if failure := answer.get("error") or answer.get("meta", {}).get("error"):
        return str(failure.get("message", failure) if isinstance(failure, dict) else failure)
    if failed := [payload for payload in answer.get("payloads", ()) if payload.get("isError")]:
        return str(failed[0].get("text"))
    return None if answer.get("status", "ok") == "ok" else f"OpenClaw's turn ended as {answer['status']}"
