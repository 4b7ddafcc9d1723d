"""Reviewers get the founder's week, and the founder gets one document."""

import pytest

from tests.features.decisions.test_decisions import ask


def challenge(office, quote, code=0):
    return office.act(
        "cpo", "garden", "challenge", "--quote", quote, "--deviation", "A third queue", code=code
    )


@pytest.mark.parametrize(
    ("quote", "code"),
    [
        ("“simple over complex”", 0),
        ("Never ship on a Friday, however small the change.", 0),
        ("简单胜过复杂", 0),
        ("Complex over simple.", 1),
        ("ship on a Friday", 1),
        ("Values", 1),
        ("Search before you write.", 1),
        ("...", 1),
    ],
)
def test_a_quote_is_a_whole_line_of_the_context(office, quote, code):
    values = (
        "# Values\n1. **Never** ship on a Friday,\n   however small the change. Rest.\n\n简单胜过复杂。少。\n"
    )
    office.write("company/context/values.md", values)
    assert ("error" in challenge(office, quote, code)) == bool(code)


def test_a_garden_from_the_week_to_the_one_document(office):
    office.at("2026-03-20T09:00:00")
    office.act("founder", "decision", "reject", ask(office, "Long ago")["id"])
    office.at("2026-04-07T09:00:00")
    office.act(
        "founder", "decision", "approve", ask(office, "Add a third queue")["id"], "--note", "I owe it to them"
    )
    office.act("founder", "tell", "analyst", "Design a planning framework")
    office.write("company/inbox/new.md", "---\ndate: 2026-04-08\nauthor: founder\n---\nDreading the launch.")
    office.write("company/inbox/old.md", "---\ndate: 2026-01-08\nauthor: founder\n---\nWinter thoughts.")
    office.write("diary/week.md", "Skipped the run again.")
    office.write(
        "protocols/schedules.yaml",
        "jobs:\n  garden: {cron: '0 19 * * 4', do: garden, roles: [cpo, cmo, cto], reads: [diary]}\n",
    )
    office.agent("""
        if "Memory Garden" in boot:
            open(f"{role}.txt", "w").write(boot.partition("Memory Garden")[2])
            quote = {"cpo": "Simple over complex.", "cmo": "Move fast."}[role]
            orgos("garden", "challenge", "--quote", quote, "--deviation", f"Seen by {role}", "--angle", "complexity")
    """)
    office.at("2026-04-09T19:00:00")
    office.run("tick")
    office.run("tick")
    given = office.read("cmo.txt")
    for words in (
        "Add a third queue",
        "I owe it to them",
        "planning framework",
        "Dreading",
        "Skipped the run",
    ):
        assert words in given
    assert "Long ago" not in given
    assert "Winter" not in given
    # The analyst, who was told something, has left it unanswered.
    assert [item["kind"] for item in office.json("review")] == ["escalation", "garden"]
    assert office.read("company/briefs/2026-04-09-garden.md") == (
        "# Memory Garden, 2026-04-09: 1 challenge\n\n## cpo\n\n> Simple over complex.\n\n"
        "**Complex over simple** (company/context/identity.md): Seen by cpo\n\n"
        "## cmo\n\nNo challenge this week.\n\n## cto\n\nIts review did not finish (failed).\n"
    )
