"""A systemd unit, launchd plist or crontab line that keeps a company running."""

import os
import shlex
import sys
from pathlib import Path
from typing import NamedTuple

from orgos.core.runner import launch
from orgos.core.state.snapshot import Snapshot
from orgos.files import text
from orgos.files.errors import OrgosError

KINDS = ("systemd", "launchd", "crontab", "cron")
_LONGEST_CRON_LINE = 990  # cron cuts a longer command
_CARRIED_VARIABLES = ("ORGOS_MACHINE", "TZ")


class ServiceFile(NamedTuple):
    text: str
    how_to_install: str


def render(kind: str, root: Path) -> ServiceFile:
    verb = "tick" if kind.startswith("cron") else "serve"
    argv = [sys.executable, "-P", "-m", "orgos", verb, "--root", str(root)]
    env = _environment()
    if not all(word.isprintable() for word in (*argv, *env.values())):
        raise OrgosError("a path holds a line break or a control character, which no service can. Rename it.")
    company = text.slug(root.name) or "company"
    if kind == "systemd":
        return _systemd_unit(f"orgos-{company}", argv, env)
    if kind == "launchd":
        return _launchd_plist(f"orgos-{company}", argv, env)
    return _crontab_line(argv, env)


def secrets_warning(snap: Snapshot) -> str:
    """A warning that names the secrets which this shell has and the service will lack, or ""."""
    names = sorted({name for name in launch.secrets(snap) if os.environ.get(name)})
    if not names:
        return ""
    return (
        f"Set in this shell, but left out as secret: {', '.join(names)}. What needs them will not work until the\n"
        "service has them too. See 'Secrets for a service' in docs/operations.md."
    )


def _environment() -> dict[str, str]:
    """It carries this shell's PATH, since the system's own has no agent CLI."""
    folders = [str(Path(sys.executable).parent), *os.get_exec_path(), "/usr/bin", "/bin"]
    usable = [folder for folder in dict.fromkeys(folders) if _is_absolute_folder(folder)]
    carried = {name: os.environ[name] for name in _CARRIED_VARIABLES if os.environ.get(name)}
    return {"PATH": os.pathsep.join(usable), **carried}


def _is_absolute_folder(path: str) -> bool:
    return Path(path).is_absolute() and os.path.isdir(path)  # noqa: PTH112 - Path raises where it may not look


def _systemd_unit(name: str, argv: list[str], env: dict[str, str]) -> ServiceFile:
    command = " ".join(_systemd_quoted(word).replace("$", "$$") for word in argv)
    assignments = [_systemd_quoted(f"{key}={value}") for key, value in env.items()]
    lines = [
        "[Unit]",
        f"Description={name}",
        "StartLimitIntervalSec=0",
        "",
        "[Service]",
        f"ExecStart={command}",
        *(f"Environment={assignment}" for assignment in assignments),
        "EnvironmentFile=-%h/.config/orgos/env",
        "Restart=always",
        "RestartSec=10",
        "KillMode=mixed",  # only serve is told to stop, so that it can stop its agents and journal their runs
        "",
        "[Install]",
        "WantedBy=default.target",
    ]
    how_to_install = (
        f"Save it as ~/.config/systemd/user/{name}.service, put any keys in ~/.config/orgos/env, and run:\n"
        f"  systemctl --user enable --now {name} && loginctl enable-linger"
    )
    return ServiceFile("\n".join(lines), how_to_install)


def _systemd_quoted(word: str) -> str:
    escaped = word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%")
    return f'"{escaped}"'


def _launchd_plist(name: str, argv: list[str], env: dict[str, str]) -> ServiceFile:
    import plistlib

    job = {
        "Label": name,
        "ProgramArguments": argv,
        "EnvironmentVariables": env,
        "KeepAlive": True,
        "RunAtLoad": True,
        "StandardErrorPath": str(Path.home() / f"Library/Logs/{name}.log"),
    }
    file = f"~/Library/LaunchAgents/{name}.plist"
    how_to_install = f"Save it as {file}, and run:\n  launchctl bootstrap gui/$(id -u) {file}"
    return ServiceFile(plistlib.dumps(job).decode(), how_to_install)


def _crontab_line(argv: list[str], env: dict[str, str]) -> ServiceFile:
    assignments = " ".join(f"{key}={shlex.quote(value)}" for key, value in env.items())
    line = f"* * * * * {assignments} {shlex.join(argv)} >/dev/null"
    line = line.replace("%", "\\%")  # cron reads a bare one as a line break
    if len(line) > _LONGEST_CRON_LINE:
        raise OrgosError("PATH is too long for a line of a crontab. Run this again with a shorter PATH.")
    return ServiceFile(line, "Add it with: crontab -e")
