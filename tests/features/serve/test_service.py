"""What a service file carries over from the shell. None is run by systemd or launchd here."""

import plistlib
import re
import shutil
import subprocess

import httpx
import pytest

HOOK = "inbound: {form: {type: lead, to: cmo, secret_env: FORM_WORD}}\n"
KINDS = ("systemd", "launchd", "crontab")


def plist(office, *options):
    return plistlib.loads(office.run("service", "launchd", *options).out.encode())


@pytest.mark.parametrize("kind", KINDS)
def test_homes_proxies_and_the_ssh_agent_are_carried_and_no_password(office, monkeypatch, kind):
    carried = {
        "CLAUDE_CONFIG_DIR": "/srv/claude",
        "CODEX_HOME": "/srv/codex",
        "all_proxy": "socks5://127.0.0.1:1080",
        "NO_PROXY": "localhost",
        "SSH_AUTH_SOCK": "/run/user/1000/keyring/ssh",
    }
    secret = {"HTTPS_PROXY": "http://me:hunter2@127.0.0.1:3128", "CLAUDE_CODE_OAUTH_TOKEN": "hunter2"}
    for name, value in (carried | secret | {"PATH": "/usr/bin"}).items():
        monkeypatch.setenv(name, value)
    said = office.run("service", kind)
    assert all(re.search(rf"{name}(=|</key>\s*<string>){value}", said.out) for name, value in carried.items())
    assert all(name in said.err for name in secret)
    assert "hunter2" not in said.out + said.err


def test_what_would_not_outlast_this_shell_is_mended_or_named(office, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", "codex")
    assert plist(office)["EnvironmentVariables"]["CODEX_HOME"] == str(office.root / "codex")
    monkeypatch.setenv("SSH_AUTH_SOCK", "/tmp/ssh-XXXXa1b2/agent.4242")
    said = office.run("service", "systemd")
    assert ("SSH_AUTH_SOCK" in said.out, "ends when you log out" in said.err) == (False, True)
    monkeypatch.setenv("SSH_AUTH_SOCK", "/private/tmp/com.apple.launchd.a1b2/Listeners")
    assert "SSH_AUTH_SOCK" not in "".join(office.run("service", "launchd")[1:])
    monkeypatch.setenv("PATH", "/usr/bin")
    monkeypatch.setenv("NO_PROXY", "a.invalid," * 100)
    said = office.run("service", "crontab")
    assert ("NO_PROXY" in said.out, "NO_PROXY" in said.err) == (False, True)


def test_no_service_is_throttled_or_stopped_by_one_agents_memory(office):
    assert plist(office)["ProcessType"] == "Interactive"
    assert "\nOOMPolicy=continue\n" in office.run("service", "systemd").out


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd's own checker")
def test_systemd_accepts_the_unit(office):
    office.append("company/company.yaml", HOOK)
    unit = office.write("../orgos-acme.service", office.run("service", "systemd").out)
    checked = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True, check=False)
    assert (checked.returncode, unit.name in checked.stderr) == (0, False), checked.stderr


def test_a_company_with_hooks_gets_the_webhook_port(office, monkeypatch):
    monkeypatch.delenv("GITHUB_WEBHOOK_SECRET", raising=False)
    assert "would take nothing" in office.refused("service", "systemd", "--webhook-port", 9000)
    office.append("company/company.yaml", HOOK)
    assert plist(office)["ProgramArguments"][-2:] == ["--webhook-port", "8766"]
    assert plist(office, "--webhook-port", 9000)["ProgramArguments"][-1] == "9000"
    assert "takes no hooks" in office.run("service", "crontab").err
    office.run("service", "crontab", "--webhook-port", 9000, code=2)


def test_serve_takes_hooks_without_a_dashboard_whose_link_would_be_logged(office, monkeypatch):
    monkeypatch.setenv("FORM_WORD", "a-word-that-is-long-enough")
    office.append("company/company.yaml", HOOK)
    with office.spawn("serve", "--webhook-port", 0) as process:
        try:
            url = next(found[0] for line in process.stderr if (found := re.search(r"http\S+/form", line)))
            proof = {"Authorization": "Bearer a-word-that-is-long-enough"}
            assert (
                httpx.post(url, content="Hello", headers=proof, trust_env=False, timeout=120).status_code
                == 202
            )
        finally:
            process.terminate()
        assert process.stdout.read() == ""
    assert [signal["type"] for signal in office.signals().values()] == ["lead"]
