"""The pinned CLIs' environment, built from scratch: a temporary home, a dummy key, the scripted model."""

import json
import socket
import sys
from pathlib import Path

TOOLS = Path(__file__).parents[2] / ".tools" / "agents"
WINDOW = 200_000

# It names no model, so that Codex takes its default one, and offers the tools that users get.
CODEX_CONFIG = """\
model_provider = "scripted"
model_context_window = {window}
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"
features.plugins = false
sandbox_workspace_write.exclude_slash_tmp = true  # where the test companies are

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
wire_api = "responses"
supports_websockets = false
request_max_retries = 0
stream_max_retries = 0
"""


def environment(home: Path, url: str) -> dict[str, str]:
    """Fill `home` with each CLI's settings. Nothing is inherited, so no real key or login can be used."""
    for folder in (".codex", ".openclaw", ".config/opencode", "tmp"):
        (home / folder).mkdir(parents=True, exist_ok=True)
    (home / ".codex/config.toml").write_text(CODEX_CONFIG.format(url=url, window=WINDOW))
    (home / ".openclaw/openclaw.json").write_text(json.dumps(openclaw_config(url)))
    (home / ".config/opencode/opencode.json").write_text(json.dumps(opencode_config(url)))
    programs = [
        Path(sys.executable).parent,
        TOOLS / "node_modules/.bin",
        TOOLS / "node/bin",
        TOOLS.parent / "opencode/node_modules/.bin",
        "/usr/bin",
        "/bin",
    ]
    return {
        "HOME": str(home),
        "TMPDIR": str(home / "tmp"),
        "PATH": ":".join(map(str, programs)),
        "LANG": "C.UTF-8",
        # Whatever a CLI would still send elsewhere ends at the scripted server, which refuses it.
        "HTTP_PROXY": url,
        "HTTPS_PROXY": url,
        "NO_PROXY": "127.0.0.1,localhost",
        "NODE_USE_ENV_PROXY": "1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "DO_NOT_TRACK": "1",
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": "dummy",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL": "1",
        "CLAUDE_CODE_DISABLE_TERMINAL_TITLE": "1",
        "CLAUDE_CODE_MAX_RETRIES": "0",
        "OPENCLAW_NO_AUTO_UPDATE": "1",
        "OPENCLAW_DISABLE_BONJOUR": "1",
        "OPENCODE_DISABLE_AUTOUPDATE": "1",
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "OPENCODE_DISABLE_AUTOCOMPACT": "1",
        "npm_config_offline": "true",  # OpenCode would fetch a package for plugins
    }


def opencode_config(url: str) -> dict[str, object]:
    """As docs/runners.md has it for a local model."""
    model = {"limit": {"context": WINDOW, "output": 8000}}
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1"},
        "models": {"scripted": model, "second": model},
    }
    return {
        "provider": {"local": provider},
        "enabled_providers": ["local"],
        "model": "local/scripted",
        "agent": {
            "title": {"disable": True}
        },  # a request of its own, which the tests would have to leave out
    }


def openclaw_config(url: str) -> dict[str, object]:
    model = {
        "id": "scripted",
        "name": "scripted",
        "contextWindow": WINDOW,
        "compat": {"supportsUsageInStreaming": True},
    }
    provider = {"baseUrl": f"{url}/v1", "apiKey": "dummy", "api": "openai-completions", "models": [model]}
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    return {
        "update": {"checkOnStart": False},
        "models": {"catalogRefresh": {"enabled": False}, "providers": {"scripted": provider}},
        "agents": {"defaults": {"model": {"primary": "scripted/scripted"}, "heartbeat": {"every": "0m"}}},
        "gateway": {"mode": "local", "port": port, "bind": "loopback", "auth": {"token": "dummy"}},
    }
