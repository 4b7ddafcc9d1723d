"""Quota errors, the keys that people write, and the settings of a person's own CLI."""

import json
from datetime import UTC

import pytest

from orgos.adapters.agents import install, options, quota
from orgos.adapters.agents.options import RoleKeys
from orgos.cli import session
from orgos.files import times
from orgos.files.errors import OrgosError

NOW = times.from_iso("2026-04-06T09:00:00+00:00")


@pytest.mark.parametrize(
    ("error", "expected"),
    [
        ("You've hit your weekly limit · resets Apr 9, 3pm (Asia/Shanghai)", "2026-04-09T07:01"),
        ("You've hit your session limit · resets 8am", "2026-04-07T08:01"),
        ("You've hit your usage limit. Try again at Apr 8th, 2026 2:05 PM.", "2026-04-08T14:06"),
        ("You've hit your usage limit. Try again in 2 days 3 hours.", "2026-04-08T12:00"),
        ("Rate limit reached. Please try again in 3h. Visit the console to raise it.", "2026-04-06T12:00"),
        (f"Claude AI usage limit reached|{int(NOW) + 7200}", "2026-04-06T11:00"),
        ("Quota exceeded until 2026-04-07T00:00:00Z", "2026-04-07T00:00"),
        ("5-hour limit reached ∙ resets 9pm", "2026-04-06T21:01"),
        ("You're out of extra usage · resets 4pm (Europe/Lisbon)", "2026-04-06T15:01"),
        ("You’re out of extra usage · resets Apr 9 at 4:30pm (Europe/Lisbon)", "2026-04-09T15:31"),
        ("Weekly limit reached · resets 10am (Asia/Seoul) · /upgrade to Max", "2026-04-07T01:01"),
        ("Opus weekly limit reached ∙ resets 9 Apr, 1pm", "2026-04-09T13:01"),
        ("Weekly limit reached ∙ resets Mon 8am", "2026-04-13T08:01"),
        ("Weekly limit reached ∙ resets Thursday at 8am", "2026-04-09T08:01"),
        ("Session limit reached ∙ resets tomorrow at 11am", "2026-04-07T11:01"),
        ("You've hit your limit · resets Apr 20", "2026-04-20T00:01"),
        ("You've hit your limit · resets Apr 6, 8am", "2026-04-06T10:00"),
        ("Limit reached · resets 14:00 (UTC)", "2026-04-06T14:01"),
        ("Spending cap reached resets 11pm", "2026-04-06T23:01"),
        ("Claude usage limit reached. Your limit will reset at 3pm (America/New_York).", "2026-04-06T19:01"),
        ("Your quota will reset after 2h30m.", "2026-04-06T11:30"),
        ("Context limit reached · /compact or /clear to continue", None),
        ("You've hit your context limit", None),
        ("Recursion limit reached", None),
        ("Credit balance is too low", "2026-04-06T10:00"),
        ("usage limit reached, resets 99:99", "2026-04-06T10:00"),
        ("429 Too Many Requests", "2026-04-06T09:10"),
        ("OSError: Disk quota exceeded", None),
        ('File "agent.py", line 429, in main', None),
        ("500 Internal Server Error", None),
    ],
)
def test_when_a_quota_returns(error, expected):
    assert quota.returns_at(error, NOW, UTC) == (expected and times.from_iso(f"{expected}:00+00:00"))


@pytest.mark.parametrize(
    ("error", "expected"),
    [
        ("Not logged in · Please run /login", True),
        ("Failed to authenticate. API Error: 401 OAuth token has expired.", True),
        ("unexpected status 401 Unauthorized: Missing bearer", True),
        ("Your access token could not be refreshed. Please log out and sign in again.", True),
        ("Authentication required", True),
        ("FAILED tests/test_api.py::test_login - 401 Unauthorized", False),
        ("500 Internal Server Error", False),
    ],
)
def test_a_lapsed_login_is_told_from_other_failures(error, expected):
    assert quota.is_logged_out(error) == expected


def limits(office, header):
    office.write("roles/cto.md", f"---\n{header}\n---\nYou build it.\n")
    with office.company.read() as snap:
        return options.limits(snap.role_keys(RoleKeys)["cto"].need(), ["orgos", "github"])


