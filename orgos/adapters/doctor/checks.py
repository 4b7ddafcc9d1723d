"""One function a subject. An error stops work that the company is set up to do; a warning is not set up."""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from orgos.adapters.agents import harness, install
from orgos.adapters.agents.notices import GATE_REMEDY, kind_of
from orgos.adapters.chat import channels, checking, wire
from orgos.core.company import Company
from orgos.core.reports import check
from orgos.core.runner import launch
from orgos.core.state import settings
from orgos.core.state.snapshot import JOURNAL, Snapshot
from orgos.features.serve import status
from orgos.features.sync import SHARED, report
from orgos.features.sync.git import Git
from orgos.files import text
from orgos.files.errors import OrgosError

_PATIENCE = 60
_INTERPRETERS = r"python[\d.]*|(ba|da|z)?sh|node|deno|bun|tsx|npx|ruby|perl|php|uv|env"
# No rule lets this pass. Under --ask the gate says so, and files no decision.
_PROBE = {"tool_name": "Bash", "tool_input": {"command": "orgos answer 1 yes --as founder"}}


class Finding(NamedTuple):
    name: str
    status: Literal["ok", "warning", "error"]
    message: str


def examine(company: Company) -> list[Finding]:
    with company.read() as snap:
        found = [*_files(snap), *_scheduler(snap), *_runners(snap), *_gated_runs(snap), *_channels(snap)]
        found += (Finding("git", "warning", line) for line in report.warnings(snap))
    found += [_gate(company), *_installed_gates(company), *_git(company)]
    order = ("files", "scheduler", "runner", "gate", "channel", "git")
    return sorted(found, key=lambda finding: order.index(finding.name.split()[0]))


def _files(snap: Snapshot) -> Iterator[Finding]:
    problems = snap.memo(check.problems)
    errors = sum(problem.severity == "error" for problem in problems)
    counts = f"{text.count(errors, 'error')}, {text.count(len(problems) - errors, 'warning')}"
    if problems:
        yield Finding("files", "error" if errors else "warning", f"{counts}. See: orgos check")
    else:
        yield Finding("files", "ok", f"{text.count(len(snap.team.roles), 'role')}, and no problems.")


def _scheduler(snap: Snapshot) -> Iterator[Finding]:
    state = status.of(snap)["scheduler"]
    remedy = "Start it with `orgos serve`, or for good with `orgos service`."
    if state["alive"]:
        yield Finding(
            "scheduler", "ok", f"alive ({state['mode']}); last step {state['last_tick'] or 'to come'}."
        )
    elif state["last_tick"]:
        yield Finding("scheduler", "error", f"has taken no step since {state['last_tick']}. {remedy}")
    else:
        yield Finding("scheduler", "warning", f"has never run here, so no job starts by itself. {remedy}")


def _runners(snap: Snapshot) -> Iterator[Finding]:
    if snap.configured and not snap.settings.runners:
        example = "runners: {default: {kind: claude}}"
        yield Finding("runner", "warning", f"none, so no role can run. Add to {settings.PATH}: {example}")
    for name, runner in snap.settings.runners.items():
        if not runner or runner.kind not in launch.runner_kinds(snap):
            yield Finding(f"runner {name}", "error", "cannot be read. See: orgos check")
            continue
        argv = runner.command or (runner.kind,)
        faults: dict[str, list[str]] = {}
        places = _workdirs(snap, name) or {"": snap.root}
        for role, workdir in places.items():
            if fault := _missing(argv, workdir):
                faults.setdefault(fault, []).append(role)
        for fault, roles in faults.items():
            stopped = f" It stops {text.one_line(', '.join(roles), 200)}." if any(roles) else ""
            yield Finding(f"runner {name}", "error", fault + stopped)
        if not faults:
            yield Finding(f"runner {name}", "ok", _program(argv[0], next(iter(places.values()))) or "")


def _workdirs(snap: Snapshot, runner: str) -> dict[str, Path]:
    """Of the roles that this runner starts."""
    found = {}
    for role in snap.team.roles.values():
        with suppress(OrgosError):
            if launch.runner_of(snap, role)[0] == runner:
                found[role.id] = snap.root / os.path.expanduser(role.header.workdir)
    return found


def _missing(argv: Sequence[str], workdir: Path) -> str:
    remedy = f"give its full path in 'command' in {settings.PATH}."
    if not os.path.isdir(workdir):
        return f"the workdir {workdir} is not a folder. Create it."
    if not _program(argv[0], workdir):
        where = f"an executable file in {workdir}" if "/" in argv[0] else "on PATH"
        return f"{argv[0]} is not {where}. Install it, or {remedy}"
    if (script := _script(argv)) and not os.path.exists(workdir / script):
        return f"there is no {workdir / script}. Put it there, or {remedy}"
    return ""


def _program(program: str, workdir: Path) -> str | None:
    """Looked for as a run would: from the role's workdir, and also beside this Python."""
    if "/" in program:
        return shutil.which(str(workdir / program))
    return shutil.which(program) or shutil.which(program, path=os.path.dirname(sys.executable))


