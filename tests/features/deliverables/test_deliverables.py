"""A deliverable is whole or refused, and accepting it is the handoff."""

import pytest

from orgos.core.state.transaction import Transaction
from orgos.features.deliverables import document

REPORT = """\
# Calendar feed: the numbers

## What was done
Counted the requests.
## Why
To size the feed.
## Evidence
Eleven of 40 asked.
## Uncertainties
None.
## Judgment
Worth a week.
## Next options
- Build it
  - behind a flag
- Wait a month
## Next owner
cto
"""


def deliver(office, content=REPORT, *options, role="analyst", code=0):
    office.write("report.md", content)
    return office.act(role, "deliver", "report.md", *options, code=code)


def test_accepting_it_files_consumes_and_signals_once(office):
    asked = office.act("cpo", "signal", "send", "--to", "analyst", "--title", "Size the feed")["id"]
    filed = deliver(office, f"---\nanswers: {asked}\n---\n{REPORT}")
    assert office.act("analyst", "deliver", "report.md") == filed
    assert "Eleven of 40" in office.read(filed["path"])
    assert office.json("signal", "show", asked)["state"] == "done"
    (sent,) = office.signals().values()
    assert (sent["to"], sent["from"], sent["title"]) == (["cto"], "analyst", "Calendar feed: the numbers")
    assert "Worth a week" in sent["body"]
    assert office.json("review") == []


def test_a_refusal_names_all_that_is_missing_and_changes_nothing(office):
    office.write("report.md", office.run("deliver", "--template").out)
    office.run("boot", "analyst")
    before = office.tree()
    refusal = office.refused("deliver", "report.md", "--answers", "nothing", "--as", "analyst")
    assert all(f"- {title}: " in refusal for title in (*document.SECTIONS, "answers"))
    assert office.tree() == before


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("- Wait a month\n", "", "Next options: has 1"),
        ("- Wait a month\n", "- b\n- c\n- d\n- e\n", "Next options: has 5"),
        ("Worth a week.", "TBD", "Judgment: is empty"),
        ("\ncto", "\ncot", "Did you mean 'cto'"),
        ("## Evidence\n", "```\n## Evidence\n```\n", "Evidence: is missing"),
        ("# Calendar", "---\nanswer: x\n---\n# Calendar", "Did you mean 'answers'"),
    ],
)
def test_each_fault_is_named(office, old, new, message):
    assert message in deliver(office, REPORT.replace(old, new), code=1)["error"]["message"]


@pytest.mark.parametrize(
    "written",
    [
        REPORT.replace("## ", "### 1. ").replace("Judgment", "JUDGEMENT"),
        REPORT.replace("## Why\n", "**Why:** ").replace(
            "## Next owner\ncto", "**Next owner**: @CTO - builds it"
        ),
        REPORT.replace("## Evidence", "\nEvidence\n--------")
        .replace("- Build", "1) Build")
        .replace("- Wait", "2) Wait"),
        REPORT.replace("## Next owner\n", "## Next owner: "),
        REPORT.replace("## Next owner\ncto", "## Appendix\n- a\n- b\n- c\n\nNext owner: cto."),
        "\ufeff---\nNext Owner: cto\n---\n" + REPORT.replace("## Next owner\ncto", "").replace("\n", "\r\n"),
    ],
)
def test_headings_as_people_and_models_write_them(office, written):
    assert deliver(office, written)["next_owner"] == ["cto"]


@pytest.mark.parametrize(
    ("doubt", "kinds"),
    [
        ("Founder: may we charge for it?", ["deliverable"]),
        ("None that need the founder.", []),
        ("The sample is small.", []),
    ],
)
def test_only_an_uncertainty_for_the_founder_reaches_the_queue(office, doubt, kinds):
    deliver(office, REPORT.replace("None.", doubt).replace("\ncto", "\nNone: it is finished."))
    assert [item["kind"] for item in office.json("review")] == kinds
    assert len(office.signals()) == len(kinds)


def test_the_founder_who_asked_gets_it_back(office):
    told = office.act("founder", "tell", "analyst", "Size the feed")
    deliver(office, REPORT, "--answers", told["id"])
    assert [item["kind"] for item in office.json("review")] == ["reply"]


@pytest.mark.parametrize(("step", "whole"), [("record", False), ("move", True)])
def test_a_crash_leaves_all_of_the_handoff_or_none(office, monkeypatch, step, whole):
    asked = office.send("analyst")
    office.run("boot", "analyst")
    office.write("report.md", REPORT)
    with monkeypatch.context() as patch:
        patch.setattr(Transaction, step, lambda *_, **__: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            office.run("deliver", "report.md", "--answers", asked, "--as", "analyst")
    office.run("tick")
    assert len(list((office.root / "company/deliverables").iterdir())) == whole
    assert [signal["to"] for signal in office.signals().values()] == [["cto" if whole else "analyst"]]


def test_a_run_without_its_deliverable_is_a_dropped_ball(office):
    office.write("roles/cpo.md", "---\ndeliverable: required\n---\nYou decide.\n")
    office.write(
        "protocols/schedules.yaml",
        """\
        jobs:
          report: {cron: "0 9 * * *", role: cto, prompt: Report., deliverable: required}
          chat: {cron: "0 9 * * *", role: cpo, prompt: Chat., deliverable: optional}
        """,
    )
    office.agent(
        "if os.path.exists('report.md') and 'must end with a deliverable' in boot: orgos('deliver', 'report.md')"
    )
    office.run("tick")
    office.run("run", "cpo")
    assert sorted(w["id"] for w in office.json("brief")["warnings"]) == ["dropped-cpo", "dropped-cto-report"]
    assert "Dropped ball: cto ended report" in office.run("brief").out
    office.write("report.md", REPORT.replace("\ncto", "\nnone"))
    office.later(days=1)
    office.run("tick")
    assert [w["id"] for w in office.json("brief")["warnings"]] == ["dropped-cpo"]


@pytest.mark.parametrize(("asker", "told"), [("cpo", ["cto"]), ("founder", ["cto", "founder"])])
def test_a_repeat_with_the_forgotten_answers_only_consumes_the_signal(office, asker, told):
    asked = office.act(asker, "signal", "send", "--to", "analyst", "--title", "Size the feed")["id"]
    filed = deliver(office)
    for _ in range(2):
        assert deliver(office, REPORT, "--answers", asked) == filed | {"answers": asked}
    assert office.json("signal", "show", asked)["state"] == "done"
    assert len(list(office.root.glob("company/deliverables/*.md"))) == 1
    assert sorted(to for signal in office.signals().values() for to in signal["to"]) == told


def test_a_repeat_after_midnight_is_filed_once_and_the_next_days_report_is_new(office):
    office.at("2026-04-06T23:58:00")
    filed = deliver(office)
    office.later(minutes=5)
    assert deliver(office) == filed
    assert len(office.signals()) == len(office.events("deliverable.filed")) == 1
    office.later(hours=23)
    assert deliver(office)["id"] != filed["id"]
