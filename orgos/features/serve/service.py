"""A systemd unit, launchd plist or crontab line that keeps a company running."""

import shlex
import sys
from pathlib import Path
from typing import NamedTuple

from orgos.core.runner import secrets
from orgos.core.state.snapshot import Snapshot
from orgos.features.doctor import macos
from orgos.features.serve import variables
from orgos.files import text
from orgos.files.errors import OrgosError

KINDS = ("systemd", "launchd", "crontab", "cron")
_LONGEST_CRON_LINE = 990  # cron cuts a longer command


class ServiceFile(NamedTuple):
    text: str
    how_to_install: str
    warnings: tuple[str, ...] = ()  # on what works in this shell, and will not in the service


def is_cron(kind: str) -> bool:
    return kind.startswith("cron")


def render(kind: str, snap: Snapshot, webhook_port: int | None) -> ServiceFile:
    verb = "tick" if is_cron(kind) else "serve"
    argv = [sys.executable, "-P", "-m", "orgos", verb, "--root", str(snap.root)]
    if webhook_port is not None:
        argv += ["--webhook-port", str(webhook_port)]
    secret_names = secrets.of_features(snap) | secrets.of_roles(snap)
    env = variables.carried(secret_names)
    if not all(word.isprintable() for word in (*argv, *env.values())):
        raise OrgosError("a path holds a line break or a control character, which no service can. Rename it.")
    company = text.slug(snap.root.name) or "company"
    if kind == "systemd":
        file = _systemd_unit(f"orgos-{company}", argv, env)
    elif kind == "launchd":
        file = _launchd_plist(f"orgos-{company}", argv, env)
    else:
        file = _crontab_line(argv, env)
    lacking = variables.warnings(secret_names, under_launchd=kind == "launchd")
    return file._replace(warnings=(*file.warnings, *lacking, *macos.warnings(snap)))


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
        "OOMPolicy=continue",  # by default, one agent that runs out of memory stops the whole unit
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
        "ProcessType": "Interactive",  # any other type, or none, throttles the agents' processor and disk
        "StandardErrorPath": str(Path.home() / f"Library/Logs/{name}.log"),
    }
    file = f"~/Library/LaunchAgents/{name}.plist"
    how_to_install = f"Save it as {file}, and run:\n  launchctl bootstrap gui/$(id -u) {file}"
    return ServiceFile(plistlib.dumps(job).decode(), how_to_install)


def _crontab_line(argv: list[str], env: dict[str, str]) -> ServiceFile:
    how_to_install = "Add it with: crontab -e"
    line = _every_minute(argv, env)
    if len(line) <= _LONGEST_CRON_LINE:
        return ServiceFile(line, how_to_install)
    essential = {name: value for name, value in env.items() if name in variables.ESSENTIAL}
    line = _every_minute(argv, essential)
    if len(line) > _LONGEST_CRON_LINE:
        raise OrgosError("PATH is too long for a line of a crontab. Run this again with a shorter PATH.")
    left_out = sorted(env.keys() - essential.keys())
    return ServiceFile(line, how_to_install, warnings=(variables.too_long_warning(left_out),))


def _every_minute(argv: list[str], env: dict[str, str]) -> str:
    assignments = " ".join(f"{key}={shlex.quote(value)}" for key, value in env.items())
    line = f"* * * * * {assignments} {shlex.join(argv)} >/dev/null"
    return line.replace("%", "\\%")  # cron reads a bare one as a line break
