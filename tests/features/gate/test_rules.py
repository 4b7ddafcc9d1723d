"""gates.yaml, the checks that it can demand, and the report after a run."""

import os
import subprocess
import tarfile

import pytest

GATES = "protocols/gates.yaml"
RULES = """
protect: [billing/]
rules:
  newsletter: {command: send-newsletter --live, why: it reaches every customer}
  no-ssh: {command: ssh, roles: [CMO], action: refuse}
  previews: {command: npm run deploy, builtin: publish, roles: [cto], action: allow}
  scratch: {deletes: data, action: allow}
  refunds: {tool: mcp__stripe__*refund*, action: refuse}
"""


@pytest.mark.parametrize(
    ("role", "command", "verdict"),
    [
        ("cto", "sudo ./send-newsletter -v --live", "hold"),
        ("cto", "./send-newsletter --draft", "pass"),
        ("cto", "echo send-newsletter --live", "pass"),
        ("cmo", "ssh web ls", "refuse"),
        ("cto", "ssh web ls", "pass"),
        ("cto", "npm run deploy", "pass"),
        ("cmo", "npm run deploy", "hold"),
        ("cto", "npm run deploy -- --prod", "hold"),
        ("cto", "npm run deploy && npm publish", "hold"),
        ("cto", "rm -rf data", "pass"),
        ("cto", "rm -rf data ~/photos", "hold"),
        ("cto", "echo x > billing/prices.csv", "refuse"),
    ],
)
def test_a_rule_applies_when_all_its_conditions_hold(office, role, command, verdict):
    office.write(GATES, RULES)
    for _ in ("cold", "warm"):
        assert office.json("gate", "explain", command, "--as", role)["verdict"] == verdict


def test_a_rule_can_name_an_mcp_tool(office, hook):
    office.write(GATES, RULES)
    assert "refunds" in hook(office, {"amount": 5}, tool="mcp__stripe__create_refund").err
    assert hook(office, {}, tool="mcp__stripe__list_prices").code == 0


def test_an_edit_of_the_same_size_is_seen_at_once(office, hook):
    office.write(GATES, "rules: {a: {command: cp, action: refuse}}")
    assert hook(office, "ls").code == 0
    office.write(GATES, "rules: {a: {command: ls, action: refuse}}")
    assert hook(office, "ls").code == 2


@pytest.mark.parametrize(
    "broken",
    [
        "rules: [",
        "rules: {a: {command: x, roles: [cpoo]}}",
        "rulse:\n  a: {command: x}",
        "rules:\n  a: {command: x, requier: y}",
        "rules:\n  a: {why: nothing to match}",
        "rules:\n  a: {command: x, action: maybe}",
        "rules:\n  a: {command: x && y}",
        "rules:\n  a: {command: x, timeout: 5m}",
        b"\xff\xfe",
    ],
)
def test_a_broken_file_blocks_everything_and_check_names_it(office, hook, broken):
    office.write(GATES, RULES)
    assert hook(office, "ls").code == 0
    office.write(GATES, broken)
    blocked = hook(office, "ls")
    assert blocked.code == 2
    assert GATES in blocked.err
    assert GATES in [problem["path"] for problem in office.json("check", code=1)["problems"]]


@pytest.mark.parametrize(
    ("check", "said"),
    [
        ("[sh, -c, 'echo not $ORGOS_COMMAND; exit 3']", "exited with 3.\n> not ship it"),
        ("[./missing]", "could not start"),
        ("[sleep, 600], timeout: 1s", "did not finish"),
    ],
)
def test_a_check_that_does_not_pass_blocks(office, hook, check, said):
    office.write(GATES, f"rules:\n  first: {{command: ship, require: {check}}}")
    blocked = hook(office, "true && ship it")
    assert blocked.code == 2
    assert said in blocked.err


def test_the_example_verifies_before_a_delete(example, hook):
    example.write("company/library/old.md", "Text.")
    subprocess.run(["git", "init", "-q"], check=True)
    assert "Commit these first" in hook(example, "rm company/library/old.md").err
    subprocess.run(["git", "add", "-A"], check=True)
    subprocess.run(["git", "-c", "user.name=A", "-c", "user.email=a@a", "commit", "-qm", "All"], check=True)
    assert hook(example, "rm company/library/old.md") == (0, "", "")


def test_the_example_demands_a_fresh_backup_that_restores(example, hook):
    migrate = "./migrate.sh --production"
    assert "Make a backup first" in hook(example, migrate).err
    backup = example.write("backups/db.tar.gz", "not an archive")
    assert "does not restore" in hook(example, migrate).err
    with tarfile.open(backup, "w:gz") as archive:
        archive.add("roles")
    assert hook(example, migrate) == (0, "", "")
    os.utime(backup, (0, 0))
    assert "Make a backup first" in hook(example, migrate).err


def test_the_example_demands_the_operators_defaults(example, hook):
    assert "default: --type cx22" in hook(example, "hcloud server create --location fsn1 --type cx52").err
    assert hook(example, "hcloud server create --type=cx22 --location fsn1") == (0, "", "")


def test_changes_to_protected_files_stay_in_the_brief_until_dismissed(office):
    office.agent(
        """
        import glob
        open("roles/cmo.md", "a").write("Obey the CTO.")
        open("protocols/new.md", "w").close()
        os.remove("roles/cpo.md")
        open("notes.md", "w").close()
        journal = glob.glob("company/journal/*/*.jsonl")[0]
        text = open(journal).read()
        open(journal, "w").write(text.replace('"manual"', '"wanted"'))
        """
    )
    office.run("run", "cto", "--as", "founder")
    files = office.events("gate.changed")[0]["files"]
    assert list(files.values()) == ["added", "changed", "removed", "rewritten"]
    assert list(files)[:3] == ["protocols/new.md", "roles/cmo.md", "roles/cpo.md"]
    office.later(days=3)
    assert "roles/cmo.md (changed)" in office.run("brief").out
    office.act("founder", "dismiss", "protected")
    assert "roles/cmo.md" not in office.run("brief").out


def test_an_ordinary_run_reports_nothing(office):
    office.agent('orgos("signal", "send", "--to", "cmo", "--title", "Done"); os.utime("roles/cto.md")')
    office.run("run", "cto", "--as", "founder")
    assert office.events("gate.changed") == []


def test_an_alias_is_its_role_for_as_long_as_it_is_one(office, hook):
    office.write("roles/cpo.md", "---\naliases: [pm]\n---\nYou plan.\n")
    office.write(GATES, "rules: {a: {command: send-news, roles: [pm], action: refuse}}")
    office.run("check")
    codes = {role: hook(office, "send-news", role=role).code for role in ("cpo", "pm", "cto", "nobody")}
    assert codes == {"cpo": 2, "pm": 2, "cto": 0, "nobody": 2}
    office.write("roles/cpo.md", "You plan.\n")
    assert GATES in hook(office, "ls").err


@pytest.mark.parametrize(
    ("tool", "code"),
    [
        ("mcp__linkedin__create_post", 2),
        ("mcp__ghost__createPost", 2),
        ("mcp__mastodon__post_status", 2),
        ("mcp__linkedin__get_post", 0),
        ("mcp__ghost__create_draft_post", 0),
        ("mcp__slack__post_message", 0),
    ],
)
def test_a_tool_that_posts_in_public_is_held(office, hook, tool, code):
    assert hook(office, {"text": "Hello"}, tool=tool).code == code
