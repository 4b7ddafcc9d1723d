"""A missing extra gives the command that installs it, from where orgos itself came."""

import json
import sys

import pytest

from orgos.cli import extras

GIT = {"url": "https://example.com/orgos.git", "vcs_info": {"vcs": "git", "commit_id": "abc123"}}


@pytest.mark.parametrize(
    ("installer", "origin", "ending"),
    [
        ("pip", {"url": "file:///src/my%20orgos", "dir_info": {}}, "-m pip install '/src/my orgos[mcp]'"),
        ("pip", {"url": "file:///src/orgos", "dir_info": {"editable": True}}, "install -e '/src/orgos[mcp]'"),
        ("uv", GIT, f"--python {sys.executable} 'orgos[mcp] @ git+https://example.com/orgos.git@abc123'"),
    ],
)
def test_the_install_command(office, tmp_path, monkeypatch, installer, origin, ending):
    record = tmp_path / "site/orgos-0.1.0.dist-info"
    record.mkdir(parents=True)
    (record / "METADATA").write_text("Name: orgos\nVersion: 0.1.0\n")
    (record / "INSTALLER").write_text(f"{installer}\n")
    (record / "direct_url.json").write_text(json.dumps(origin))
    monkeypatch.syspath_prepend(record.parent)
    monkeypatch.setitem(extras.MODULES, "mcp", ("a_module_that_is_not_installed",))
    assert office.refused("mcp", "--as", "cto").rstrip().endswith(ending)
