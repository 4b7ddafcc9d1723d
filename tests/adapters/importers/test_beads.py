"""A Beads export."""

import json

from tests.adapters.importers.reading import errors, items


def issue(key, *links, **fields):
    dependencies = [{"issue_id": key, "depends_on_id": other, "type": kind} for kind, other in links]
    return {
        "id": key,
        "title": f"Fix: {key} #1",
        "status": "open",
        "priority": 2,
        "dependencies": dependencies,
    } | fields


def export(source, *issues, more=""):
    lines = "".join(json.dumps(one) + "\r\n" for one in issues)
    return source("project", {".beads/issues.jsonl": (lines + more).encode()})


def test_tasks_keep_ids_dependencies_and_comments(office, source):
    comment = {"id": 1, "author": "ann", "text": "Seen on\n---\nphones", "created_at": "2026-01-02T03:04:05Z"}
    first = issue("bd-a1", priority=0, assignee="cto", comments=[comment], acceptance_criteria="It loads.")
    folder = export(source, first, issue("bd-a1.1", ("blocks", "bd-a1"), ("related", "bd-z"), priority=4))
    office.run("import", folder)
    tasks = {task["id"]: task for task in office.json("task", "list")}
    assert [tasks["bd-a1"][key] for key in ("title", "priority", "assignee")] == [
        "Fix: bd-a1 #1",
        "critical",
        "cto",
    ]
    assert (tasks["bd-a1.1"]["depends_on"], tasks["bd-a1.1"]["priority"]) == (["bd-a1"], "low")
    assert all(
        words in office.read("company/tasks/bd-a1.md") for words in (comment["text"], "ann", "It loads.")
    )
    assert office.signals() == {} and office.json("check")["problems"] == []
    office.act("cto", "task", "claim", "bd-a1")
    before = office.tree()
    assert len(items(office.json("import", folder / ".beads/issues.jsonl"), "kept")) == 2
    assert office.tree() == before


def test_what_is_ready_is_what_beads_would_offer(office, source):
    issues = [
        issue("closed", status="closed"),
        issue("freed", ("blocks", "closed")),
        issue("epic"),
        issue("child", ("parent-child", "epic")),
        issue("late-epic", ("blocks", "freed")),
        issue("late-child", ("parent-child", "late-epic")),
        issue("by-hand", status="blocked"),
        issue("custom", status="review"),
        issue("deferred", defer_until="2030-01-01T00:00:00Z"),
        issue("fallback", ("conditional-blocks", "closed")),
    ]
    office.run("import", export(source, *issues))
    assert {task["id"] for task in office.json("task", "ready")} == {"freed", "epic", "child"}
    assert errors(office) == []


def test_every_line_is_accounted_for_and_check_passes(office, source):
    office.write("company/tasks/mine.md", "# Ours\n")
    issues = [
        issue("a", ("blocks", "b"), ("blocks", "nowhere")),
        issue("b", ("blocks", "a")),
        issue("mine", updated_at="2026-02-01T00:00:00.123456789-08:00", title="Newer"),
        issue("mine", updated_at="2026-01-01T00:00:00Z"),
        issue("../../out", ("blocks", "mine"), labels=7, comments="odd", priority=None),
        issue("deleted", status="tombstone"),
        {"_type": "memory", "key": "style", "value": "Short lines."},
    ]
    result = office.json("import", export(source, *issues, more="<<<<<<< HEAD\n[1]\n"))
    assert sorted(item["source"] for item in result["items"]) == [f"issues.jsonl:{n}" for n in range(1, 10)]
    assert items(result, "skipped").keys() == {f"issues.jsonl:{n}" for n in (4, 6, 8, 9)}
    tasks = {task["id"]: task for task in office.json("task", "list")}
    assert [tasks[key]["title"] for key in ("mine", "beads-mine")] == ["Ours", "Newer"]
    assert tasks["out"]["depends_on"] == ["beads-mine"] and errors(office) == []


def test_a_listing_reads_as_an_export_does(office, source):
    listing = json.dumps([issue("a", status="Closed", priority=1.0)], indent=2)
    office.run("import", source("out", {"list.json": listing}) / "list.json")
    assert [office.json("task", "show", "a")[key] for key in ("status", "priority")] == ["done", "high"]
