"""Help, errors, completion, `init` and `demo`."""

import os
import pty
import re
import subprocess

import pytest

from orgos.files.errors import OrgosError
from orgos.opening import open_company
from tests import reference


def test_every_help_has_an_example_of_its_own_command(office):
    for context in reference.commands():
        page = office.run(*context.command_path.split()[1:], "--help").out
        assert context.command_path in page.partition("Example")[2], context.command_path


def test_the_first_help_fits_one_screen(office, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    page = office.run("--help").out
    assert len(page.splitlines()) <= 24
    assert max(map(len, page.splitlines())) <= 80
    assert all(words in page for words in ("  init ", "  talk ", "  brief ", "`orgos help`"))


def test_help_lists_every_command_with_its_whole_summary(office):
    page = office.run("help").out
    for context in reference.commands():
        if context.parent.parent is None and context.info_name != "help":
            summary = context.command.help.splitlines()[0]
            assert f"  {context.info_name:10}  {summary}\n" in page


def test_help_explains_one_command(office):
    assert office.run("help", "signal", "send").out == office.run("signal", "send", "--help").out
    assert "Did you mean 'brief'" in office.run("help", "breif", code=2).err
    assert "has no verb 'now'" in office.run("help", "brief", "now", code=2).err


def test_errors_have_their_exit_code_and_json(office):
    assert "Did you mean 'cto'" in office.json("boot", "ctoo", code=1)["error"]["message"]
    assert "Did you mean 'brief'" in office.json("breif", code=2)["error"]["message"]
    assert "orgos init" in office.refused("brief", "--root", office.root / "roles")


def test_a_root_that_leads_nowhere_is_refused_with_a_remedy(office):
    (office.root / "circle").symlink_to("circle")
    for root in ("~no-such-user/company", "circle"):
        assert "orgos init" in office.refused("brief", "--root", root)


@pytest.mark.parametrize(
    "words",
    [
        "init circle",
        "demo circle",
        "propose circle --from roles/cpo.md --as founder",
        "kb seal circle --as founder",
    ],
)
def test_a_typed_path_that_is_a_circle_of_links_is_refused(office, words):
    (office.root / "circle").symlink_to("circle")
    assert "circle" in office.refused(*words.split())


def test_a_current_folder_that_was_deleted_is_named(office, monkeypatch):
    (office.root / "gone").mkdir()
    monkeypatch.chdir(office.root / "gone")
    (office.root / "gone").rmdir()
    with pytest.raises(OrgosError, match="current folder has been deleted"):
        open_company()


def test_check_reports_every_problem_at_once(office):
    office.write("roles/growth/cto.md", "A second CTO.")
    office.write("roles/cpo.md", "---\nreports_to: nobody\n---\nx")
    office.write("signals/a.md", "To: cto\nSLA: 24\n\nx")
    office.write("signals/b.txt", "To: cto\n\nx")
    office.write("protocols/signals.yaml", "types:\n  a: {to: nobody, then: b}\n")
    office.write(
        "protocols/schedules.yaml", "jobs:\n  a: {cron: 0 8 * * *, do: breif}\n  b: {cron: 0 8 * * *}\n"
    )
    found = [(problem["path"], problem["line"]) for problem in office.json("check", code=1)["problems"]]
    assert found == [
        ("protocols/schedules.yaml", 2),
        ("protocols/schedules.yaml", 3),
        ("protocols/signals.yaml", 2),
        ("protocols/signals.yaml", 2),
        ("roles/cpo.md", 2),
        ("roles/growth/cto.md", None),
        ("signals/a.md", 2),
        ("signals/b.txt", None),
    ]


def test_the_shell_completes_commands_roles_and_ids(office):
    key = office.send("cto")
    for words, wanted in (("orgos si", "signal"), ("orgos boot cm", "cmo"), ("orgos signal done he", key)):
        env = {"_ORGOS_COMPLETE": "bash_complete", "COMP_WORDS": words, "COMP_CWORD": str(words.count(" "))}
        assert office.spawn(env=os.environ | env).communicate()[0].strip() == f"plain,{wanted}"
    assert "_ORGOS_COMPLETE" in office.run("completion", "zsh").out


@pytest.mark.parametrize(("typed", "state"), [(b"y\n", "done"), (b"\n", "open")])
def test_a_terminal_asks_before_acting_as_the_founder(office, typed, state):
    key = office.send("founder")
    ours, theirs = pty.openpty()
    child = office.spawn("signal", "done", key, stdin=theirs, stderr=theirs)
    os.write(ours, typed)
    child.communicate()
    assert b"Act as founder?" in os.read(ours, 4096)
    assert office.signals("--all")[key]["state"] == state


@pytest.mark.parametrize("template", ["small", "full"])
def test_init_starts_a_sound_company_in_the_local_zone_and_overwrites_nothing(
    office, tmp_path, monkeypatch, template
):
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    office.root = tmp_path / "My: company"
    office.write("company/context/identity.md", "Mine.")
    office.run("init", office.root, "--template", template)
    before = office.tree()
    office.run("init", office.root, "--template", template)
    assert (office.tree(), office.read("company/context/identity.md")) == (before, "Mine.")
    assert "timezone: Asia/Tokyo" in office.read("company/company.yaml")
    roles = [role["id"] for role in office.json("role", "list")]
    assert len(roles) == 3 if template == "small" else len(roles) > 10
    assert all("My: company" in office.run("boot", role).out for role in roles)
    office.agent("")
    assert office.json("check")["problems"] == []


@pytest.mark.parametrize("day", ["2026-04-07", "2026-04-10", "2026-04-12"])
@pytest.mark.slow
def test_the_demo_plays_its_story_and_ends_on_the_brief(office, tmp_path, day):
    office.at(f"{day}T12:00")
    said = office.run("demo", tmp_path / "demo").out
    assert re.search(r"orgos talk cmo Shorter.*\n.* cmo: Paste a link, and your event is listed.\n", said)
    story, _, brief = said.partition("# Example Company: morning brief")
    assert all(
        words in story for words in ("scripted", "cto → cmo, growth", "pipeline-done", "launch-review")
    )
    assert all(
        words in brief for words in ("🔴", "🟡 **Organisers want", "Expired unhandled", "(pipeline-done)")
    )
    assert "Failed" not in brief
    assert "not empty" in office.refused("demo", tmp_path / "demo")


def piped(office, data, *arguments):
    child = office.spawn(*arguments, stdin=subprocess.PIPE, text=False)
    out, err = child.communicate(data)
    return child.returncode, out.decode(), err.decode()


def test_standard_input_reads_as_a_file_does(office):
    piped(office, "\ufeffOne\r\nTwo\r\n".encode(), "signal", "send", "--to", "cto", "--body", "-")
    (file,) = (office.root / "signals").glob("*.md")
    assert file.read_bytes().endswith(b"---\nOne\nTwo\n")


def test_standard_input_past_its_limit_is_refused_and_never_cut(office):
    office.agent("print(len(boot))")
    code, _, err = piped(office, b"x" * (16 * 2**20 + 1), "run", "cto", "--prompt", "-")
    assert (code, office.json("runs")) == (1, [])
    assert "over the limit of 16 MiB" in err


def test_a_users_question_keeps_its_own_mark_inside_a_message(plant):
    plant.run("pause", "cmo", "--reason", "Still needed?", "--as", "founder")
    assert "Still needed? Your request" in plant.refused("talk", "cmo", "Hello", "--as", "founder")
    plant.run("meeting", "start", "Do we charge?", "--with", "cpo,cto", "--as", "founder")
    assert "Meeting: Do we charge? (do-we-charge" in plant.run("status").out