@pytest.mark.parametrize(
    "header",
    [
        "tools: Read, Grep",
        "Tools: [read, GREP]",
        "allowed-tools: Read Grep",
        "tools: Read,\xa0Grep",
        "tools:\n  - Read\n  - Grep",
    ],
)
def test_a_list_of_tools_in_any_spelling(office, header):
    assert limits(office, header).allowed == ("Read", "Grep", "mcp__orgos", "mcp__github")


@pytest.mark.parametrize(
    ("header", "allowed", "refused"),
    [
        ("tools: []", "mcp__orgos__boot", "read"),
        ("tools: Edit, mcp__github__get_issue", "apply_patch", "mcp__github__merge"),
        ("tools: all\ndisallowedTools: Bash", "write", "exec"),
        ("tools: Read, Bash(git add, commit)", "read", "Bash"),
    ],
)
def test_limits_hold_under_each_clis_names(office, header, allowed, refused):
    held = limits(office, header).rounded_down()
    assert (held.permits(allowed), held.permits(refused)) == (True, False)


@pytest.mark.parametrize(
    ("header", "told"),
    [
        ("tools: Bash(git", "Write tools like"),
        ("isolation: worktre", "Did you mean 'worktree'"),
        ("mcp_servers: [{db: {command: x}}]", "takes names only"),
    ],
)
def test_a_key_that_cannot_be_read_is_named_and_stops_the_run(office, header, told):
    office.agent("open('ran', 'w')")
    office.write("roles/cto.md", f"---\n{header}\n---\nYou build it.\n")
    (problem,) = office.json("check", code=1)["problems"]
    assert (problem["path"], problem["line"]) == ("roles/cto.md", 2)
    assert told in problem["message"]
    assert told in office.json("run", "cto", code=1)["reason"]
    assert not (office.root / "ran").exists()


def test_check_warns_of_a_missing_skill_and_of_limits_that_cannot_hold(office):
    office.agent("")
    office.write("roles/cto.md", "---\nskills: no-such-skill\ntools: Read\n---\nYou build it.\n")
    assert [(it["line"], it["severity"]) for it in office.json("check")["problems"]] == [
        (2, "warning"),
        (3, "warning"),
    ]


def test_a_mistyped_tool_is_a_warning(office):
    office.write("roles/cto.md", "---\ndisallowed_tools: Bsh\n---\nYou build it.\n")
    assert "Did you mean 'Bash'?" in office.json("check")["problems"][0]["message"]


def test_install_keeps_a_persons_settings_and_can_be_repeated_and_undone(office):
    theirs = {"model": "opus", "hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "lint"}]}]}}
    path = office.write(install.FILES["claude"], "\ufeff" + json.dumps(theirs))
    for role in ("cmo", "cto"):
        install.set_hooks(path, install.session_hooks("claude", office.root, role))
    lint, gate = (
        group["hooks"][0]["command"] for group in json.loads(path.read_text())["hooks"]["PreToolUse"]
    )
    assert lint == "lint"
    assert "--as cto --ask" in gate
    install.set_hooks(path, {})
    assert json.loads(path.read_text()) == theirs


@pytest.mark.parametrize("content", ['{"model": "opus",}', "[]", '{"hooks": {"Stop": 3}}'])
def test_install_leaves_broken_settings_alone(office, content):
    path = office.write(install.FILES["claude"], content)
    with pytest.raises(OrgosError, match="Mend it first"):
        install.set_hooks(path, install.session_hooks("claude", office.root, ""))
    assert path.read_text() == content


def test_a_long_boot_is_cut_to_the_hooks_limit_and_says_where_the_rest_is(office):
    assert "Step 7" in session.opening(office.company, "cto")
    office.write("roles/cto.md", "🚀🚀🚀🚀 Ship.\n" * 1000)
    opening = session.opening(office.company, "cto")
    assert 9000 < len(opening.encode("utf-16-le")) / 2 <= 10_000
    assert "Step 7" in office.read(opening.splitlines()[0].partition(": ")[2])
