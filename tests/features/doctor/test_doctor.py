"""`orgos doctor`."""

import subprocess

import pytest

from orgos.adapters.agents import doctor
from orgos.core.schedule.events import RunEnded


def findings(office, code):
    return {
        (check["name"], check["status"]): check["message"]
        for check in office.json("doctor", code=code)["checks"]
    }


def test_a_healthy_company_is_well_and_stays_unchanged(office, tmp_path, monkeypatch):
    (tmp_path / "claude").touch(mode=0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    monkeypatch.setenv("ORGOS_SLACK_WEBHOOK", "http://127.0.0.1/never-asked")
    office.append("company/company.yaml", "runners: {default: {kind: claude}}\n")
    office.run("tick")
    office.append("company/company.yaml", "channels: {founder: {kind: slack}}\n")
    subprocess.run("git init -q && git remote add origin ../remote", shell=True, check=True)
    before = office.tree()
    names = ("files", "scheduler", "runner default", "gate", "channel founder", "git")
    assert list(findings(office, 0)) == [(name, "ok") for name in names]
    assert office.tree() == before


def test_each_fault_is_named(office):
    office.run("tick")
    with office.company.write() as tx:
        tx.record(
            RunEnded(run="r1", job="", role="cto", outcome="ok", data={"runner": "a", "gate": "missing"})
        )
    office.later(hours=1)
    office.append("company/company.yaml", "runners: {a: {kind: claude, command: no-such-cli}}\n")
    office.append("company/company.yaml", "channels: {founder: {kind: slack}}\n")
    office.write(".gitignore", "*.jsonl\n")
    subprocess.run(["git", "init", "-q"], check=True)
    found = findings(office, 1)
    assert "orgos serve" in found["scheduler", "error"] and "no-such-cli" in found["runner a", "error"]
    assert "ORGOS_SLACK_WEBHOOK" in found["channel founder", "error"] and "ignored" in found["git", "error"]
    assert "did not load in r1" in found["gate", "error"]


def test_broken_rules_and_a_moved_hook_are_found(office, tmp_path):
    office.run("gate", "install", "claude", "--as", "founder")
    office.root = office.root.rename(tmp_path / "moved")
    office.write("protocols/gates.yaml", "rules: {a: {action: maybe}}\n")
    found = findings(office, 1)
    assert "gates.yaml" in found["gate", "error"] and "gate install claude" in found["gate", "warning"]


@pytest.mark.parametrize(
    ("installed_in", "moved_to", "status"),
    [("shop-old", "shop", "warning"), ("Ann's shop", "Ann's shop", "ok")],
)
def test_a_hooks_folder_is_compared_whole(office, tmp_path, installed_in, moved_to, status):
    office.root = office.root.rename(tmp_path / installed_in)
    office.run("gate", "install", "claude", "--as", "founder")
    office.root = office.root.rename(tmp_path / moved_to)
    of_hook = [line for line in doctor.check_gate(office.company) if "claude" in line.message]
    assert [line.status for line in of_hook] == [status]


@pytest.mark.parametrize(
    "command", ["[python3, agent.py]", "[env, A=b, python3, -u, agent.py]", "[./agent.py]"]
)
def test_a_runners_script_is_looked_for_in_each_workdir(office, command):
    office.append("company/company.yaml", f"runners: {{default: {{command: {command}}}}}\n")
    office.write("roles/away.md", "---\nworkdir: site\n---\nWork.\n")
    (office.root / "agent.py").touch(mode=0o755)
    assert "site is not a folder" in findings(office, 1)["runner default", "error"]
    (office.root / "site").mkdir()
    message = findings(office, 1)["runner default", "error"]
    assert "agent.py" in message and message.endswith("It stops away.")
    (office.root / "site/agent.py").touch(mode=0o755)
    assert ("runner default", "ok") in findings(office, 0)
