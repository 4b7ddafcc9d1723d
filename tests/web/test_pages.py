"""What each page shows, and what its forms do."""

import re
import time

from orgos.web import actions
from tests.web.served import ASK, until

PAGES = ("/", "/team", "/board", "/signals", "/runs", "/knowledge", "/talk")


def test_looking_changes_nothing_and_an_empty_page_says_what_to_do(office, web):
    before = office.tree()
    assert "send a signal" in web.page("/")
    assert "orgos task add" in web.page("/board")
    assert "Send one" in web.page("/signals")
    assert "Run a role" in web.page("/runs")
    assert "Try other words" in web.page("/knowledge", q="zebra")
    assert "Reset all" in web.page("/team")
    assert office.tree() == before


def test_a_bad_file_or_address_is_named_and_stops_nothing_else(office, web):
    office.write("signals/bad.md", "To: nobody\n\nHello")
    office.write("company/tasks/bad.md", "---\nstatus: sideways\n---\nHello")
    office.write("roles/a.md", "---\nreports_to: b\n---\n")
    office.write("roles/b.md", "---\nreports_to: a\n---\n")
    assert "signals/bad.md" in web.page("/signals")
    assert "sideways" in web.page("/board")
    assert 'class="person" href="/team?role=b"' in web.page("/team")
    for address in (
        "/signals?id=x",
        "/signals?for=x",
        "/board?task=x",
        "/runs?run=x",
        "/runs?day=0001-01-01",
        "/tasks",
    ):
        missing = web.get(address)
        assert missing.status_code == 404 and 'aria-label="Pages"' in missing.text
    office.write("company/company.yaml", "timezone: Mars/Base")
    office.write("protocols/schedules.yaml", "jobs: [")
    for path in ("/", "/team", "/runs"):
        assert all(f"{name}.yaml:1" in web.page(path) for name in ("company/company", "protocols/schedules"))
    assert all(web.page(path, page="x", measure="x") for path in PAGES)


def test_an_answer_reaches_the_asker_once_and_a_note_cannot_change_its_verb(office, web):
    office.act("cpo", *ASK)
    number = re.search(r'name="n" value="(\d+)"', web.page("/"))[1]
    assert "Nothing was changed" in web.do("answer", status=400, n=number, text="Perhaps")
    assert "Rejected" in web.do("answer", n=number, verb="no", text="problem with the dates")
    assert "settled already" in web.do("answer", status=400, n=number, verb="yes")
    (verdict,) = office.signals("--for", "cpo").values()
    assert "problem with the dates" in verdict["body"]


def test_a_signal_is_sent_answered_in_its_thread_and_reopened(office, web):
    assert "Did you mean 'cto'" in web.do("send", status=400, to="ctoo", title="Hello")
    web.do("send", to="cto, growth", title="Héllo 你好", body="a\r\nb", priority="high", wake="on")
    (sent,) = office.signals().values()
    assert (sent["from"], sent["to"], sent["body"], sent["wake"]) == (
        "founder",
        ["cto", "growth"],
        "a\nb",
        True,
    )
    asked = office.act("cpo", "signal", "send", "--to", "founder", "--title", "Which day?")["id"]
    assert web.do("reply", id=asked, text="On **Friday**") == "Replied to cpo."
    assert "<strong>Friday</strong>" in web.page("/signals", id=asked)
    assert "Which day?" in web.page("/signals", show="closed")
    web.do("reopen", id=asked)
    assert asked in office.signals()
    web.do("done", id=asked)
    assert asked not in office.signals()


def test_a_form_that_lacks_a_field_or_is_too_large_changes_nothing(office, web):
    for action in actions.ACTIONS:
        assert web.do(action, status=400)
    assert "1 MiB" in web.do("send", status=413, to="cto", body="x" * 5_000_000)
    assert not office.events()


def test_an_sla_bar_fills_and_says_how_late(office, web):
    office.send("cto", "Hello", "--sla", "4h")
    for hours, width, words in ((2, 25, "2h left"), (4, 75, "2h late"), (6, 100, "8h late")):
        office.later(hours=hours)
        assert re.search(rf"(?s)width: {width}\.0%.*{words}", web.page("/signals"))


