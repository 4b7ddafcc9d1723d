"""A systemd unit, launchd plist or crontab line that keeps a company running."""

import os
import shlex
import sys
from pathlib import Path

from orgos.core.runner import launch
from orgos.core.state.snapshot import Snapshot
from orgos.files import text
from orgos.files.errors import OrgosError

KINDS = ("systemd", "launchd", "crontab", "cron")
_CRON_LINE = 990  # cron cuts a longer command


def render(kind: str, root: Path) -> tuple[str, str]:
    """The text, and how to install it. It carries this shell's PATH, since the system's own has no agent CLI."""
    folders = [os.path.dirname(sys.executable), *os.get_exec_path(), "/usr/bin", "/bin"]
    path = os.pathsep.join(dict.fromkeys(f for f in folders if os.path.isabs(f) and os.path.isdir(f)))
    env = {"PATH": path} | {
        name: os.environ[name] for name in ("ORGOS_MACHINE", "TZ") if os.environ.get(name)
    }
    verb = "tick" if kind.startswith("cron") else "serve"
    argv = [sys.executable, "-P", "-m", "orgos", verb, "--root", str(root)]
    if not all(word.isprintable() for word in (*argv, *env.values())):
        raise OrgosError("a path holds a line break or a control character, which no service can. Rename it.")
    name = f"orgos-{text.slug(root.name) or 'company'}"
    return {"systemd": _systemd, "launchd": _launchd}.get(kind, _cron)(name, argv, env)


def left_out(snap: Snapshot) -> str:
    """A warning that names the secrets which this shell has and the service will lack, or ""."""
    names = ", ".join(sorted({name for name in launch.secrets(snap) if os.environ.get(name)}))
    return names and (
        f"Set in this shell, but left out as secret: {names}. What needs them will not work until the\n"
        "service has them too. See 'Secrets for a service' in docs/operations.md."
    )


def _systemd(name: str, argv: list[str], env: dict[str, str]) -> tuple[str, str]:
    def quoted(word: str) -> str:
        return '"' + word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%") + '"'

    lines = [
        "[Unit]",
        f"Description={name}",
        "StartLimitIntervalSec=0",
        "",
        "[Service]",
        f"ExecStart={' '.join(quoted(word).replace('$', '$$') for word in argv)}",
        *(f"Environment={quoted(f'{key}={value}')}" for key, value in env.items()),
        "EnvironmentFile=-%h/.config/orgos/env",
        "Restart=always",
        "RestartSec=10",
        "KillMode=mixed",
        "",
        "[Install]",
        "WantedBy=default.target",
    ]
    return "\n".join(lines), (
        f"Save it as ~/.config/systemd/user/{name}.service, put any keys in ~/.config/orgos/env, and run:\n"
        f"  systemctl --user enable --now {name} && loginctl enable-linger"
    )


def _launchd(name: str, argv: list[str], env: dict[str, str]) -> tuple[str, str]:
    import plistlib

    job = {"Label": name, "ProgramArguments": argv, "EnvironmentVariables": env, "KeepAlive": True}
    job |= {"RunAtLoad": True, "StandardErrorPath": os.path.expanduser(f"~/Library/Logs/{name}.log")}
    file = f"~/Library/LaunchAgents/{name}.plist"
    install = f"Save it as {file}, and run:\n  launchctl bootstrap gui/$(id -u) {file}"
    return plistlib.dumps(job).decode(), install


def _cron(name: str, argv: list[str], env: dict[str, str]) -> tuple[str, str]:
    settings = " ".join(f"{key}={shlex.quote(value)}" for key, value in env.items())
    line = f"* * * * * {settings} {shlex.join(argv)} >/dev/null".replace("%", "\\%")
    if len(line) > _CRON_LINE:
        raise OrgosError("PATH is too long for a line of a crontab. Run this again with a shorter PATH.")
    return line, "Add it with: crontab -e"
