"""Other machines than this one. None of this has run on macOS or Windows: their folders and links are built here."""

import os
import shutil
import subprocess
import sys
import tomllib
import zoneinfo
from functools import partial
from pathlib import Path

import pytest
import tzlocal.unix
from packaging.requirements import Requirement

from orgos.features.doctor import macos


def warnings(office, name):
    return [check["message"] for check in office.json("doctor", code=None)["checks"] if check["name"] == name]


@pytest.mark.parametrize("folder", ["usr/share/zoneinfo.default", "var/db/timezone/tz/2026a.1.0/zoneinfo"])
def test_the_zone_is_found_wherever_a_mac_keeps_it(office, tmp_path, monkeypatch, folder):
    disk = tmp_path / "disk"
    zone = office.write(f"../disk/{folder}/Asia/Tokyo", b"TZif")
    (disk / "etc").mkdir()
    (disk / "etc/localtime").symlink_to(zone)
    monkeypatch.delenv("TZ")
    monkeypatch.setattr(tzlocal, "get_localzone_name", partial(tzlocal.unix._get_localzone_name, str(disk)))
    office.write("company/company.yaml", "name: Acme\n")
    with office.company.read() as snap:
        assert snap.zone == zoneinfo.ZoneInfo("Asia/Tokyo")
    office.run("init", tmp_path / "new")
    assert "timezone: Asia/Tokyo" in office.read("../new/company/company.yaml")


def test_a_zone_without_a_name_is_not_taken_for_another_in_silence(office):
    unnamed = {"env": os.environ | {"TZ": "XYZ-8:07"}}
    assert "UTC+0807" in office.spawn("init", "../new", **unnamed).communicate()[1]
    assert "UTC+0807" not in office.spawn("check", **unnamed).communicate()[0]
    office.write("company/company.yaml", "name: Acme\n")
    assert "UTC+0807" in office.spawn("check", **unnamed).communicate()[0]


def test_a_mac_is_told_of_guarded_folders_and_the_keychain(office, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    for name in macos._CLAUDE_LOGINS:
        monkeypatch.delenv(name, raising=False)
    office.write("../home/Library/Mobile Documents/Notes/a.md", "A note.")
    (tmp_path / "notes").symlink_to(tmp_path / "home/Library/Mobile Documents/Notes")
    office.write("roles/site.md", "---\nworkdir: ~/Documents-old\n---\nWork.\n")
    runner = "{kind: claude, command: no-such-cli}"
    office.append(
        "company/company.yaml", f"vaults: {{notes: '{tmp_path}/notes'}}\nrunners: {{default: {runner}}}\n"
    )
    office.root = Path(shutil.copytree(office.root, tmp_path / "home/documents/acme"))
    monkeypatch.setattr(macos, "is_mac", lambda: False)
    assert warnings(office, "macos") == []
    monkeypatch.setattr(macos, "is_mac", lambda: True)
    company, vault, keychain = warnings(office, "macos")
    assert "~/Documents, which holds the company. " in company
    assert "Full Disk Access" in company
    assert "the vault notes" in vault
    assert "claude setup-token" in keychain
    assert keychain in office.run("service", "crontab").err
    monkeypatch.setenv("CLAUDE_CODE_OAUTH_TOKEN", "dummy")
    assert warnings(office, "macos") == [company, vault]


@pytest.mark.parametrize("entry", ["from orgos.__main__ import main; main()", "from orgos import Client"])
def test_windows_is_told_of_wsl(entry):
    code = f"import sys; sys.platform = 'win32'; sys.modules['fcntl'] = None; {entry}"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert (result.returncode, "inside WSL" in result.stderr, "fcntl" in result.stderr) == (1, True, False)
    assert ("Traceback" in result.stderr) == ("Client" in entry)


@pytest.mark.parametrize(
    ("version", "is_old"), [("2.9.5", True), ("2.30.1 (Apple Git-130)", True), ("2.31.0", False)]
)
def test_an_old_git_is_named(office, monkeypatch, version, is_old):
    script = f'#!/bin/sh\n[ "$3" = version ] && exec echo "git version {version}"\necho unknown option >&2; exit 129\n'
    office.write("../bin/git", script).chmod(0o755)
    monkeypatch.setenv("PATH", str(office.root.parent / "bin"), prepend=":")
    assert any(said.startswith("orgos needs git 2.31") for said in warnings(office, "git")) == is_old
    assert ("needs git 2.31" in "".join(office.run("sync", code=1)[1:])) == is_old


@pytest.mark.parametrize(
    ("machine", "python", "gets_it"),
    [("x86_64", "3.14", False), ("x86_64", "3.13", True), ("arm64", "3.14", True)],
)
def test_all_leaves_out_what_an_intel_mac_cannot_install(machine, python, gets_it):
    project = tomllib.loads((Path(__file__).parents[3] / "pyproject.toml").read_text())["project"]
    mac = {"sys_platform": "darwin", "platform_machine": machine, "python_version": python}
    wanted = map(Requirement, project["optional-dependencies"]["all"])
    installed = [one for one in wanted if not one.marker or one.marker.evaluate(mac)]
    assert any(one.name == "fastembed" or "semantic" in one.extras for one in installed) == gets_it
