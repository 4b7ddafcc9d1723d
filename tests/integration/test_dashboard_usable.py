"""Every page and every form fits a phone, and axe-core finds nothing serious in it, in either theme."""

import pytest

from orgos.web import actions, site
from tests.fleet import git
from tests.integration.browser import assert_usable, expect, serious_findings
from tests.web.served import until
from tests.web.test_knowledge import note

pytestmark = pytest.mark.integration
LONG = "unbroken" * 20
BODY = f"[The plan](https://example.com) [[{LONG}]] [[cto]]\n\n```python\n# {LONG}\n```\n\n| {LONG} |\n|---|\n| 1 |"
POSTED_TO = """[...document.querySelectorAll("form[method=post], [formaction]")].map(
    (part) => (part.getAttribute("formaction") ?? part.getAttribute("action")).replace("/do/", ""))"""


def today_and_signals(office):
    office.write("protocols/schedules.yaml", "jobs:\n  count: {cron: '0 * * * *', command: ['false']}\n")
    office.json("tick", code=None)
    options = ("--option", LONG, "--option", "Wait")
    office.act("cpo", "decision", "ask", "Charge?", "--door", "one-way", "--why", "Asked", *options)
    own = office.send("founder", LONG, "--body", BODY)
    office.send("founder", "Later")
    office.act("founder", "answer", office.json("review")[-1]["n"], "snooze", "2d")
    sent = ("signal", "send", "--to", "cto", "--title", LONG, "--body", BODY)
    late = office.act("cpo", *sent, "--sla", "1m", "--type", LONG[:40])["id"]
    snoozed = office.send("cpo", "Put off")
    office.act("cpo", "signal", "snooze", snoozed, "2d")
    expired = office.send("cpo", "Lapsed", "--expires", "1m")
    office.act("cto", "lesson", "add", "Never deploy on a Friday")
    office.write("company/goals/users.md", "---\nowner: cmo\ntarget: 100\nby: 2026-06-01\n---\n")
    office.write("signals/bad.md", "To: nobody\n\nHello")
    return [
        "/?since=7d",
        "/?show=snoozed",
        f"/signals?id={own}",
        f"/signals?id={late}&show=late",
        f"/signals?id={snoozed}&show=snoozed",
        f"/signals?id={expired}&show=closed",
    ]


def talk(office):
    office.agent(f"print({BODY!r})")
    thread = office.act("founder", "talk", "cmo", "Hello")["thread"]
    office.act("cmo", "signal", "reply", thread, "One more thing")
    held = office.act("founder", "meeting", "start", "Ship?", "--with", "cmo,cpo", "--rounds", "1", "--wait")
    waiting = office.act("founder", "meeting", "start", LONG, "--with", "cto,cpo")
    return ["/talk?role=cmo", f"/talk?meeting={held['id']}", f"/talk?meeting={waiting['id']}"]


def team_and_runs(office):
    paths = [f"company/{LONG}.md", "company/context/identity.md", "company/context/annual-plan.md"]
    office.agent(f"for path in {paths}: open(path, 'w').write('{LONG}')\nprint('{LONG}'); sys.exit('{LONG}')")
    run = office.json("run", "cto", code=1)["id"]
    office.act("founder", "pause", "cto", "--reason", LONG)
    return ["/team?role=cto", f"/runs?run={run}&undo=yes"]


def board(office):
    office.write("protocols/workflow.yaml", "attempts: 1\n")
    task = office.json("task", "add", LONG, "--body", BODY)["id"]
    office.write("company/tasks/lost.md", "---\ntitle: Lost\nstatus: approved\nassignee: analyst\n---\n")
    office.act("analyst", "task", "claim", "lost")
    office.later(days=1)
    return [f"/board?move={task}&column=QA", f"/board?task={task}", "/board?task=lost"]


def knowledge(office):
    office.act("founder", "kb", "seal")
    rule = note(office, "kernel/rule", BODY)
    office.act("founder", "kb", "seal")
    note(office, "kernel/rule", LONG)
    for folder in ("inbox", "library"):
        note(office, f"{folder}/price", "Five dollars.")
    return [f"/knowledge?path={rule}", "/knowledge?q=dollars", f"/file?path={rule}", "/file?name=price"]


def share(office, remote):
    git(office.root, "init", "--quiet", "--bare", remote)
    git(office.root, "init", "--quiet")
    git(office.root, "remote", "add", "origin", remote)
    office.json("sync")


def test_every_page_and_form(office, page, tmp_path):
    addresses = [path for path in site.PAGES if path != "/file"]  # which needs a query
    for furnish in (team_and_runs, today_and_signals, knowledge, board, talk):
        addresses += furnish(office)
    share(office, tmp_path / "remote.git")
    office.act("founder", "away", "3d")
    office.agent("print('working', flush=True); time.sleep(600)")
    offered = set()
    with office.spawn("run", "growth-lead") as running:
        try:
            (run,) = until(lambda: office.json("status")["running"])
            for address in (*addresses, f"/runs?run={run['id']}"):
                assert_usable(page, address)
                offered.update(page.evaluate(POSTED_TO))
        finally:
            running.terminate()
    assert offered == set(actions.ACTIONS)


def test_the_pages_that_refuse(page):
    assert_usable(page, f"/signals?id={LONG}", status=404)
    page.context.clear_cookies()
    assert_usable(page, "/", status=401)


@pytest.mark.parametrize("theme", ["dark", "light"])
def test_what_appears_over_a_page(page, theme):
    page.evaluate("theme => document.documentElement.style.colorScheme = theme", theme)
    page.get_by_label("Title").fill("Hello")
    for recipient, words in (("nobody", "Not done"), ("cto", "Sent")):
        page.get_by_label("To", exact=True).fill(recipient)
        page.get_by_role("button", name="Send", exact=True).click()
        expect(page.locator("#said")).to_contain_text(words)
        assert not serious_findings(page)
    page.get_by_role("button", name="Keys").click()
    assert not serious_findings(page)
