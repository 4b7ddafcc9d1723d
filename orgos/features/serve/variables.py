"""Which of this shell's variables a service is given, and what its owner is told of the rest."""

import os
import re
import sys
from collections.abc import Collection
from pathlib import Path

# Each says where a program keeps its login, its settings or its certificates.
_PLACES = (
    "CLAUDE_CONFIG_DIR CODEX_HOME OPENCLAW_HOME OPENCLAW_STATE_DIR OPENCLAW_CONFIG_PATH OPENCODE_CONFIG"
    " OPENCODE_CONFIG_DIR COPILOT_HOME HERMES_HOME GH_CONFIG_DIR GIT_CONFIG_GLOBAL HF_HOME FASTEMBED_CACHE_PATH"
    " XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME XDG_CACHE_HOME"
    " SSL_CERT_FILE REQUESTS_CA_BUNDLE NODE_EXTRA_CA_CERTS GIT_SSL_CAINFO"
).split()
_ADDRESSES = (
    "HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy no_proxy"
    " ANTHROPIC_BASE_URL OPENAI_BASE_URL TEMPORAL_ADDRESS"
).split()
_SETTINGS = "SSL_CERT_DIR CLAUDE_CODE_USE_BEDROCK CLAUDE_CODE_USE_VERTEX AWS_PROFILE AWS_REGION".split()
ESSENTIAL = ("PATH", "ORGOS_MACHINE", "TZ")
# Other programs' secrets, which orgos only passes on.
_KEYS = (
    "ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN CLAUDE_CODE_OAUTH_TOKEN OPENAI_API_KEY CODEX_API_KEY GEMINI_API_KEY"
    " OPENROUTER_API_KEY GITHUB_TOKEN GH_TOKEN"
).split()
_SSH_AGENT = "SSH_AUTH_SOCK"
# ssh-agent and sshd make up a new name for each login.
_SOCKET_OF_ONE_LOGIN = r"/ssh-\w+/agent\.\d+$|/\.ssh/agent/s\.|/auth-agent\w+/|/vscode-ssh-auth"
_SOCKET_OF_LAUNCHD = "/com.apple.launchd."  # new at each login too, but launchd gives it to its own jobs
_SEE = "See 'Secrets for a service' in docs/operations.md."


def carried(secrets: Collection[str]) -> dict[str, str]:
    """`secrets` are the names of the company's own, which no service file may hold."""
    names = [name for name in (*ESSENTIAL, *_PLACES, *_ADDRESSES, *_SETTINGS) if os.environ.get(name)]
    values = {name: os.environ[name] for name in names if not _is_secret(name, secrets)}
    for name in values.keys() & _PLACES:
        if not values[name].startswith("~"):
            values[name] = str(Path(values[name]).absolute())  # a service starts in another folder
    socket = os.environ.get(_SSH_AGENT, "")
    if socket and not re.search(_SOCKET_OF_ONE_LOGIN, socket) and _SOCKET_OF_LAUNCHD not in socket:
        values[_SSH_AGENT] = socket
    return values | {"PATH": _search_path()}


def warnings(secrets: Collection[str], *, under_launchd: bool) -> list[str]:
    """On what this shell has, and the service will lack."""
    said = []
    names = {name for name in (*secrets, *_KEYS, *_ADDRESSES) if os.environ.get(name)}
    if left_out := sorted(name for name in names if _is_secret(name, secrets)):
        said.append(
            f"Set in this shell, but left out as secret: {', '.join(left_out)}. "
            f"What needs them will not work until the\nservice has them too. {_SEE}"
        )
    socket = os.environ.get(_SSH_AGENT, "")
    if re.search(_SOCKET_OF_ONE_LOGIN, socket) or (_SOCKET_OF_LAUNCHD in socket and not under_launchd):
        said.append(
            f"{_SSH_AGENT} is left out: this ssh agent ends when you log out. If git needs it, start one at a\n"
            "fixed place (ssh-agent -a ~/.ssh/agent.sock) and run this again, or use a deploy key."
        )
    return said


def too_long_warning(names: Collection[str]) -> str:
    return f"Left out, since cron would cut the line: {', '.join(names)}. Load them from a file. {_SEE}"


def _is_secret(name: str, secrets: Collection[str]) -> bool:
    has_password = name in _ADDRESSES and re.search("[@?]", os.environ[name]) is not None
    return has_password or name in secrets or name in _KEYS


def _search_path() -> str:
    """This shell's PATH, since the system's own has no agent CLI."""
    folders = [str(Path(sys.executable).parent), *os.get_exec_path(), "/usr/bin", "/bin"]
    return os.pathsep.join(folder for folder in dict.fromkeys(folders) if _is_absolute_folder(folder))


def _is_absolute_folder(path: str) -> bool:
    return Path(path).is_absolute() and os.path.isdir(path)  # noqa: PTH112 - Path raises where it may not look
