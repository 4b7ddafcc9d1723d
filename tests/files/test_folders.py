"""Files that other programs leave in a company."""

import re
import shutil
from pathlib import Path

import pytest

import orgos
from orgos.files import folders

COPY = " (laptop's conflicted copy 2026-04-06)"
# These list folders that hold nobody's signals, tasks, roles or notes, or must see every file there is.
OTHER_FOLDERS = (
    "adapters/agents/codex_rollouts.py",  # Codex's sessions
    "adapters/agents/file_tools.py",  # all that an agent's own pattern would match
    "adapters/importers/",  # other programs' folders
    "cli/demo.py",
    "core/runner/logs.py",  # .orgos/
    "core/runner/supervisor.py",  # /proc
    "features/deliverables/filing.py",  # what it staged itself
    "features/gate/",  # all that a command would touch
    "features/health/readings.py",  # /proc
    "features/knowledge/transcripts.py",  # agents' sessions
    "features/receipts/",  # .orgos/, and all that an undo would overwrite
    "features/team/edits.py",  # a role's folder moves whole
    "files/",
    "web/warm_signals.py",  # only whether anything has changed
)


@pytest.mark.parametrize(
    "mark",
    [
        COPY,
        " (Pat's conflicted copy 2026-04-06 (1))",
        " (conflicted copy 2026-04-06 101500)",
        " (Conflicted copy phone 202604061015)",
        " (In Konflikt stehende Kopie von Pat 2026-04-06)",
        " (Case Conflict 1)",
        " [conflicted]",
        " (SFConflict pat@example.com 2026-04-06-10-15-00)",
        ".sync-conflict-20260406-101500-ABCDEF7",
        "_conflict-20260406-101500",
        "_laptop_Apr-06-101500-2026_Conflict",
        "-DESKTOP-4F7K2QX",
        "_REMOTE_4711",
    ],
)
def test_a_conflicted_copy_is_known_by_its_name(mark):
    assert folders.original_of(f"invoice{mark}.md") == "invoice.md"
    assert not folders.is_users(f"invoice{mark}.md")


@pytest.mark.parametrize(
    "name",
    ["plan (draft 2026-04-06)", "Plan (conflict with legal)", "conflicted copy", "conflict-3fa91c", "week 2"],
)
def test_an_ordinary_name_stays_one(office, name):
    office.write(f"signals/{name}.md", "To: cpo\n\nRead this")
    assert list(office.signals()) == [name]
    assert name not in office.run("check").out


def busy(office):
    office.write("signals/invoice.md", "To: cpo\n\nPay the invoice")
    office.write("company/tasks/feed.md", "---\nassignee: cpo\n---\n# The feed\n")
    office.write("company/library/prices.md", "---\ntype: research\ndate: 2026-04-01\n---\n# Zebra prices\n")
    office.write("protocols/schedules.yaml", "jobs: {}\n")
    office.write("roles/cpo.md", "---\nreads: [company/library]\n---\nYou decide.\n")
    office.act("cpo", "remember", "Stopped at the zebras")
    return [office.root / path for path in office.tree() if not path.endswith(".gitattributes")]


def seen(office):
    commands = ["signal list", "task list", "boot cpo", "kb search zebra", "schedule"]
    return [office.run(*command.split()).out for command in commands]


def test_a_copy_of_every_file_makes_no_second_item_and_each_is_named(office):
    files = busy(office)
    before = seen(office)
    copies = [shutil.copy(file, file.with_stem(file.stem + COPY)) for file in files]
    assert seen(office) == before
    said = office.run("check").out
    assert [copy for copy in copies if f"{copy.name}: warning: is a conflicted copy" not in said] == []
    assert "conflicted copy" in office.run("brief").out


def test_litter_beside_every_file_changes_nothing(office):
    files = busy(office)
    before = seen(office), office.run("check").out
    for file in files:
        file.with_name(f".#{file.name}").symlink_to("pat@laptop.4711")
        for name in (f"{file.name}~", f"{file.name}.bak", f"._{file.name}", f"~${file.name}", "Icon\r"):
            file.with_name(name).write_bytes(b"\0\5\x16\7 zebra")
    assert (seen(office), office.run("check").out) == before


def test_the_events_in_a_copy_of_the_journal_count(office):
    office.act("cpo", "signal", "done", office.send("cpo"))
    (month,) = office.root.glob("company/journal/*/*.jsonl")
    month.rename(month.with_stem(month.stem + COPY))
    assert [signal["state"] for signal in office.signals("--all").values()] == ["done"]
    assert "do not delete it" in office.run("check").out


def test_a_file_that_icloud_took_away_is_named(office):
    office.write("signals/.invoice.md.icloud", "bplist")
    assert "stands for invoice.md" in office.run("check").out


def test_no_feature_reads_a_folder_in_its_own_way():
    package = Path(orgos.__file__).parent
    own_way = []
    for file in package.rglob("*.py"):
        source = file.read_text()
        lists = re.search(r"\.(r?glob|iglob|iterdir|scandir|listdir)\(|os\.walk\(", source)
        asks = re.search(r"folders\.(is_users|is_litter|stems|listing)|orgos\.files\.folders", source)
        if lists and not asks and not str(file.relative_to(package)).startswith(OTHER_FOLDERS):
            own_way.append(file.name)
    assert own_way == []
