"""An OpenClaw team, copied or linked, and its jobs moving over."""

import json
import re
import shlex
import sqlite3
from contextlib import closing

import pytest

from orgos.adapters.importers import timings
from tests.adapters.importers.reading import errors, everything, items, limits

SETTINGS = """\
// JSON5, from another machine
{
  agents: {
    defaults: {model: {primary: 'vendor/big'}, heartbeat: {every: '2h', activeHours: {start: '08:00', end: '14:00'}}},
    list: [
      {id: 'main', default: true, workspace: '/Users/someone/.openclaw/workspace'},
      {id: 'ops', identity: {name: 'Otto'}, tools: {allow: ['group:fs', 'exec'], deny: ['write']}},
      {id: 'gone'},
    ],
  },
  tools: {deny: ['group:runtime']},
  channels: {telegram: {botToken: 'only-in-settings'}},
}
"""


def job(name, schedule, **more):
    payload = {"kind": "agentTurn", "message": f"Do the {name}: now\nand say so."}
    return {
        "id": f"id-{name}",
        "name": name,
        "enabled": True,
        "schedule": schedule,
        "payload": payload,
    } | more


DAILY = {"kind": "cron", "expr": "0 30 9 * * *", "tz": "UTC"}
JOBS = [
    job("digest", DAILY, agentId="ops"),
    job("poll", {"kind": "every", "everyMs": 900_000, "anchorMs": 300_000}),
    job("odd", {"kind": "every", "everyMs": 2_700_000}),
    job("once", {"kind": "at", "at": "2030-01-01T00:00:00Z"}),
    job("gated", DAILY, trigger={"script": "check()"}),
    job("shell", DAILY, payload={"kind": "command", "argv": ["own-script"]}),
    job("both-days", {"kind": "cron", "expr": "0 9 1 * +1"}),
    job("orphan", DAILY, agentId="gone"),
]


@pytest.fixture
def home(source):
    return source(
        ".openclaw",
        {
            "openclaw.json": SETTINGS,
            "cron/jobs.json": json.dumps({"version": 1, "jobs": JOBS}),
            "credentials/oauth.json": "in-credentials",
            "workspace/SOUL.md": "Be calm.\n",
            "workspace/AGENTS.md": "Answer the founder.\n",
            "workspace/USER.md": "The founder likes tea.\n",
            "workspace/MEMORY.md": "The bot's is only-in-settings. We sail on Fridays.\n",
            "workspace/HEARTBEAT.md": "- Look at the mail\n",
            "workspace/memory/2026-04-05.md": "Yesterday it rained.\n",
            "workspace/skills/tea/SKILL.md": "Brew it.\n",
            "workspace-ops/SOUL.md": "Keep it running.\n",
        },
    )


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_a_home_is_copied_with_its_memory_and_without_its_secrets(office, home):
    before = contents(home)
    result = office.json("import", home)
    boot = office.run("boot", "main").out
    for words in ("Be calm.", "Answer the founder.", "likes tea", "sail on Fridays", "it rained"):
        assert words in boot
    assert "only-in-settings" not in everything(office) and "in-credentials" not in everything(office)
    assert "is not here" in items(result, "skipped")["agent gone"]["reason"]
    assert errors(office) == [] and contents(home) == before
    tree = office.tree()
    office.run("import", home)
    office.run("import", home / "workspace-ops")
    assert office.tree() == tree


def test_shared_and_own_limits_both_hold(office, home):
    office.run("import", home)
    ops = limits(office, "ops")
    main = limits(office, "main")
    assert [tool for tool in ("read", "write", "exec", "web_fetch", "Read", "Bash") if ops.permits(tool)] == [
        "read",
        "Read",
    ]
    assert main.permits("write") and not main.permits("exec")


@pytest.mark.parametrize(
    "agent",
    [
        "{sandbox: {mode: 'all'}}",
        "{tools: {profile: 'messaging'}}",
        "{tools: {deny: ['group:new']}}",
        "{$include: 'more.json'}",
    ],
)
def test_other_limits_take_the_shell_away(office, source, agent):
    files = {"openclaw.json": f"{{agents: {{entries: {{main: {agent}}}}}}}", "workspace/SOUL.md": "Hi.\n"}
    office.run("import", source("home", files | {"more.json": "{tools: {exec: {security: 'allowlist'}}}"}))
    assert not limits(office, "main").permits("Bash")


