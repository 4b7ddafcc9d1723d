"""`orgos role rename` and `orgos role retire`."""

import itertools
import shutil

import pytest

from orgos.core.schedule.dispatch import Result
from tests import crash
from tests.fleet import Fleet

FOUNDER = ("--as", "founder")
GOAL = "---\ntitle: Ship\nowner: cto  # for now\nstart: 0\ntarget: 9\nfrom: 2026-04-01\nby: 2026-12-01\n---\n"
NAMING = {
    "protocols/schedules.yaml": """\
        jobs:
          cto:  # the cto's own
            cron: '0 10 * * *'
            role: cto
            prompt: You are the cto.
          sync: {cron: '0 11 * * 1', do: meeting, topic: Plan, with: [cto, cmo, analyst], chair: cto, to: cto}
        """,
    "protocols/signals.yaml": "types:\n  bug: {to: cto, escalate_to: ['@CTO']}\n",
    "protocols/gates.yaml": "rules:\n  deploy: {command: deploy, roles: [cto]}\n",
    "protocols/workflow.yaml": """\
        states:
          todo: {to: [in_progress, done], tell: cto, ready: yes}
          in_progress: {to: [done]}
          done: {}
        """,
    "company/company.yaml": """\
        timezone: UTC
        triage: cto
        channels: {eng: {kind: slack, for: cto}}
        inbound: {alarms: {type: alarm, secret_env: ALARMS, to: cto}}
        """,
    "company/goals/ship.md": GOAL,
    "company/tasks/feed.md": "**Assignee:** @cto\n\nAsk the cto.\n",
    "company/tasks/old.md": "---\nstatus: done\nassignee: cto\n---\nOld\n",
    "roles/dev.md": "---\nreports_to: cto\nreads: [company/memory/cto/MEMORY.md]\n---\nObey the cto.\n",
    "company/memory/cto/MEMORY.md": "- The zebra cache is slow.\n",
}


@pytest.fixture
def named(office):
    """Every kind of key names the cto."""
    for path, content in NAMING.items():
        office.write(path, content)
    return office


def files(office):
    return {
        path: data
        for path, data in office.tree().items()
        if not path.startswith(("company/journal", "signals"))
    }


def errors(office):
    return [
        problem for problem in office.json("check", code=None)["problems"] if problem["severity"] == "error"
    ]


def test_a_rename_sets_every_key_and_no_other_byte(named):
    before = files(named)
    done = named.json("role", "rename", "cto", "ada", *FOUNDER)
    after = files(named)
    assert after.pop("roles/ada.md") == b"---\naliases: [cto]\n---\n" + before.pop("roles/cto.md")
    assert after.pop("company/memory/ada/MEMORY.md") == before.pop("company/memory/cto/MEMORY.md")
    undone = {
        path: data.replace(b"'@ada'", b"'@CTO'").replace(b"ada", b"cto") for path, data in after.items()
    }
    assert undone == before
    assert sorted(key["key"] for key in done["keys"]) == [
        *(
            "Assignee",
            "channels.eng.for",
            "inbound.alarms.to",
            "jobs.cto.role",
            "jobs.sync.chair",
            "jobs.sync.to",
        ),
        *(
            "jobs.sync.with",
            "owner",
            "reads",
            "reports_to",
            "rules.deploy.roles",
            "states.todo.tell",
            "triage",
        ),
        *("types.bug.escalate_to", "types.bug.to"),
    ]
    assert sum(data.count(b"ada") for data in after.values()) == len(done["keys"])
    assert errors(named) == []


@pytest.mark.parametrize("command", ["rename cto ada", "retire cto --to cpo"])
def test_a_dry_run_says_the_same_and_only_the_founder_may_go_on(named, command):
    named.send("cto")
    named.run("boot", "cpo")
    before = named.tree()
    foreseen = named.json("role", *command.split(), "--dry-run")
    assert "only the founder" in named.refused("role", *command.split(), "--as", "cpo")
    assert "--as founder" not in named.refused("role", *command.split())
    assert named.tree() == before
    assert named.json("role", *command.split(), *FOUNDER) == foreseen | {"dry_run": False}
    assert "Nothing is left" in named.run("role", *command.split(), *FOUNDER).out