def _script(argv: Sequence[str]) -> str:
    """The file that an interpreter is to run. Another program's argument may name a file elsewhere, or none."""
    for word in argv[1:] if re.fullmatch(_INTERPRETERS, os.path.basename(argv[0])) else ():
        if re.fullmatch(r"-[a-z]*[cm]|-[Cp]|--(eval|directory|chdir|cwd)(=.*)?", word):
            break
        if re.fullmatch(r"[^-:=][^:=]*\.(py|sh|[cm]?[jt]s|rb|pl|php)|\.{1,2}/.*", word):
            return word
    return ""


def _gated_runs(snap: Snapshot) -> Iterator[Finding]:
    where = "event = 'run.ended' AND instr(line, '\"gate\"') ORDER BY n DESC LIMIT 500"
    ends = (event.data for event in reversed(list(snap.journal.untyped_select(where))))
    last = {end["data"].get("runner"): end for end in ends if (end.get("data") or {}).get("gate")}
    for name, end in last.items():
        if (runner := snap.settings.runners.get(name)) and runner.kind != "command":
            if end["data"]["gate"] == "loaded":
                yield Finding("gate", "ok", f"loaded in the last run of the runner {name}.")
            else:
                message = f"did not load in {end.get('run')}, the last run of {name}."
                yield Finding("gate", "error", f"{message} {GATE_REMEDY}")
    if bare := sum(kind_of(snap, role) == "command" for role in snap.team.roles.values()):
        message = "on a 'command' runner, which has no gate unless it calls `orgos gate hook` itself."
        yield Finding("gate", "warning", f"{text.count(bare, 'role')} {message}")


def _gate(company: Company) -> Finding:
    """Start the hook as an agent's CLI does."""
    argv = [*harness.ORGOS, "gate", "hook", "--root", str(company.root), "--ask"]
    env = {name: value for name, value in os.environ.items() if name not in ("ORGOS_RUN", "ORGOS_GATED")}
    call = json.dumps(_PROBE | {"cwd": str(company.root)})
    try:
        done = subprocess.run(argv, input=call, env=env, capture_output=True, text=True, timeout=_PATIENCE)
    except (OSError, subprocess.TimeoutExpired) as error:
        return Finding("gate", "error", f"the hook cannot be run: {text.one_line(str(error), 300)}")
    if done.returncode == 0 and '"ask"' in done.stdout:
        return Finding("gate", "ok", "the hook starts, reads its rules and stops a risky call.")
    said = text.one_line(done.stderr, 400)
    return Finding("gate", "error", said or "the hook let a risky call pass. See: orgos gate explain")


def _installed_gates(company: Company) -> Iterator[Finding]:
    """A hook from `gate install` names a Python and a folder, and either may have moved since."""
    for cli, path in install.FILES.items():
        try:
            written = text.read(company.root, path)
        except OrgosError:
            continue
        if "orgos gate hook" in written:
            current = all(
                json.dumps(str(it), ensure_ascii=False)[1:-1] in written
                for it in (sys.executable, company.root)
            )
            if current:
                yield Finding("gate", "ok", f"installed for your own {cli} sessions here.")
            else:
                yield Finding(
                    "gate", "warning", f"{path} names another orgos or folder. Run: orgos gate install {cli}"
                )


def _channels(snap: Snapshot) -> Iterator[Finding]:
    rows, usable = checking.listing(snap), channels.usable(snap)
    if any(problem.severity == "error" for problem in channels.problems(snap)):
        yield Finding("channel", "error", "the settings have an error. See: orgos check")
    elif not rows:
        yield Finding("channel", "ok", "none, so the brief is read here only.")
    for row in rows:
        try:
            wire.secret(usable[row["name"]])
            trouble = row["trouble"]
        except wire.Failure as failure:
            trouble = str(failure)
        well = f"{row['kind']}; its secret is set, and {row['waiting']} wait. Try it with: orgos channel test"
        yield Finding(f"channel {row['name']}", "error" if trouble else "ok", trouble or well)


def _git(company: Company) -> Iterator[Finding]:
    shared = (company.root / SHARED).exists()
    try:
        git = Git(company.root, company.machine)
        remotes, branch = git.run("remote").split(), git.run("branch", "--show-current")
        unmerged = git.fields("diff", "-z", "--name-only", "--diff-filter=U", "--", ".")
        changed = git.fields("status", "-z", "--porcelain", "--no-renames", "--", ".")
        ignored = git.run("check-ignore", "--", f"{JOURNAL}/machine/month.jsonl", ok=(0, 1))
    except OrgosError as error:
        yield Finding("git", "error" if shared else "warning", str(error))
        return
    if unmerged:
        yield Finding("git", "error", f"a merge is unfinished in {unmerged[0]}. See: git status")
    elif ignored:
        yield Finding(
            "git",
            "error",
            f"{JOURNAL} is ignored, so a clone would forget all that happened. Mend .gitignore.",
        )
    elif not branch:
        yield Finding("git", "warning", "HEAD is on no branch. See: git status")
    elif not remotes:
        yield Finding(
            "git", "error" if shared else "warning", "no remote holds a copy. Run: git remote add origin URL"
        )
    else:
        yield Finding("git", "ok", f"on {branch}, with {text.count(len(changed), 'uncommitted change')}.")
