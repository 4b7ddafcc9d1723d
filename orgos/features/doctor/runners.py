"""Whether each runner's program can be started, from the workdir of each role that uses it."""

import re
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from orgos.core.runner import runners
from orgos.core.state import settings
from orgos.core.state.snapshot import Snapshot
from orgos.features.doctor.findings import Finding
from orgos.files import paths, text
from orgos.files.errors import OrgosError

_INTERPRETER = r"python[\d.]*|(ba|da|z)?sh|node|deno|bun|tsx|npx|ruby|perl|php|uv|env"
# After one of these comes code, a module or another folder, so no later word is a script in the workdir.
_OPTION_WITHOUT_SCRIPT = r"-[a-z]*[cm]|-[Cp]|--(eval|directory|chdir|cwd)(=.*)?"
_SCRIPT = r"[^-:=][^:=]*\.(py|sh|[cm]?[jt]s|rb|pl|php)|\.{1,2}/.*"
_NO_ROLE = ""
_ROLE_LIST_LENGTH = 200


def check_runners(snap: Snapshot) -> Iterator[Finding]:
    if snap.configured and not snap.settings.runners:
        example = "runners: {default: {kind: claude}}"
        yield Finding("runner", "warning", f"none, so no role can run. Add to {settings.PATH}: {example}")
    for name, runner in snap.settings.runners.items():
        if runner and runner.kind in runners.runner_kinds(snap):
            yield from _check_command(snap, name, argv=runner.command or (runner.kind,))
        else:
            yield Finding(f"runner {name}", "error", "cannot be read. See: orgos check")


def _check_command(snap: Snapshot, runner: str, argv: Sequence[str]) -> Iterator[Finding]:
    workdirs = _workdirs_by_role(snap, runner) or {_NO_ROLE: snap.root}
    roles_by_fault: dict[str, list[str]] = {}
    for role, workdir in workdirs.items():
        if fault := _why_it_cannot_start(argv, workdir):
            roles_by_fault.setdefault(fault, []).append(role)
    for fault, roles in roles_by_fault.items():
        stopped = text.one_line(", ".join(roles), _ROLE_LIST_LENGTH)
        yield Finding(f"runner {runner}", "error", f"{fault} It stops {stopped}." if stopped else fault)
    if not roles_by_fault:
        first_workdir = next(iter(workdirs.values()))
        yield Finding(f"runner {runner}", "ok", _find_program(argv[0], first_workdir) or "")


def _workdirs_by_role(snap: Snapshot, runner: str) -> dict[str, Path]:
    workdirs = {}
    for role in snap.team.roles.values():
        with suppress(OrgosError):  # `orgos check` names a role that has no runner
            name, _ = runners.find_runner(snap, role)
            if name == runner:
                workdirs[role.id] = snap.root / paths.expand_home(role.header.workdir)
    return workdirs


def _why_it_cannot_start(argv: Sequence[str], workdir: Path) -> str:
    """Empty if it can."""
    program = argv[0]
    remedy = f"give its full path in 'command' in {settings.PATH}."
    if not paths.is_folder(workdir):
        return f"the workdir {workdir} is not a folder. Create it."
    if not _find_program(program, workdir):
        where = f"an executable file in {workdir}" if "/" in program else "on PATH"
        return f"{program} is not {where}. Install it, or {remedy}"
    script = _script_argument(argv)
    if script and not paths.exists(workdir / script):
        return f"there is no {workdir / script}. Put it there, or {remedy}"
    return ""


def _find_program(program: str, workdir: Path) -> str | None:
    """Look for it as a run would: from the role's workdir, and also beside this Python."""
    if "/" in program:
        return shutil.which(str(workdir / program))
    return shutil.which(program) or shutil.which(program, path=Path(sys.executable).parent)


def _script_argument(argv: Sequence[str]) -> str:
    """The file that an interpreter is to run. Another program's argument may name a file elsewhere, or none."""
    program, *arguments = argv
    if not re.fullmatch(_INTERPRETER, Path(program).name):
        return ""
    for argument in arguments:
        if re.fullmatch(_OPTION_WITHOUT_SCRIPT, argument):
            break
        if re.fullmatch(_SCRIPT, argument):
            return argument
    return ""