@pytest.mark.parametrize(
    ("written", "wanted"),
    [
        ("\ufeffYou build.\r\n", "\ufeff---\r\naliases: [cto]\r\n---\r\nYou build.\r\n"),
        ("---\r\ntitle: Boss\r\n---\r\nx", "---\r\ntitle: Boss\r\naliases: [cto]\r\n---\r\nx"),
        ("# CTO\n\n---\n  title: Boss\n---\nx", "# CTO\n\n---\n  title: Boss\n  aliases: [cto]\n---\nx"),
        ("---\n---\nx", "---\naliases: [cto]\n---\nx"),
        ("---\naliases: []\n---\nx", "---\naliases: [cto]\n---\nx"),
        ("---\naliases:\ntitle: Boss\n---\nx", "---\naliases: [cto]\ntitle: Boss\n---\nx"),
        ("---\naliases: [tech] # hi\n---\nx", "---\naliases: [cto, tech] # hi\n---\nx"),
        ("---\nAlias: 'tech'\n---\nx", "---\nAlias: 'cto, tech'\n---\nx"),
        ("---\naliases:\n  - tech\n---\nx", "---\naliases:\n  - cto\n  - tech\n---\nx"),
    ],
)
def test_the_alias_is_added_to_a_header_of_any_style(office, written, wanted):
    office.write("roles/cto.md", written.encode())
    office.run("role", "rename", "cto", "ada", *FOUNDER)
    assert office.read("roles/ada.md") == wanted


@pytest.mark.parametrize(
    ("written", "wanted"),
    [
        ("[cto, cpo]", "[cpo]"),
        ('[cpo, "cto"]', "[cpo]"),
        ("cto, cmo  # not the cto", "cpo, cmo  # not the cto"),
        ("\r\n      - cpo\r\n      - cto", "\r\n      - cpo"),
        ("&who cto\r\n    escalate_to: *who", "&who cpo\r\n    escalate_to: *who"),
        ("cmo and cto", "cmo and cpo"),
        ("Tech Boss", "cpo"),
    ],
)
def test_an_heir_takes_the_place_in_a_list_of_any_style(office, written, wanted):
    office.write("roles/cto.md", "---\nname: Tech Boss\n---\nYou build.\n")
    form = "\ufefftypes:\r\n  cto:\r\n    to: {}\r\n"
    office.write("protocols/signals.yaml", form.format(written).encode())
    office.run("role", "retire", "cto", "--to", "cpo", *FOUNDER)
    assert office.read("protocols/signals.yaml") == form.format(wanted)


def rename_by_hand(office):
    (office.root / "roles/cto.md").unlink()
    office.write("roles/ada.md", "---\naliases: [cto]\nbudget: {day: {runs: 2}}\n---\nYou build it.\n")


def rename_by_command(office):
    office.run("role", "rename", "cto", "ada", *FOUNDER)
    office.write("roles/ada.md", "---\naliases: [cto]\nbudget: {day: {runs: 2}}\n---\nYou build it.\n")


@pytest.mark.parametrize("rename", [rename_by_hand, rename_by_command])
def test_the_past_follows_a_rename(plant, rename):
    plant.work = lambda run: Result("ok", cost_usd=2, output="Half of the feed is built.")
    plant.run("run", "cto")
    plant.run("remember", "The zebra cache is slow.", "--as", "cto")
    task = plant.json("task", "add", "Feed", "--as", "cto")["id"]
    plant.run("task", "claim", task, "--as", "cto")
    plant.send("cto", "Before")
    plant.run("pause", "cto", *FOUNDER)
    plant.run("brief")  # so that all is folded under the old id
    moves = len(plant.events("task.edited"))
    rename(plant)
    assert [run["role"] for run in plant.json("runs", "--role", "ada")] == ["ada"]
    assert "ada" in plant.run("costs").out
    assert "cto" not in plant.run("costs").out
    assert "run.ended" in plant.run("history", "--role", "ada").out
    assert plant.json("role", "show", "ada")["cost_usd"] == 2
    plant.run("task", "release", task, "--as", "ada")  # with its old boot, and its old lease
    assert len(plant.events("task.edited")) == moves
    boot = plant.run("boot", "ada").out
    assert all(words in boot for words in ("zebra", "Half of the feed", "Before"))
    assert plant.brakes() == ["pause:role:ada"]
    plant.run("resume", "ada", *FOUNDER)
    assert plant.brakes() == []
    plant.run("run", "ada")
    assert "budget" in plant.refused("run", "ada")


