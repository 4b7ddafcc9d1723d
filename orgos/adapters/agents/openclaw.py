"""OpenClaw: one embedded turn, under the user's own settings with the run's laid over them."""

import json
import os
import uuid
from pathlib import Path
from typing import Any, TypedDict

from orgos.adapters.agents import harness, hooks
from orgos.adapters.agents.harness import Invocation, Reading, Server, Setup, TokenCounts
from orgos.files import paths
from orgos.files.stored import JsonObject

# This folder's name and place are fixed: `orgos gate install openclaw` writes its path into OpenClaw's settings.
PLUGIN = Path(__file__).with_name("openclaw_plugin")
PLUGIN_TAIL = "/".join(PLUGIN.parts[-4:])  # the same in every install of orgos
PLUGIN_ID = "orgos-gate"
CONTEXT_FILE = "context.json"  # which the plugin leaves in the run's folder
_TOKENS = ("input", "cacheRead", "cacheWrite", "output")
_CORE_TOOLS = ("exec", "process", "read", "write", "edit", "apply_patch", "web_fetch", "web_search")


class _Payload(TypedDict, total=False):
    text: str
    isError: bool


class _TurnFacts(TypedDict, total=False):
    model: str
    sessionId: str
    usage: TokenCounts
    costUsd: float


class _Meta(TypedDict, total=False):
    agentMeta: _TurnFacts
    error: object


class Answer(_TurnFacts, total=False):
    """What OpenClaw prints of a turn. `agent --local` nests under `meta` what `agent exec` gives flat."""

    status: str
    final: str
    payloads: list[_Payload]
    meta: _Meta
    error: object  # a text, or an object with a `message`


class _LastCall(TypedDict, total=False):
    """The plugin's file."""

    used: int
    window: int
    usage: TokenCounts


def invocation(setup: Setup) -> Invocation:
    run_config = setup.folder / "openclaw.json"
    users_config = _users_config()
    # OpenClaw follows an `$include` only into these folders.
    include_roots = filter(None, [os.environ.get("OPENCLAW_INCLUDE_ROOTS"), str(users_config.parent)])
    env = {"OPENCLAW_INCLUDE_ROOTS": os.pathsep.join(include_roots)}
    if setup.conversation_folder:
        # `agent exec` cannot resume, and `--local` needs a state folder that no gateway is using.
        env |= {"OPENCLAW_STATE_DIR": str(setup.conversation_folder), "OPENCLAW_CONFIG_PATH": str(run_config)}
        argv = ["agent", "--local", "--session-id", setup.session or str(uuid.uuid4())]
    else:
        argv = ["agent", "exec", "--cwd", str(setup.workdir), "--config", str(run_config)]
    argv += ["--json", "--message-file", "/dev/stdin", "--timeout", "0"]  # orgos keeps the time
    if setup.model:
        argv += ["--model", setup.model]
    settings = _settings(setup)
    if users_config.exists():
        settings = {"$include": str(users_config), **settings}
    return Invocation(
        argv=(*setup.program, *argv, *setup.arguments),
        env=env,
        files={run_config: json.dumps(settings)},
        has_finished=_has_finished,
    )


def _has_finished(output: str) -> bool:
    answer: Answer = find_json(output)
    return not answer.keys().isdisjoint(("payloads", "final", "error"))


def plugin_entry(guards: list[hooks.Argv], options: dict[str, str]) -> JsonObject:
    """The gate's plugin, as it stands under `plugins.entries` in OpenClaw's settings."""
    milliseconds = hooks.HOOK_SECONDS * 1000
    permissions = {"allowConversationAccess": True, "timeoutMs": milliseconds}
    return {"enabled": True, "hooks": permissions, "config": {"guards": guards, **options}}


def _users_config() -> Path:
    home = Path(os.environ.get("OPENCLAW_HOME") or Path.home())
    state = Path(os.environ.get("OPENCLAW_STATE_DIR") or home / ".openclaw")
    return paths.resolve(os.environ.get("OPENCLAW_CONFIG_PATH") or state / "openclaw.json")


def _settings(setup: Setup) -> JsonObject:
    limits = setup.limits.rounded_down()
    options = {"cwd": str(setup.workdir), "context": str(setup.folder / CONTEXT_FILE)}
    return {
        "agents": {"defaults": {"workspace": str(setup.workdir), "skipBootstrap": True}},
        "plugins": {
            "load": {"paths": [str(PLUGIN)]},
            "entries": {PLUGIN_ID: plugin_entry(hooks.guards(setup.gate, limits), options)},
        },
        "mcp": {"servers": {name: _server(server) for name, server in setup.servers.items() if server}},
        "tools": {
            "deny": [tool for tool in _CORE_TOOLS if not limits.permits(tool)],
            "exec": {"pathPrepend": setup.env["PATH"].split(os.pathsep)},
            "fs": {"workspaceOnly": all(folder.is_relative_to(setup.workdir) for folder in setup.writable)},
            "toolSearch": False,  # so that the gate sees each tool by its own name
        },
    }


def _server(server: Server) -> JsonObject:
    if server.url:
        return {"url": server.url, "transport": "streamable-http", "headers": server.headers}
    env = {name: f"${{{name}}}" for name in server.env}
    return {"command": server.command[0], "args": server.command[1:], "env": env}


def find_json(output: str) -> Any:
    """The object that `--json` prints over many lines, perhaps among a plugin's stray ones; or an empty one.

    The caller declares its shape.
    """
    try:
        start = f"\n{output}".index("\n{")  # the first line that opens with a brace
        printed, _ = json.JSONDecoder().raw_decode(output, start)
    except ValueError:
        return {}
    return printed


def read(output: str, setup: Setup) -> Reading:
    answer: Answer = find_json(output)
    facts = answer.get("meta", _Meta()).get("agentMeta") or answer
    context_file = setup.folder / CONTEXT_FILE
    last_call: _LastCall = find_json(context_file.read_text()) if context_file.exists() else {}
    texts = [payload.get("text") or "" for payload in answer.get("payloads", ())]
    tokens = harness.read_tokens(facts.get("usage") or last_call.get("usage") or {}, _TOKENS)
    return Reading(
        output=answer.get("final") or "\n".join(texts),
        error=find_error(answer),
        model=facts.get("model"),
        session=facts.get("sessionId"),
        tokens=tokens if any(tokens) else None,
        cost_usd=facts.get("costUsd") or None,  # a model with no price is reported as free
        context_fill=harness.context_fill(last_call.get("used") or None, last_call.get("window")),
    )


def find_error(answer: Answer) -> str | None:
    if not answer:
        return f"OpenClaw {harness.NO_RESULT}"
    if failure := answer.get("error") or answer.get("meta", _Meta()).get("error"):
        return str(failure.get("message", failure) if isinstance(failure, dict) else failure)
    if failed := [payload for payload in answer.get("payloads", ()) if payload.get("isError")]:
        return str(failed[0].get("text"))
    status = answer.get("status", "ok")
    return None if status == "ok" else f"OpenClaw's turn ended as {status}"
