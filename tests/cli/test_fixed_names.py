"""Names that orgos has written into people's own files, started as those files start them.

They are spelled out here, so that no renaming can change both the module and its test.
"""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import orgos


def start(module, *arguments, stdin=""):
    argv = [sys.executable, "-P", "-m", module, *map(str, arguments)]
    return subprocess.run(argv, input=stdin, capture_output=True, text=True, check=False)


def test_a_crontab_line_starts_orgos(office):
    ended = start("orgos", "tick", "--root", office.root)
    assert ended.returncode == 0, ended.stderr
    assert office.json("status")["scheduler"]["mode"] == "tick"


def test_an_installed_hook_starts_the_gate(office):
    call = {"tool_name": "Bash", "tool_input": {"command": "git push --force"}, "cwd": str(office.root)}
    ended = start(
        "orgos", "gate", "hook", "--root", office.root, "--as", "cto", "--ask", stdin=json.dumps(call)
    )
    assert json.loads(ended.stdout)["hookSpecificOutput"]["permissionDecision"] == "ask"


@pytest.mark.parametrize(("role", "expected"), [("cto", "You build it"), ("", "brief")])
def test_an_installed_hook_starts_a_session(office, role, expected):
    ended = start("orgos.cli.session", office.root, role)
    assert ended.returncode == 0, ended.stderr
    assert expected.casefold() in ended.stdout.casefold()


@pytest.mark.parametrize(("tool", "code"), [("Read", 0), ("Grep", 2), ("Bash", 2)])
def test_a_runs_hook_starts_the_limits(tool, code):
    limits = '[["Read", "Grep"], ["Grep"]]'
    ended = start("orgos.adapters.agents.limits", limits, stdin=json.dumps({"tool_name": tool}))
    assert ended.returncode == code
    assert (f"may not use the tool {tool}" in ended.stderr) == bool(code)


def test_openclaws_settings_find_the_plugin():
    plugin = Path(orgos.__file__).parent / "adapters/agents/openclaw_plugin"
    assert json.loads((plugin / "openclaw.plugin.json").read_text())["id"] == "orgos-gate"
    assert (plugin / "index.js").is_file()
