"""Whether each runner's CLI is logged in, for `orgos doctor`. Each is asked in its own way, and no model is called."""

import os
import subprocess
import tomllib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from orgos.adapters.agents import codex_rollouts, harness, quota
from orgos.adapters.agents.acp import cli as acp
from orgos.adapters.agents.acp.messages import CANNOT_START, Instructions
from orgos.adapters.agents.options import CompanyKeys, RunnerKeys
from orgos.core.company import Company
from orgos.core.runner import launch, logs, secrets
from orgos.features.doctor.findings import Finding
from orgos.files import text

_ANSWER_SECONDS = 60
_ERROR_LENGTH = 300
_CODEX_PROVIDER_OPTIONS = ("--oss", "--profile", "-p", "model_provider")


class _Cli(NamedTuple):
    """A runner's program, as a run would start it."""

    kind: str
    program: tuple[str, ...]
    keys: RunnerKeys
    env: dict[str, str]
    cwd: str

    def ask(self, argv: Sequence[str]) -> "subprocess.CompletedProcess[str]":
        return subprocess.run(
            argv,
            input="",
            env=self.env,
            cwd=self.cwd,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_ANSWER_SECONDS,
            check=False,
        )


def check_logins(company: Company) -> Iterator[Finding]:
    for name, cli in _clis(company).items():
        try:
            if fault := _find_fault(cli):
                yield Finding(f"runner {name}", "error", fault)
        except subprocess.TimeoutExpired:
            yield Finding(f"runner {name}", "warning", "did not say in a minute whether it is logged in.")
        except OSError:
            continue  # the doctor has a line of its own for a program that cannot start


def _clis(company: Company) -> dict[str, _Cli]:
    with company.read() as snap:
        hidden = secrets.of_features(snap)
        runners = snap.settings.runners
        keys = (snap.config(CompanyKeys).record or CompanyKeys()).runners
    env = {name: value for name, value in os.environ.items() if name not in hidden}
    env["PATH"] = launch.search_path()
    return {
        name: _Cli(
            kind=runner.kind,
            program=runner.command or (runner.kind,),
            keys=keys.get(name) or RunnerKeys(),
            env=env,
            cwd=str(company.root),
        )
        for name, runner in runners.items()
        if runner
    }


def _find_fault(cli: _Cli) -> str | None:
    """Only a plain "no" counts, since `command` may be a wrapper that does not know the question."""
    if cli.kind == "acp":
        return _find_acp_fault(cli)
    if cli.kind == "claude" and _claude_is_logged_out(cli):
        return "Claude Code is not logged in. Run: claude auth login"
    if cli.kind == "codex" and _codex_is_logged_out(cli):
        return "Codex is not logged in. Run: codex login"
    if cli.kind == "openclaw" and _openclaw_is_logged_out(cli):
        return "OpenClaw has no login for its model. See: openclaw models status"
    return None


def _claude_is_logged_out(cli: _Cli) -> bool:
    answer = cli.ask([*cli.program, "auth", "status"])
    return '"loggedIn":false' in "".join(answer.stdout.split())


def _codex_is_logged_out(cli: _Cli) -> bool:
    """`codex login status` knows nothing of a key in the environment, or of a provider that needs no login."""
    if cli.env.get("CODEX_API_KEY") or _codex_has_other_provider(cli):
        return False
    return "Not logged in" in cli.ask([*cli.program, "login", "status"]).stderr


def _codex_has_other_provider(cli: _Cli) -> bool:
    if any(word.startswith(_CODEX_PROVIDER_OPTIONS) for word in (*cli.program, *cli.keys.args)):
        return True
    try:
        config = tomllib.loads((codex_rollouts.home() / "config.toml").read_text(encoding="utf-8"))
    except (OSError, ValueError):
        return False
    return bool(config.get("model_provider", "openai") != "openai")


def _openclaw_is_logged_out(cli: _Cli) -> bool:
    if cli.keys.model:
        return False  # OpenClaw answers only for its default model
    answer = cli.ask([*cli.program, "models", "status", "--check"])
    return answer.returncode == 1 and "Missing auth" in answer.stdout


def _find_acp_fault(cli: _Cli) -> str | None:
    """The protocol's test of a login is to open a session."""
    if not acp.is_installed():
        return acp.NO_EXTRA
    answer = cli.ask(acp.client_command(Instructions(agent=(*cli.program, *cli.keys.args))))
    results = [event for event in harness.json_lines(answer.stdout) if event.get("type") == "result"]
    error = results[-1].get("error") if results else "it gave no answer"
    if not error or error.startswith(CANNOT_START):
        return None  # the doctor has a line of its own for a program that cannot start
    said = text.one_line(logs.redacted(error), _ERROR_LENGTH)
    if quota.is_logged_out(error):
        return f"the agent is not logged in. Start it by hand, and log in. It said: {said}"
    return f"the agent opens no session: {said}"
