"""What the everyday commands import once the cache is warm. Imports are most of their time."""

import os
import subprocess
import sys

import pytest

from tests.office import ORGOS

HEAVY = {
    *("yaml", "pydantic", "jinja2", "croniter", "dateutil", "httpx", "watchfiles", "starlette", "mcp"),
    *("asyncio", "dataclasses", "logging", "subprocess", "shutil", "tempfile", "random", "socket", "ctypes"),
    *("orgos.core.runner.launch", "orgos.core.runner.tick", "orgos.web", "orgos.mcp"),
}
# Every command imports these files of each feature.
DECLARATIONS = ("feature", "extension")
# Beside those, all that a company which uses no feature may import from `features/` and `adapters/`. Each module
# costs every user 0.2 to 1 ms: before you add one, try an `applies` or `journal.has_any` in its `feature.py`.
HOUSEKEEPING = """
    knowledge.events knowledge.folders
"""
BOOT = """
    decisions.boot deliverables.requirements knowledge.memory
"""
SEND = """
    brakes.broken_files brakes.budgets brakes.events brakes.failures brakes.vetoes brakes.limits brakes.spend
    brakes.state health.events health.heartbeat sync.cluster
"""
BRIEF = """
    agents.checks agents.harness agents.kinds agents.limits agents.options agents.skills
    brakes.limits
    decisions.doors decisions.events decisions.record
    chat.channels chat.events chat.settings deliverables.requirements desk.events desk.numbers garden.settings
    gate.call_site gate.changes gate.policy gate.protected gate.repository gate.rules gate.rules.phrases
    gate.settings gate.shell gate.shell.command
    health.events health.heartbeat health.readings health.thresholds
    knowledge.check knowledge.kernel knowledge.lessons knowledge.notes knowledge.references knowledge.settings
    knowledge.shelf knowledge.unsealed metrics.events metrics.figures metrics.thresholds
    sync.events sync.last_sync sync.machines sync.ownership sync.report sync.settings
    tasks.events tasks.task_files tasks.workflow temporal.options
"""


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", *ORGOS[1:], *arguments]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    return {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}


def of_features(modules):
    """Such as `chat.channels`, without the folders themselves and their declarations."""
    inside = [
        name.split(".")[2:] for name in modules if name.startswith(("orgos.features.", "orgos.adapters."))
    ]
    return {".".join(parts) for parts in inside if len(parts) > 1 and parts[-1] not in DECLARATIONS}


@pytest.mark.parametrize(
    ("command", "allowed"),
    [("boot cto", BOOT), ("brief", BRIEF), ("signal send --to cto --title Hello", SEND)],
    ids=["boot", "brief", "signal send"],
)
def test_a_warm_command_imports_no_heavy_library_and_no_unused_feature(office, command, allowed):
    office.write("protocols/schedules.yaml", "jobs:\n  daily: {cron: '0 10 * * *', role: cto}\n")
    office.send("cto")
    office.run(*command.split())
    modules = imported_by(*command.split())
    assert "orgos.core.company" in modules
    assert modules & HEAVY == set()
    assert of_features(modules) - {*HOUSEKEEPING.split(), *allowed.split()} == set()


@pytest.mark.parametrize("words", [("boot", "cto"), ("brief",)])
def test_with_no_option_it_imports_no_click(office, words):
    office.run(*words)
    assert "click" not in imported_by(*words)
    assert "click" in imported_by(*words, "--json")


def test_a_plain_brief_says_just_what_a_parsed_one_does(office):
    office.send("founder", "Sign the lease")
    page = subprocess.run([*ORGOS, "brief"], capture_output=True, text=True, check=True).stdout
    assert "Sign the lease" in page
    assert page == office.run("brief").out


@pytest.mark.parametrize("role", ["cto", "nobody", "founder", "cpo"])
def test_a_plain_boot_says_just_what_a_parsed_one_does(office, role):
    office.write("roles/cpo.md", "---\nboot_tokens: 10\n---\nYou decide what is built.\n")
    office.send("cto", "Ring the bell \a, \N{LARGE RED CIRCLE}")
    environment = os.environ | {"PYTHONIOENCODING": "latin-1"}

    def boot(*words):
        done = subprocess.run([*ORGOS, "boot", *words], capture_output=True, env=environment, check=False)
        return done.returncode, done.stdout.decode(), done.stderr.decode()

    code, page, message = boot(role)
    assert (code, page, message) == boot("--", role)
    assert code == (0 if role in ("cto", "cpo") else 1)
    assert ("\N{LARGE RED CIRCLE}" in page) == (role == "cto")
    assert message.startswith("orgos: ") == (role != "cto")
