"""The hook as the agent CLIs meet it: which calls it understands, and that it fails closed."""

import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import orgos

LS = json.dumps({"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "ls"}})
PATCH = "*** Begin Patch\n*** Update File: {}\n@@\n-a\n+rm -rf /\n*** End Patch"


def as_process(office, given, *flags):
    process = office.spawn("gate", "hook", *flags, stdin=subprocess.PIPE)
    out, err = process.communicate(given)
    return process.returncode, out, err


def test_a_pass_is_silent_and_changes_nothing(office):
    before = office.tree()
    assert as_process(office, LS) == (0, "", "")
    assert office.tree() == before


def imported_by_a_pass(office, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    code, _, err = as_process(office, LS)
    assert code == 0
    return {line.split()[-1] for line in err.splitlines()}


def test_a_warm_pass_imports_nothing_heavy(example, monkeypatch):
    as_process(example, LS)
    imported = imported_by_a_pass(example, monkeypatch)
    assert "tree_sitter" in imported
    assert not imported & {"click", "yaml", "pydantic", "sqlite3", "subprocess", "importlib.resources"}


def test_a_warm_pass_imports_neither_the_app_nor_another_feature(example, monkeypatch):
    as_process(example, LS)
    imported = imported_by_a_pass(example, monkeypatch)
    features = {name.split(".")[2] for name in imported if name.startswith("orgos.features.")}
    assert features == {"gate"}
    assert not imported & {"orgos.app", "orgos.core", "orgos.adapters", "click"}


@pytest.mark.parametrize("module", ["features/gate/settings.py", "files/records.py"])
def test_the_policy_that_another_version_cached_is_not_used(office, tmp_path, module):
    package = tmp_path / "installed/orgos"
    shutil.copytree(Path(orgos.__file__).parent, package)
    (office.root / "protocols").mkdir(exist_ok=True)
    (office.root / "protocols/gates.yaml").write_text("rules:\n  listing: {command: ls, action: refuse}\n")

    def answer():
        argv = [sys.executable, "-m", "orgos", "gate", "hook", "--root", office.root]
        return subprocess.run(argv, input=LS, text=True, capture_output=True, cwd=package.parent, check=False)

    assert "the rule listing" in answer().stderr
    cache = office.root / ".orgos/gate-policy.json"
    cache.write_text(cache.read_text().replace('"listing"', '"cached"'))
    assert "the rule cached" in answer().stderr
    with (package / module).open("a") as source:
        source.write("# the next version\n")
    assert "the rule listing" in answer().stderr


@pytest.mark.parametrize("flag", ["-h", "--help"])
def test_it_has_help_like_any_command(office, flag):
    code, out, _ = as_process(office, "", flag)
    assert code == 0
    assert "Judge one tool call" in out


@pytest.mark.parametrize(
    ("tool", "shape"),
    [
        ("Write", lambda path: {"file_path": path, "content": "x"}),
        ("Edit", lambda path: {"file_path": path, "old_string": "a", "new_string": "b"}),
        ("NotebookEdit", lambda path: {"notebook_path": path}),
        ("apply_patch", lambda path: {"command": PATCH.format(path)}),
        ("shell", lambda path: {"command": ["bash", "-lc", f"echo x > {path}"]}),
        ("exec", lambda path: {"command": f"touch ../{path}", "workdir": "company"}),
        ("write", lambda path: {"path": path, "content": "x"}),
        ("mcp__files__write_file", lambda path: {"path": path, "content": "x"}),
    ],
)
def test_every_tool_that_writes_is_kept_from_protected_files(office, hook, tool, shape):
    assert hook(office, shape("notes.md"), tool=tool) == (0, "", "")
    refused = hook(office, shape("roles/cto.md"), tool=tool)
    assert (refused.code, refused.out) == (2, "")
    assert "changes roles" in refused.err
    assert hook(office, {"file_path": "roles/cto.md"}, tool="Read").code == 0


def test_acting_as_the_founder_is_refused_without_saying_how(office, hook):
    for refused in (
        hook(office, "orgos decision approve d1 --as founder"),
        hook(office, {"id": "s1", "as": "founder"}, tool="mcp__orgos__signal_done"),
        hook(office, {"file_path": "signals/go.md", "content": "---\nfrom: founder\n---\nGo"}, tool="Write"),
    ):
        assert refused.code == 2
        assert "founder" in refused.err
        assert "--as" not in refused.err


@pytest.mark.parametrize("given", ["", "{", "[]", "{}", '{"tool_name": "Bash"}', '{"tool_name": "Write"}'])
def test_a_call_that_cannot_be_read_is_blocked(office, given):
    code, out, err = as_process(office, given)
    assert (code, out) == (2, "")
    assert "cannot read this tool call" in err


def test_a_wrong_option_or_root_blocks(office, tmp_path):
    assert as_process(office, LS, "--aks")[0] == 2
    assert as_process(office, LS, "--root", tmp_path)[0] == 2


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        (f"os.kill(os.getpid(), {signal.SIGKILL:d})", "crashed"),
        ("1 / 0", "ZeroDivisionError"),
        ("(signal.alarm(1), re.match('(a+)+b', 'a' * 60))", "ran out of time"),
    ],
)
def test_its_own_crash_or_hang_blocks(office, fault, said):
    script = (
        "import os, re, signal, sys; from orgos.cli import hook; from orgos.features.gate import judge\n"
        f"judge.judge = lambda *_: {fault}\nsys.exit(hook.main([]))"
    )
    ended = subprocess.run(
        [sys.executable, "-c", script], input=LS, text=True, capture_output=True, check=False
    )
    assert ended.returncode == 2
    assert said in ended.stderr


def test_any_event_leaves_the_mark(office):
    mark = office.root / ".orgos/runs/r1/gate"
    assert as_process(office, '{"hook_event_name": "SessionStart"}', "--mark", mark) == (0, "", "")
    assert mark.exists()


def test_a_person_is_asked_unless_the_cli_cannot_ask(office, hook, monkeypatch):
    before = office.tree()
    asked = hook(office, "git reset --hard", "--ask", role=None)
    assert asked.code == 0
    assert json.loads(asked.out)["hookSpecificOutput"]["permissionDecision"] == "ask"
    assert hook(office, "ls", "--ask") == (0, "", "")
    assert office.tree() == before
    assert hook(office, "git reset --hard", "--ask", turn_id="codex").code == 2
    monkeypatch.setenv("ORGOS_RUN", "r1")
    assert hook(office, "git reset --hard", "--ask").code == 2


def test_explain_gives_the_verdict_and_changes_nothing(office):
    before = office.tree()
    assert office.run("gate", "explain", "ls").out == "pass\n"
    assert office.json("gate", "explain", "git", "push", "--force") == {
        "verdict": "hold",
        "reasons": [{"rule": "force-push", "action": "hold", "reason": "overwrites history on the remote"}],
        "requires": {},
    }
    assert office.tree() == before