def test_a_rename_by_hand_changes_no_file_until_the_command_tidies_it(named):
    rename_by_hand(named)
    before = files(named)
    named.run("boot", "ada")
    assert files(named) == before
    named.write("company/memory/ada/MEMORY.md", "- New.\n")
    named.write("company/memory/cto/2026-04-01.md", "- Old.\n")
    named.run("role", "rename", "cto", "ada", *FOUNDER)
    assert "owner: ada" in named.read("company/goals/ship.md")
    assert named.read("company/memory/ada/2026-04-01.md") == "- Old.\n"
    assert all(words in named.run("boot", "ada").out for words in ("New.", "zebra"))


def test_a_meeting_and_a_deputy_follow_a_rename(plant):
    plant.work = lambda run: Result("ok", output=f"A word from {run.role}.")
    plant.run("away", "5d", "--deputy", "cto", *FOUNDER)
    meeting = plant.json("meeting", "start", "Plan", "--with", "cto,cpo", "--rounds", "1", *FOUNDER)["id"]
    plant.ticks()
    plant.run("role", "rename", "cto", "ada", *FOUNDER)
    assert {turn["role"] for turn in plant.json("meeting", "show", meeting)["turns"]} == {"ada", "cpo"}
    assert plant.json("away")["deputy"] == "ada"
    assert "cmo is your deputy" in plant.run("role", "retire", "ada", "--to", "cmo", *FOUNDER).out
    assert plant.json("away")["deputy"] == "cmo"


def test_retiring_hands_on_all_the_work(named):
    signal = named.send("cto", "Before")
    asked = named.act("cto", "decision", "ask", "Drop the database?", "--why", "Old.", "--door", "one-way")[
        "id"
    ]
    named.run("task", "claim", "feed", "--as", "cto")
    named.run("pause", "role:cto", *FOUNDER)
    definition = named.read("roles/cto.md")
    heir = named.read("roles/cpo.md")
    named.run("role", "retire", "cto", "--to", "cpo", *FOUNDER)
    assert errors(named) == []
    assert named.read("roles/cpo.md") == heir
    assert named.read("company/memory/cto/retired-role.md") == definition
    assert "retired-role.md" in named.run("kb", "search", "build").out
    assert "cto/MEMORY.md" in named.run("kb", "search", "zebra").out
    assert {role["id"]: role["reports_to"] for role in named.json("role", "list")}["dev"] == "cpo"
    assert named.json("goal", "show", "ship")["owner"] == "cpo"
    assert named.signals()[signal]["to"] == ["cpo"]
    assert "unnamed" not in named.json("attention")["interruptions"]
    assert "cpo took over" in named.refused("role", "show", "cto")
    assert named.act("cpo", "task", "claim", "feed")["assignee"] == "cpo"
    assert "assignee: cto" in named.read("company/tasks/old.md")
    assert "pause" not in named.run("brief").out
    named.run("decision", "reject", asked, "--note", "Keep it.", *FOUNDER)
    assert [one["to"] for one in named.signals().values() if one["type"] == "verdict"] == [["cpo"]]
    assert "decision.asked" in named.run("history", "--role", "cto").out


def test_a_command_that_names_a_retired_role_says_who_has_its_work(office):
    office.run("role", "retire", "cto", "--to", "cpo", *FOUNDER)
    assert "cto was retired, and cpo has its work" in office.refused("run", "cto")


def test_later_signals_find_the_heir_of_the_heir(office):
    office.run("role", "retire", "cto", "--to", "cpo", *FOUNDER)
    office.run("role", "rename", "cpo", "pat", *FOUNDER)
    office.run("role", "retire", "pat", "--to", "cmo", *FOUNDER)
    signal = office.send("cto")
    assert office.signals()[signal]["to"] == ["cmo"]
    assert "retired" in office.refused("role", "rename", "cmo", "cto", *FOUNDER)


