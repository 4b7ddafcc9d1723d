"""Claude Code's subagents as people really write them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orgos.adapters.importers import secrets, tools
from orgos.adapters.importers.headers import Page
from tests.adapters.importers.reading import errors, everything, items, limits, team

RUN_ON = """\
---
name: planner
description: Use when: a plan is needed. Examples:

<example>
Context: A new feature
user: "Plan this"
assistant: "I will"
</example>
user: "And this"
color: blue
tools: Read, Grep
---
You plan.
"""


def test_untidy_files_become_roles_that_boot(office, source):
    files = {
        "eng/planner.md": RUN_ON,
        "ops/planner.md": "---\nname: planner\ndescription: Another\n---\nYou roster.\n",
        "ops/Bare Notes.md": "You have no header.\n",
        "ops/windows.md": b"\xef\xbb\xbf---\r\nname: w\r\ndescription: a: b\r\n---\r\nYou use CRLF.\r\n",
        "ops/open.md": "---\nname: open\ndescription: Never closed\n\nYou are open.\n",
        "ops/only.md": "---\nname: only\ndescription: You have no body.\n---\n",
        "ops/founder.md": "You are not the human.\n",
        "ops/审查.md": "You review.\n",
        "README.md": "About these.\n",
        "ops/empty.md": "",
    }
    result = office.json("import", source("shop/agents", files))
    expected = {
        "planner": "You plan.",
        "ops-planner": "You roster.",
        "bare-notes": "You have no header.",
        "windows": "You use CRLF.",
        "open": "You are open.",
        "only": "You have no body.",
        "ops-founder": "You are not the human.",
        "审查": "You review.",
    }
    for role, words in expected.items():
        assert words in office.run("boot", role).out
    assert items(result, "skipped").keys() == {"README.md", "ops/empty.md"}
    assert office.json("check")["problems"] == []
    assert 'user: \\"And this\\"' in office.read("roles/eng/planner.md")
    assert limits(office, "planner").allowed == ("Read", "Grep")


@pytest.mark.parametrize(
    ("lines", "reads"),
    [
        ("tools: Read", True),
        ('tools: ["Read", "Grep"]', True),
        ("tools:\n- Read\n- Grep", True),
        ("tools:\n\t- Read  # and no shell", True),
        ("Tools : Read Grep", True),
        ("allowed-tools: Read", True),
        ("  tools: Read", True),
        ("tools: [Read, Grep", True),
        ("tools: Read,\n  Grep", True),
        ("tools: Read, Bash\ntools: Read", True),
        ("tools:\n  read: true\n  bash: false", True),
        ("tools: Read\npermissionMode: bypassPermissions\nmcpServers: [shell]", True),
        ("disallowedTools: Bash, mcp__shell", True),
        ("tools: Read, Bash\npermissionMode: plan", True),
        (
            "tools: Read, Bash\nhooks:\n  PreToolUse:\n    - matcher: Bash\n      hooks: [{command: ./vet.sh}]",
            True,
        ),
        ("<example>\n---\n</example>\ntools: Read", True),
        ("tools: []", False),
        ("tools:", False),
        ("tools: anything except Bash", False),
        ("disallowedTools: the shell?", False),
    ],
)
def test_tools_are_never_widened(office, source, lines, reads):
    office.run("import", source("agents", {"a.md": f"---\nname: a\ndescription: b\n{lines}\n---\nWork.\n"}))
    held = limits(office, "a")
    assert (held.permits("Read"), held.permits("Bash"), held.permits("mcp__shell__run")) == (
        reads,
        False,
        False,
    )
    assert "bypass" not in everything(office) and "vet.sh" not in everything(office)
    assert errors(office) == []


@pytest.mark.parametrize(
    "content",
    [
        "<!-- from a collection -->\n---\nname: a\ntools: Read\n---\nWork.\n",
        "name: a\ntools: Read\n\nWork.\n",
        "```yaml\n---\nname: a\ntools: Read\n---\n```\nWork.\n",
        "---\nname: a\ntools: Read\n\nWork.\n\n# More\n\n---\nEnd.\n",
    ],
)
def test_a_misplaced_header_still_limits_tools(content):
    page = Page(content)
    assert tools.page_limits(page).allowed == ["Read"] and "Work." in page.body


def test_a_collection_gives_its_agents_their_skills_and_its_licence(office, source):
    agent = "---\nname: {0}\ndescription: Works\nskills: lint\nmodel: inherit\n---\nYou work.\n"
    files = {f"plugins/{name}/agents/helper.md": agent.format(name) for name in ("web", "api")}
    files |= {"plugins/web/commands/go.md": "---\ndescription: Go\n---\nGo.\n", "docs/usage.md": "Use.\n"}
    files |= {"plugins/web/skills/lint/SKILL.md": agent.format("lint"), "LICENSE": "MIT License\n"}
    folder = source("kit", files)
    before = team(office)
    result = office.json("import", folder)
    assert team(office) == before | {"helper": ("api", None), "web-helper": ("web", None)}
    assert {item["source"] for item in result["items"]} == files.keys()
    assert "company/imports/kit/LICENSE" in office.read("roles/api/helper.md")
    assert office.json("check")["problems"] == [] and "inherit" not in office.read("roles/api/helper.md")
    office.run("import", folder / "plugins/web/agents/helper.md")  # the same file, by another path
    assert len(team(office)) == len(before) + 2


def test_a_projects_other_markdown_is_not_a_team(office, source):
    project = source(
        "shop", {".claude/agents/a.md": "Work.\n", "notes.md": "No.\n", ".claude/settings.json": "{}"}
    )
    assert [item["id"] for item in items(office.json("import", project), "imported").values()] == ["a"]


def test_a_model_is_kept_only_for_its_own_cli(office, source):
    office.append("company/company.yaml", "runners:\n  default: {kind: codex}\n")
    office.run("import", source("one", {"a.md": "---\nmodel: opus\n---\nWork.\n"}))
    office.write("company/company.yaml", "runners: {default: {kind: codex}, cc: {kind: claude}}\n")
    office.run("import", source("two", {"b.md": "---\nmodel: opus\n---\nWork.\n"}))
    assert "opus" not in office.read("roles/a.md")
    assert "model: opus\nrunner: cc\n" in office.read("roles/b.md")


def test_a_long_role_leaves_room_for_its_signals(office, source):
    office.run("import", source("agents", {"long.md": "You are thorough. " * 4000}))
    sent = {office.send("long", f"Number {n}") for n in range(3)}
    assert {signal["id"] for signal in office.json("boot", "long")["signals"]} == sent


@pytest.mark.parametrize(
    ("before", "secret"),
    [
        ("Use ", "sk-ant-" + "a1B2" * 8),
        ("", "ghp_" + "Ab1" * 12),
        ("https://api.telegram.org/bot", "123456789:" + "Aa_1" * 9),
        ("**API key:** ", "0a1b" * 8),
        ("Authorization: Bearer ", "z9y8" * 6),
        ("The wifi password is ", "tr0ub4dor"),
        ("https://hooks.slack.com/services/", "T000/B000/" + "q7" * 12),
    ],
)
def test_secrets_are_taken_out_of_text(before, secret):
    assert secrets.scrubbed(f"{before}{secret}\nNext.") == f"{before}{secrets.REMOVED}\nNext."


def test_placeholders_stay():
    text = (
        "API_KEY=your_api_key_here_123\ntoken: ${{ secrets.GITHUB_TOKEN }}\npostgres://user:password@db/app\n"
        "task-decomposition-strategies-2\ntoken = create_access_token_v2(user)\n```\npassword = 'admin123'\n```\n"
    )
    assert secrets.scrubbed(text) == text


PIECES = [
    "---\n",
    "\n",
    "  ",
    "name: ",
    "description: ",
    "tools: ",
    "hooks:",
    "- ",
    "<example>",
    "[",
    '"',
    "|",
    "```",
]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=25).map("".join))
def test_any_text_is_read_and_a_limit_at_the_top_holds(text):
    assert isinstance(Page(text).body, str)
    assert tools.page_limits(Page(f"---\ntools: Read\nname: a\n{text}")).allowed in (["Read"], [])


def test_projects_with_one_name_are_told_apart_and_a_moved_one_is_not(office, source):
    first = source("a/shop/.claude", {"agents/helper.md": "You test.\n"})
    office.run("import", first)
    office.run("import", source("b/shop/.claude", {"agents/helper.md": "You deploy.\n"}))
    assert "You deploy." in office.run("boot", "shop-helper").out
    office.append("roles/helper.md", "A lesson.\n")
    before = office.tree()
    office.run("import", first / "agents")
    office.run("import", first.rename(first.with_name("moved")))
    assert office.tree() == before


def test_a_company_inside_its_source_is_not_imported_into_itself(office, source):
    folder = source("kit", {"a.md": "You work.\n"})
    office.run("import", folder, "--root", folder / "acme")
    assert items(office.json("import", folder, "--root", folder / "acme"), "imported") == {}


@pytest.mark.parametrize("end", ["\n\n---\nEnd.", "\n---\nEnd.", ""])
@pytest.mark.parametrize(
    "prose",
    [
        "\nYou are a reviewer.\nNever push to main.",
        "You are a reviewer.",
        "\nIMPORTANT: never push.\nBe kind.",
        "\n# Reviewer\n\nRules:\n- never push\nnote: be kind",
        "\n- Never push.\n- Be kind.",
        "\n  You are indented.",
        "\nYou review.\nname: an example\nModel: none",
    ],
)
def test_an_unclosed_header_loses_no_line(prose, end):
    page = Page(f"---\nname: un2\ndescription: R\ntools: Read\n{prose}{end}\n")
    assert (page["name"], page["description"], tools.page_limits(page).allowed) == ("un2", "R", ["Read"])
    assert [word for word in page.body.split() if word != "---"] == f"{prose}{end}".replace("---", "").split()


def test_a_ban_that_runs_on_unindented_holds(office, source):
    office.run(
        "import", source("agents", {"a.md": "---\nname: a\ndisallowedTools: Write\nBash\n---\nWork.\n"})
    )
    assert not limits(office, "a").permits("Bash")
