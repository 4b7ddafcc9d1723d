"""What the board and the brief say is so now."""

import shutil

import pytest

from tests.features.decisions.test_decisions import ask


def board_in_boot(office):
    return office.run("boot", "cmo").out.partition("<!-- orgos:pending -->")[2].partition("<!-- /orgos")[0]


def test_a_boot_has_the_boards_pending_block_as_of_now(office):
    ask(office, "Drop the free plan?")
    office.send("cto", "Mend the feed", "--sla", "1h")
    office.run("state", "refresh")
    written = office.read("company/COMPANY-STATE.md")
    assert "Drop the free plan?" in written and "🟢 cto: Mend the feed" in written
    office.act("founder", "decision", "approve", "drop")
    ask(office, "Rename the company?")
    office.later(hours=3)
    board = board_in_boot(office)
    assert "🔴 cto: Mend the feed" in board
    assert [line for line in board.splitlines() if "Waits on the founder" in line] == [
        "- Waits on the founder: Rename the company? (decision)"
    ]
    assert office.read("company/COMPANY-STATE.md") == written


@pytest.mark.parametrize("closed", ["status: done", "status: cancelled", "done_by: cmo"])
def test_a_signal_that_arrives_closed_is_no_handoff(office, closed):
    office.write("signals/old.md", f"---\ntype: pipeline-done\nfrom: cto\nto: cmo\n{closed}\n---\nShipped")
    office.run("tick")
    assert office.json("signal", "show", "old")["state"] == "done"
    assert "Handoffs" not in office.run("brief").out
    office.write("signals/new.md", "---\ntype: pipeline-done\nfrom: cto\nto: cmo\n---\nShipped")
    office.run("tick")
    assert "Handoffs" in office.run("brief").out


def test_the_brief_is_the_same_with_a_warm_cache_and_a_cold_one(office):
    for name in ("m", "z", "a", "k"):
        office.write(f"signals/{name}.md", f"To: cto\nExpires: 2026-04-06 12:00\n\nAbout {name}")
    for name in ("y", "b"):
        office.write(f"signals/{name}.md", f"To: cto\n\nAbout {name}")
    office.run("tick")
    office.write("signals/c.md", "To: cto\nExpires: 2026-04-06 12:00\n\nAbout c")
    office.run("tick")
    for name in ("y", "b"):
        (office.root / f"signals/{name}.md").unlink()
    office.later(hours=4)
    warm = office.json("brief")
    assert [signal["id"] for signal in warm["expired_unhandled"]] == ["a", "c", "k", "m", "z"]
    shutil.rmtree(office.root / ".orgos")
    assert office.json("brief") == warm
