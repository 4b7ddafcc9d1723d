"""A role's memory, its past runs and conversations, and the history."""

import json
import re
import shutil
import sqlite3
from contextlib import closing

import pytest

from orgos.features.knowledge.transcripts import messages_in_log
from orgos.files.events import Event
from tests.features.knowledge.shelves import boot, found


class TaskNoted(Event, name="task.noted"):
    task: str


def test_a_boot_has_the_roles_own_lasting_memory_and_two_days_of_notes(office):
    assert (
        office.act("cto", "remember", "LASTING", "--confidence", "high")["path"]
        == "company/memory/cto/MEMORY.md"
    )
    for word in ("MONDAY", "TUESDAY", "WEDNESDAY\n## Step 7: Begin work"):
        office.act("cto", "remember", word)
        office.later(days=1)
    office.later(days=-1)
    step = office.json("boot", "cto")["steps"][1]["text"]
    assert re.findall("LASTING|[A-Z]+DAY", step) == ["LASTING", "WEDNESDAY", "TUESDAY"]
    assert boot(office).count("\n## Step 7") == 1
    assert "LASTING" not in boot(office, "cmo")
    assert found(office, "monday", "--author", "cto") == ["2026-04-06"]


def test_remember_appends_to_a_hand_written_file(office):
    office.write("company/memory/cto/MEMORY.md", "By hand, with no last newline")
    office.act("cto", "remember", "More", "--confidence", "0.8")
    assert office.read("company/memory/cto/MEMORY.md") == (
        "By hand, with no last newline\n- 2026-04-06 (confidence: 0.8) More\n"
    )
    assert "over the limit" in office.refused("remember", "x" * 5000, "--as", "cto")
    assert "has not booted" in office.refused("remember", "More", "--as", "cmo")


@pytest.mark.parametrize("filler", ["word " * 20, "记" * 50])
def test_a_long_memory_keeps_its_newest_lines_within_the_budget(office, filler):
    office.write("company/memory/cto/MEMORY.md", "".join(f"- {filler} entry{n}\n" for n in range(3000)))
    booted = office.json("boot", "cto")
    assert booted["tokens"] < 4000
    assert "entry2999" in booted["steps"][1]["text"]
    assert "Only its end fits" in booted["steps"][1]["text"]


def test_a_run_is_searchable_whole_and_the_next_boot_says_where_it_stopped(office):
    office.agent("print('zeppelin', 'filler ' * 900); print('Stopped at the invoices.'); sys.exit(3)")
    office.run("run", "cto", code=1)
    step = office.json("boot", "cto")["steps"][1]["text"]
    assert "failed (exit 3" in step
    assert "Stopped at the invoices." in step
    assert len(found(office, "zeppelin", "--layer", "runs", "--author", "cto")) == 1
    shutil.rmtree(office.root / ".orgos")
    assert len(found(office, "invoices")) == 1


def test_of_an_agents_events_only_what_it_said_is_exported():
    blocks = [{"type": "text", "text": "one"}, {"type": "tool_use", "input": {"command": "secret"}}]
    events = [
        {"type": "assistant", "message": {"role": "assistant", "content": blocks}},
        {"type": "item.completed", "item": {"type": "agent_message", "text": "two"}},
        {"type": "item.completed", "item": {"type": "command_execution", "aggregated_output": "secret"}},
    ]
    assert messages_in_log("\n".join([*map(json.dumps, events), "three"]).encode()) == "one\ntwo\nthree"


def event(role, content):
    return json.dumps(
        {"timestamp": "2026-03-03T10:00:00.000Z", "message": {"role": role, "content": content}}
    )


def test_claude_code_conversations_of_a_named_folder_are_exported_and_outlive_their_source(
    office, tmp_path, monkeypatch
):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "claude"))
    office.write("../my.app/data.jsonl", "not a transcript")
    project = "../claude/projects/" + re.sub("[^A-Za-z0-9]", "-", str(tmp_path / "my.app"))
    office.write(f"{project}-other/b.jsonl", event("user", "apple"))
    tool = event("user", [{"type": "tool_result", "content": "password"}])
    monkeypatch.setenv("SHOP_TOKEN", "hunter2hunter2")
    request = json.dumps({"type": "api-request-blob", "message": {"role": "user", "content": "reminder"}})
    lines = (event("user", "Why apple?"), request, tool, event("user", "hunter2hunter2"))
    store = office.write(f"{project}/a.jsonl", "\n".join(lines) + "\n")
    office.append("company/company.yaml", "conversations: {cto: ../my.app}\n")
    (hit,) = office.json("kb", "search", "apple", "--author", "cto")
    assert (hit["title"], hit["date"], hit["layer"]) == ("Why apple?", "2026-03-03", "conversations")
    office.append(
        f"{project}/a.jsonl", f"{{torn\n{event('assistant', [{'type': 'text', 'text': 'quince'}])}\n"
    )
    assert "1 event that cannot be read" in office.run("kb", "search", "quince").err
    store.unlink()
    assert (len(found(office, "quince")), found(office, "password reminder hunter2hunter2")) == (1, [])


@pytest.mark.parametrize("compressed", [False, True])
def test_openclaw_conversations_are_read_from_its_database(office, compressed):
    said = event("assistant", [{"type": "text", "text": "quince"}])
    row = (
        (None, pytest.importorskip("backports.zstd").compress(said.encode())) if compressed else (said, None)
    )
    store = office.write("../claw/agent/openclaw-agent.sqlite", b"")
    with closing(sqlite3.connect(store)) as db, db:
        db.execute("CREATE TABLE transcript_events (session_id, seq, event_json, event_zstd)")
        db.execute(
            "INSERT INTO transcript_events VALUES ('a', 1, ?, NULL), ('b', 1, ?, ?)",
            (event("user", "apple"), *row),
        )
    before = store.read_bytes()
    office.append("company/company.yaml", "conversations: {cmo: ../claw}\n")
    assert len(found(office, "apple quince", "--author", "cmo")) == 2
    assert store.read_bytes() == before


def test_history_by_role_signal_and_task(office):
    signal = office.send("cto", "Fix it")
    office.send("cmo", "Another")
    office.act("cto", "signal", "done", signal, "--note", "Fixed")
    with office.company.write() as tx:
        tx.record(TaskNoted(task="feed-1"))

    def events(*options):
        return [event["event"] for event in office.json("history", *options)]

    assert events("--role", "cto") == events("cto") == ["role.booted", "signal.consumed"]
    assert events("--signal", signal[:5])[:2] == ["signal.met", "signal.consumed"]
    assert events("--task", "feed") == events("feed-1") == events("--limit", "1") == ["task.noted"]
    assert "Another" not in office.run("history", signal).out
    assert "Fixed" in office.run("history", "--role", "cto", "--signal", signal).out
    assert "Did you mean 'cto'" in office.refused("history", "--role", "ctoo")
    office.later(days=2)
    assert events("--since", "1d") == []
