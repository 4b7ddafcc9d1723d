"""Today: answers, the brief's links and buttons, goals, being away, and what every page warns of."""

import html
import re
import time

from orgos.core.state import alerts
from orgos.web import site
from tests.web.served import ASK, form_fields

OPTIONS = ("--option", "From May", "--option", "Wait", "--recommend", "1")


def brief_line(web, words):
    lines = re.findall(r'(?s)<li id="line-.*?</li>', web.page("/"))
    (line,) = [html.unescape(line) for line in lines if words in line]
    return line


def press(web, line, action):
    form = re.search(rf'action="/do/{action}" id="(.*?)"', line)[1]
    return web.do(action, **form_fields(line, form))


def test_a_note_beside_a_button_is_never_parsed(office, web):
    office.act("cpo", *ASK, *OPTIONS)
    office.send("founder", "Another")
    note = "but only if option 2 fails. 2 yes"
    fields = form_fields(web.page("/"), "answer-1")
    assert "Approved option 1" in web.do("answer", verb="option 1", text=note, **fields)
    (verdict,) = office.signals("--for", "cpo").values()
    assert f"Their note: {note}" in verdict["body"]
    for verb in ("maybe", "option", "option x", "yes 2"):
        assert "is no answer" in web.do("answer", status=400, n=2, verb=verb)


def test_a_reply_that_opens_like_a_verb_is_sent_as_it_is(office, web):
    office.act("cpo", "signal", "send", "--to", "founder", "--title", "What shall I build?")
    web.page("/")
    assert web.do("answer", n=1, verb="text", text="Snooze buttons") == "Replied to cpo."
    assert [reply["body"] for reply in office.signals("--for", "cpo").values()] == ["Snooze buttons"]


def test_a_stale_or_repeated_form_is_refused(office, web):
    office.write("signals/pay.md", "To: founder\n\nPay $10?")
    fields = form_fields(web.page("/"), "answer-1")
    office.write("signals/pay.md", "To: founder\n\nPay $10?\nAnd each month.")
    assert "has changed" in web.do("answer", status=409, verb="done", **fields)
    web.do("send", status=400, once="key", to="nobody", title="Hello")
    web.do("send", once="key", to="cto", title="Hello")
    assert "sent already" in web.do("send", status=409, once="key", to="cto", title="Hello")
    assert len(office.signals()) == 2


def test_a_snoozed_item_is_listed_and_brought_back(office, web):
    office.act("cpo", *ASK)
    web.page("/")
    web.do("answer", n=1, verb="snooze", text="2d")
    assert "Drop the free plan?" not in web.page("/")
    web.do("unsnooze-item", **form_fields(web.page("/", show="snoozed"), "unsnooze-1"))
    assert [item["n"] for item in office.json("brief")["queue"]] == [1]
    assert "not snoozed" in web.do("unsnooze-item", status=400, n=1)


def test_each_line_of_the_brief_has_its_subject_and_its_remedy(office, web):
    late = office.send("cto", "Late `orgos dismiss x`", "--sla", "1h")
    lapsed = office.send("cmo", "Lapsed", "--expires", "2h")
    office.write("protocols/schedules.yaml", "jobs:\n  count: {cron: '0 * * * *', command: ['false']}\n")
    office.json("tick", code=None)
    office.later(hours=3)
    line = brief_line(web, "Late")
    assert f'href="/signals?id={late}"' in line and "for cto. Nobody is told." in line
    assert "/do/dismiss" not in line
    press(web, line, "done")
    press(web, brief_line(web, "Lapsed"), "reopen")
    assert list(office.signals()) == [lapsed]
    line = brief_line(web, "<strong>count</strong>")
    assert 'href="/runs?run=count' in line
    assert "run" in form_fields(line, re.search(r'id="(retry-.*?)"', line)[1])
    assert press(web, line, "dismiss") == "Dismissed count."


def test_a_goal_is_drawn_against_its_line_and_takes_a_value(office, web):
    terms = "start: 0\ntarget: 100\nfrom: 2026-04-01 09:00\nby: 2026-04-11 09:00"
    office.write("company/goals/users.md", f"---\ntitle: Users\nowner: cmo\n{terms}\n---\n")
    assert "behind" in web.do("report-goal", value="20", **form_fields(web.page("/"), "report-users"))
    page = web.page("/")
    assert 'class="plan" points="0.0,100.0 100.0,0.0"' in page
    assert 'class="values" points="0.0,100.0 50.0,80.0"' in page
    assert 'href="/#goal-users"' in brief_line(web, "Users")


def test_the_founder_leaves_and_comes_back_to_an_account(office, web):
    leaving = form_fields(web.page("/"), "away")
    assert "cpo gets the signals" in web.do("away", until="3d", deputy="cpo", **leaving)
    web.do("away", status=409, until="5d", **leaving)
    office.later(days=1)
    back = web.post("/do/come-back", data=form_fields(web.page("/"), "come-back"))
    assert office.json("away")["until"] is None
    assert "No agent ran." in web.page(back.headers["location"])
    assert 'href="/?since=2026-04-06T09' in brief_line(web, "while you were away")


def test_every_page_shows_a_dead_scheduler_and_errors_in_files(office, web):
    def pages():
        return [web.page(path, **{"path": "roles/cto.md"} if path == "/file" else {}) for path in site.PAGES]

    office.write("signals/bad.md", "To: nobody\n\nHello")
    assert all("No scheduler is running" in page and "signals/bad.md:1" in page for page in pages())
    (office.root / "signals/bad.md").unlink()
    office.run("tick")
    assert not any('id="no-scheduler"' in page or 'id="errors"' in page for page in pages())


def test_signals_that_no_writer_has_met_follow_the_roles_and_the_clock(office, web):
    office.write("signals/a.md", "To: cfo\n\nFor a new role")
    office.write("signals/b.md", "To: cto\nExpires: 2m\n\nUndated")
    time.sleep(2.1)  # only a file this old is kept between requests
    assert 'id="signal-a"' not in web.page("/signals")
    office.write("roles/cfo.md", "Count.")
    assert 'id="signal-a"' in web.page("/signals")
    office.write("signals/a.md", "To: cfo\n\nEdited")
    office.write("signals/c.md", "To: cto\n\nAdded")
    assert all(title in web.page("/signals") for title in ("Edited", "Added", "Undated"))
    office.later(minutes=3)
    assert "b" in office.signals()
    assert 'id="signal-b"' in web.page("/signals")


def test_a_warning_links_to_what_it_is_about(office, web):
    office.write("company/tasks/the-feed.md", "# The feed\n")
    links = {
        "skipped-qa-the-feed": "/board?task=the-feed",
        "overspent-cto": "/team?role=cto",
        "dropped-cmo-weekly-plan": "/team?role=cmo",
    }
    with office.company.write() as tx:
        for name in (*links, "github"):
            alerts.raise_alert(tx, name, f"Look at {name}.")
    for name, address in links.items():
        assert f'href="{address}"' in brief_line(web, f"Look at {name}.")
    assert "href" not in brief_line(web, "Look at github.")