def test_long_lists_are_paged_and_the_board_has_the_newest_change_first(office, web):
    for n in range(45):
        office.write(f"signals/s{n:02}.md", "To: cto\nCreated: 2026-04-06 08:00\n\nHello")
        office.write(f"company/tasks/t{n:02}.md", "---\ntitle: Hello\nstatus: approved\nassignee: cto\n---\n")
    pages = [re.findall(r'id="signal-(s\d+)"', web.page("/signals", page=n)) for n in (1, 2)]
    assert (len(pages[0]), sorted(pages[0] + pages[1])) == (40, [f"s{n:02}" for n in range(45)])
    office.run("state", "refresh")
    office.later(minutes=5)
    office.act("founder", "task", "move", "t30", "pending")
    cards = re.findall(r'id="task-(t\d+)"', web.page("/board"))
    assert (len(cards), cards[0]) == (20, "t30")
    assert "t44" in web.page("/board", **{"page-backlog": 3})


def test_a_role_is_run_paused_and_reset_and_its_card_and_costs_follow(office, web):
    office.agent("""
        print("thinking hard", file=sys.stderr)
        json.dump({"tokens": 1200, "cost_usd": 0.25, "context_fill": 0.85}, open(os.environ["ORGOS_USAGE"], "w"))
    """)
    office.send("growth")

    def card(role):
        return re.search(rf'(?s)id="role-{role}".*?</article>', web.page("/team"))[0]

    web.do("run", role="analyst")
    (run,) = until(lambda: [run for run in office.json("runs") if run["outcome"]])
    assert all(fact in card("analyst") for fact in ("1 signal", "$0.25", 'chip red">85%'))
    assert "thinking hard" in web.page("/runs", run=run["id"])
    assert "$0.25" in web.page("/runs").partition('id="cost"')[2]
    web.do("pause", role="analyst")
    assert "Resume" in card("analyst")
    web.do("resume", brake="role:analyst")
    assert web.do("reset", role="all") == "Reset 5 conversations."
    assert all(fact in card("analyst") for fact in ("fresh", "Pause"))


def test_knowledge_is_searched_and_read(office, web):
    office.write("company/deliverables/venues.md", "# Venues\nThe *library* seats forty.\n")
    assert "path=company/deliverables/venues.md" in web.page("/knowledge", q="seats")
    assert "<em>library</em>" in web.page("/knowledge", path="company/deliverables/venues.md")


def test_an_edit_in_place_is_seen_by_a_warm_page_and_by_an_open_one(office, web):
    office.write("signals/a.md", "To: cto\n\nFirst")
    time.sleep(2.1)  # only a file this old is trusted by its stamp
    assert "First" in web.page("/signals")

    def unchanged():
        version = re.search(r'data-version="&#34;(.*?)&#34;"', web.page("/signals"))[1]
        return web.get("/signals", headers={"If-None-Match": f'"{version}"'}).status_code == 304 and version

    version = until(unchanged)
    office.write("signals/a.md", "To: cto\n\nLater")
    assert "Later" in web.page("/signals")
    until(lambda: web.get("/signals", headers={"If-None-Match": f'"{version}"'}).status_code == 200)


def test_a_warm_page_sees_an_event_that_touches_no_file(office, web):
    signal = office.send("cto")
    time.sleep(2.1)
    assert "→ cto" in web.page("/signals")
    office.act("cto", "signal", "forward", signal, "cmo")
    assert "→ cmo" in web.page("/signals")


def test_the_timeline_has_the_slots_that_ran_that_are_owed_and_that_are_to_come(office, web):
    office.write("protocols/schedules.yaml", "jobs:\n  board: {cron: '0 9,12,15 * * *', do: state}\n")
    office.run("tick")
    office.later(hours=4)
    marks = re.findall(r'class="mark \w+" title="(.*?)"', web.page("/runs"))
    assert marks == ["09:00 ok", "12:00 owed", "15:00 planned"]


def test_a_button_names_its_option_and_a_question_shows_under_the_decision(office, web):
    options = ("--option", "From May", "--option", "Wait", "--recommend", "2")
    office.act("cpo", "decision", "ask", "Charge from May?", "--door", "one-way", "--why", "Asked", *options)
    page = web.page("/")
    assert 'value="option 2">Approve option 2: Wait<' in page and 'value="yes"' not in page
    assert "Rejects every option, and tells cpo not to go ahead." in page
    assert "Asked cpo" in web.do("answer", n=1, verb="ask", text="Name the <cost>")
    assert "Name the &lt;cost&gt;" in web.page("/")