def test_an_heir_from_below_steps_up_and_the_last_of_a_department_hands_that_on(office):
    office.write("roles/cmo.md", "---\nreports_to: cpo\n---\nYou announce it.\n")
    office.write("protocols/schedules.yaml", "jobs:\n  daily: {cron: '0 10 * * *', department: growth}\n")
    office.run("role", "retire", "cmo", "--to", "analyst", *FOUNDER)
    bosses = {role["id"]: role["reports_to"] for role in office.json("role", "list")}
    assert (bosses["analyst"], bosses["growth-lead"]) == ("cpo", "analyst")
    signal = office.send("growth")
    office.run("role", "retire", "growth-lead", "--to", "cto", *FOUNDER)
    assert office.signals()[signal]["to"] == ["growth"]
    office.run("role", "retire", "analyst", "--to", "cto", *FOUNDER)
    assert office.signals()[signal]["to"] == ["cto"]
    assert office.read("protocols/schedules.yaml") == "jobs:\n  daily: {cron: '0 10 * * *', role: cto}\n"


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("rename cto cpo", "names cpo already"),
        ("rename cto growth", "is a department"),
        ("rename cto ../x", "cannot be an id"),
        ("rename cto README", "cannot be an id"),
        ("rename cto All", "reserved"),
        ("rename cto CTO", "its id already"),
        ("rename nobody x", "nobody"),
        ("retire cto --to cto", "another role"),
        ("retire cto --to founder", "another role"),
        ("rename cto ada", "protocols/signals.yaml:"),
        ("retire cto --to cpo", "protocols/signals.yaml:"),
    ],
)
def test_a_refusal_changes_nothing(office, command, cause):
    office.write("protocols/signals.yaml", "types:\n  bug:\n    to: cto\n   sla: 4h\n")
    before = files(office)
    assert cause in office.refused("role", *command.split(), *FOUNDER)
    assert files(office) == before
    assert office.events("team.renamed") == office.events("team.retired") == []


def test_a_running_role_is_left_alone(plant):
    refusals = []
    plant.work = lambda run: refusals.append(
        plant.spawn("role", "rename", "cto", "ada", *FOUNDER).communicate()[1]
    )
    plant.run("run", "cto")
    assert "cto is running" in refusals[0]


@pytest.mark.slow
def test_a_change_that_cannot_be_finished_is_in_the_brief_until_it_is(named):
    named.run("boot", "cpo")
    for point in itertools.count(1):
        assert not crash.survives(named.root, point, "role", "retire", "cto", "--to", "cpo", *FOUNDER)
        if named.events("team.retired"):
            break
    named.write("protocols/signals.yaml", "types:\n  bug:\n    to: cto\n   sla: 4h\n")
    named.run("boot", "cpo")
    assert "retirement of cto is half done" in named.run("brief").out
    named.write("protocols/signals.yaml", "types:\n  bug:\n    to: cto\n")
    named.run("boot", "cpo")
    assert "half done" not in named.run("brief").out
    assert not (named.root / "roles/cto.md").exists()


@pytest.mark.slow
@pytest.mark.parametrize("command", ["rename cto ada", "retire cto --to dev"])
def test_the_next_command_finishes_after_a_kill_at_any_point(named, tmp_path, command):
    signal = named.send("cto")
    named.act("cto", "task", "claim", "feed")
    start = shutil.copytree(named.root, tmp_path / "start")
    untouched = files(named)
    named.run("role", *command.split(), *FOUNDER)
    wanted = (files(named), named.signals()[signal]["to"])
    for point in itertools.count(1):
        shutil.rmtree(named.root)
        shutil.copytree(start, named.root)
        if crash.survives(named.root, point, "role", *command.split(), *FOUNDER):
            break
        assert errors(named) == []
        named.run("boot", "cmo")
        found = {path: data for path, data in files(named).items() if not path.endswith(".tmp")}
        assert (found, named.signals()[signal]["to"]) in (wanted, (untouched, ["cto"])), point
    assert point > len(NAMING)


@pytest.mark.slow
def test_both_reach_another_machine(tmp_path, monkeypatch):
    fleet = Fleet(tmp_path, monkeypatch)
    here, there = fleet.start("b")
    here.act("cto", "remember", "The zebra cache is slow.")
    fleet.converge()
    here.run("role", "rename", "cto", "ada", *FOUNDER)
    here.run("role", "retire", "cpo", "--to", "cmo", *FOUNDER)
    there.act("cto", "remember", "The okapi queue is full.")
    late = there.send("cpo", "Sent before the news came")
    fleet.converge()
    assert all(words in there.run("boot", "ada").out for words in ("zebra", "okapi"))
    assert late in there.run("boot", "cmo").out
    assert errors(there) == []
