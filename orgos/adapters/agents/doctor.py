"""What `orgos doctor` says of the gate in the agents' CLIs."""

import json
import os
import shlex
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from orgos.adapters.agents import hooks, install
from orgos.adapters.agents.events import RunnerReport
from orgos.adapters.agents.kinds import runner_kinds
from orgos.adapters.agents.run_alerts import GATE_REMEDY, UNASKED_REMEDY
from orgos.core.company import Company
from orgos.core.schedule import runs
from orgos.core.schedule.events import RunEnded
from orgos.core.state.snapshot import Snapshot
from orgos.features.doctor.findings import Finding
from orgos.files import text
from orgos.files.errors import OrgosError
from orgos.files.queries import Where

_RUNS_READ = 500
_HOOK_TIMEOUT_SECONDS = 60
_ERROR_LENGTH = 300
_STDERR_LENGTH = 400
# No rule lets this pass. Under --ask the gate says so, and files no decision.
_RISKY_CALL = {"tool_name": "Bash", "tool_input": {"command": "orgos answer 1 yes --as founder"}}


def check_gate(company: Company) -> list[Finding]:
    with company.read() as snap:
        findings = [*_check_last_runs(snap), *_check_ungated_roles(snap)]
    return [*findings, _try_hook(company.root), *_check_installed_hooks(company.root)]


def _check_last_runs(snap: Snapshot) -> Iterator[Finding]:
    last_runs: dict[str, tuple[str, RunnerReport]] = {}
    for ended in snap.journal.select(RunEnded, Where(nested_key="gate"), newest=_RUNS_READ):
        report = runs.read_data(snap, runs.find(snap, ended.run), RunnerReport)
        if report.gate and report.runner:
            last_runs[report.runner] = (ended.run, report)
    for name, (run_id, report) in last_runs.items():
        runner = snap.settings.runners.get(name)
        if not runner or runner.kind == "command":
            continue
        if report.ungated:
            message = f"was not asked about every tool in {run_id}, the last run of {name}. {UNASKED_REMEDY}"
            yield Finding("gate", "warning", message)
        elif report.gate == "loaded":
            yield Finding("gate", "ok", f"loaded in the last run of the runner {name}.")
        else:
            yield Finding("gate", "error", f"did not load in {run_id}, the last run of {name}. {GATE_REMEDY}")


def _check_ungated_roles(snap: Snapshot) -> Iterator[Finding]:
    ungated = sum("command" in runner_kinds(snap, role) for role in snap.team.roles.values())
    if ungated:
        message = "on a 'command' runner, which has no gate unless it calls `orgos gate hook` itself."
        yield Finding("gate", "warning", f"{text.count(ungated, 'role')} {message}")


def _try_hook(root: Path) -> Finding:
    """Start the hook as an agent's CLI does."""
    argv = [*hooks.ORGOS, "gate", "hook", "--root", str(root), "--ask"]
    # The doctor may be called inside a run, of which this call is no part.
    env = {name: value for name, value in os.environ.items() if name not in ("ORGOS_RUN", "ORGOS_GATED")}
    call = json.dumps(_RISKY_CALL | {"cwd": str(root)})
    try:
        hook = subprocess.run(
            argv,
            input=call,
            env=env,
            capture_output=True,
            text=True,
            timeout=_HOOK_TIMEOUT_SECONDS,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return Finding("gate", "error", f"the hook cannot be run: {text.one_line(str(error), _ERROR_LENGTH)}")
    if hook.returncode == 0 and '"ask"' in hook.stdout:
        return Finding("gate", "ok", "the hook starts, reads its rules and stops a risky call.")
    complaint = text.one_line(hook.stderr, _STDERR_LENGTH)
    return Finding("gate", "error", complaint or "the hook let a risky call pass. See: orgos gate explain")


def _check_installed_hooks(root: Path) -> Iterator[Finding]:
    """A hook from `gate install` names a Python and a folder, and either may have moved since."""
    for cli, path in install.FILES.items():
        try:
            cli_settings = text.read(root, path)
        except OrgosError:
            continue
        if "orgos gate hook" not in cli_settings:
            continue
        if _has_word(cli_settings, sys.executable) and _has_word(cli_settings, str(root)):
            yield Finding("gate", "ok", f"installed for your own {cli} sessions here.")
        else:
            message = f"{path} names another orgos or folder. Run: orgos gate install {cli}"
            yield Finding("gate", "warning", message)


def _has_word(cli_settings: str, path: str) -> bool:
    """Whether a hook's command has the path as a whole word, quoted for the shell and then for JSON."""
    in_json = json.dumps(shlex.quote(path), ensure_ascii=False)[1:-1]
    return f" {in_json} " in cli_settings