def test_settings_that_cannot_be_read_stop_the_import(office, home):
    (home / "openclaw.json").write_text("{\nagents: ]}")
    assert "openclaw.json:2" in office.refused("import", home)


def test_each_job_is_paused_or_skipped_with_its_reason(office, home):
    result = office.json("import", home)
    found = {i["source"].rpartition(" ")[2]: i["outcome"] for i in result["items"] if i["kind"] == "job"}
    assert len(found) == len(JOBS) + 1
    assert {name for name, outcome in found.items() if outcome == "imported"} == {"digest", "poll", "main"}
    schedules = office.read("protocols/schedules.yaml")
    assert re.findall(r'    cron: "(.*)"', schedules) == ["0 8,10,12 * * *", "30 9 * * *", "5-59/15 * * * *"]
    assert schedules.count("paused: yes") == 3 and "own-script" not in schedules


@pytest.mark.parametrize(
    ("start", "end", "hours"),
    [("08:30", "11:30", [9, 10]), ("22:00", "02:00", [0, 1, 22, 23]), ("00:00", "24:00", range(24))],
)
def test_active_hours_narrow_a_job_to_the_whole_hours_in_them(start, end, hours):
    timing = timings.within_active_hours(timings.Timing("0 * * * *"), {"start": start, "end": end})
    assert timing.cron == f"0 {','.join(map(str, hours))} * * *"


@pytest.mark.parametrize(("start", "end"), [("08:00", "08:30"), ("08:15", "08:45"), ("08:30", "09:00")])
def test_active_hours_with_no_whole_hour_never_become_the_whole_day(start, end):
    with pytest.raises(ValueError, match="no whole hour"):
        timings.within_active_hours(timings.Timing("0 * * * *"), {"start": start, "end": end})


def test_the_database_outranks_a_stale_file_and_gains_no_files(office, home):
    (home / "state").mkdir()
    with closing(sqlite3.connect(home / "state/openclaw.sqlite")) as db, db:
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("CREATE TABLE cron_jobs (store_key, job_id, job_json)")
        db.execute("INSERT INTO cron_jobs VALUES ('', 'id-newer', ?)", [json.dumps(job("newer", DAILY))])
    before = contents(home)
    assert "stale" in items(office.json("import", home), "skipped")["cron/jobs.json"]["reason"]
    assert "newer" in office.read("protocols/schedules.yaml") and "digest" not in everything(office)
    assert contents(home) == before


def test_a_listing_adds_jobs_to_the_team(office, home, source):
    office.run("import", home)
    listing = source("out", {"jobs.json": json.dumps({"jobs": [JOBS[0], job("later", DAILY)]})})
    result = office.json("import", listing / "jobs.json")
    assert [(item["id"], item["outcome"]) for item in result["items"]] == [
        ("digest", "kept"),
        ("later", "imported"),
    ]


def test_a_linked_team_is_read_in_place_and_its_line_boots_it(office, home):
    before = contents(home)
    link = office.json("import", home, "--link")["links"][0]
    assert contents(home) == before and "Be calm." not in everything(office) and errors(office) == []
    assert link["file"].endswith("workspace/AGENTS.md")
    (home / "workspace/SOUL.md").write_text("Be bold.\n")
    boot = office.run(*shlex.split(link["line"].split("`")[1])[1:]).out
    assert "Be bold." in boot and "it rained" in boot
    office.run("signal", "send", "--to", "founder", "--title", "From the old team", "--as", "main")
    assert "From the old team" in office.run("brief").out
    tree = office.tree()
    assert office.json("import", home, "--link")["links"][0] == link
    assert office.tree() == tree
    home.rename(home.with_name("moved"))
    assert "workspace is not here" in office.run("check").out


def test_a_job_moves_over_and_back_and_never_runs_on_both_sides(office, home):
    office.agent("print(role, 'Do the digest: now\\nand say so.' in boot)")
    (office.root / "agent.py").rename(home / "workspace-ops/agent.py")  # a linked role runs there
    office.run("import", home, "--link")
    paused = office.read("protocols/schedules.yaml")
    take = ("import", home, "--take", "digest")
    assert "openclaw cron disable id-digest" in office.refused(*take, "--as", "founder")
    (home / "cron/jobs.json").write_text(json.dumps({"jobs": [JOBS[0] | {"enabled": False}, *JOBS[1:]]}))
    assert "only the founder" in office.act("cto", *take, code=1)["error"]["message"]
    office.run(*take, "--as", "founder")
    office.later(minutes=31)
    office.run("tick")
    assert [event["output"] for event in office.events("run.ended")] == ["ops True"]
    back = office.run("import", home, "--give-back", "digest", "--as", "founder").out
    assert "openclaw cron enable id-digest" in back and office.read("protocols/schedules.yaml") == paused
    office.later(days=1)
    office.run("tick")
    assert [run["job"] for run in office.json("runs") if run["role"]] == ["digest"]
    assert "Did you mean 'digest'" in office.refused("import", home, "--take", "digets", "--as", "founder")


@pytest.mark.parametrize("flags", [(), ("--link",)])
def test_each_item_is_listed_once_and_a_second_run_imports_none(office, home, flags):
    dry = office.json("import", home, "--dry-run", *flags)
    first = office.json("import", home, *flags)
    assert first["items"] == dry["items"]
    assert [item["source"] for item in first["items"]].count("cron/jobs.json: orphan") == 1
    second = office.json("import", home, *flags)
    assert items(second, "imported") == {}
    assert {"openclaw.json", "workspace/SOUL.md"} <= items(second, "kept").keys()


@pytest.mark.parametrize("beside", ["issues.jsonl", "other/issues.jsonl"])
def test_every_source_in_a_folder_is_imported_or_named_with_its_command(office, source, beside):
    files = {
        beside: '{"id": "bd-1", "title": "One"}\n',
        "cc/.claude/agents/a.md": "Work.\n",
        "notes.txt": "No.",
    }
    files |= {"oc/.openclaw/workspace/SOUL.md": "Be calm.\n", "pc/agents/boss/AGENTS.md": "Lead.\n"}
    skipped = items(office.json("import", source("my src", files)), "skipped")
    assert {"oc/.openclaw/", "pc/", "notes.txt"} <= skipped.keys()
    for item in skipped.values():
        if command := item["reason"].partition("Run: orgos ")[2]:
            office.run(*shlex.split(command))
    assert {"a", "main", "boss"} <= {role["id"] for role in office.json("role", "list")}
    assert "One" in everything(office) and everything(office).count("Be calm.") == 1


BACKUP = {
    "SOUL.md": "You are Juno.",
    "memory/MEMORY.md": "- The printer is Quillfeather.",
    "skills/post/SKILL.md": "Post it.",
    "cron/jobs.json": json.dumps({"jobs": [job("digest", DAILY, agentId="main"), job("plain", DAILY)]}),
}


@pytest.mark.parametrize("options", [(), ("--link",)])
@pytest.mark.parametrize(("settings", "role"), [({}, "juno"), ({"openclaw.json": "{}"}, "main")])
def test_a_workspace_that_holds_its_own_jobs_is_one_role_with_its_memory(
    office, source, settings, role, options
):
    folder = source("juno", BACKUP | settings)
    result = office.json("import", folder, *options)
    sources = [item["source"] for item in result["items"]]
    assert (items(result, "skipped"), len(set(sources))) == ({}, len(sources))
    boot = office.run("boot", role).out
    assert ("You are Juno" in boot, "Quillfeather" in boot) == (True, True)
    assert office.read("protocols/schedules.yaml").count(f"role: {role}") == 2
    assert items(office.json("import", folder, *options), "imported") == {}
    assert errors(office) == []


def test_two_memories_of_one_name_are_both_kept(office, source):
    office.run("import", source("juno", BACKUP | {"MEMORY.md": "- Outer."}))
    assert "Outer" in office.read("company/memory/juno/MEMORY.md")
    assert "Quillfeather" in office.read("company/memory/juno/memory/MEMORY.md")


@pytest.mark.parametrize("subfolder", ["juno", "examples/juno", "workspace"])
def test_the_guides_beside_a_workspace_are_no_roles(office, source, subfolder):
    guides = {
        "guides/setup.md": "# Setup\nYou are a few steps from done.",
        "lessons/costs.md": "# Costs\nUse a small model.",
        "FAQ.md": "# Questions",
    }
    folder = source("kit", guides | {f"{subfolder}/SOUL.md": "You are Juno."})
    said = office.run("import", folder, code=None)
    assert not any(name in path for name in ("setup", "costs", "faq") for path in office.tree())
    assert f"orgos import {folder / subfolder}" in said.err or "roles/main.md" in said.out


def test_guides_are_no_roles_in_a_collection_either(office, source):
    files = {"Guides/setup.md": "# Setup", "sales/closer.md": "Close deals."}
    assert list(items(office.json("import", source("kit", files)), "imported")) == ["sales/closer.md"]
