"""The dashboard in real Chromium."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.integration.browser import expect
from tests.web.served import ASK

pytestmark = pytest.mark.integration
PAGES = ("/", "/team", "/board", "/signals", "/runs", "/knowledge", "/talk")
HOSTILE = "<script>window.ran = 1</script><img src=x onerror='window.ran = 1'>"


def test_approving_a_decision_sends_its_asker_a_signal(office, page):
    office.act("cpo", *ASK)
    page.get_by_placeholder("Add a note").fill("From May.")
    page.once("dialog", lambda question: question.accept())
    page.get_by_role("button", name="Approve").click()
    expect(page.locator("#said")).to_contain_text("Told cpo")
    expect(page.locator("#queue")).to_contain_text("Nothing needs you")
    page.get_by_role("link", name="Signals", exact=True).click()
    page.locator(".signal", has_text="→ cpo").click()
    expect(page.locator("#thread")).to_contain_text("From May.")
    assert [signal["type"] for signal in office.signals("--for", "cpo").values()] == ["verdict"]


def test_an_edited_file_moves_its_card_without_a_reload(office, page):
    office.write("company/tasks/feed.md", "---\ntitle: Calendar feed\nstatus: new\n---\n")
    page.goto("/board")
    expect(page.get_by_role("region", name="Backlog")).to_contain_text("Calendar feed")
    page.evaluate("window.same = true")
    office.write("company/tasks/feed.md", "---\ntitle: Calendar feed\nstatus: in_progress\n---\n")
    expect(page.get_by_role("region", name="In Progress")).to_contain_text("Calendar feed")
    expect(page.get_by_role("region", name="Backlog")).not_to_contain_text("Calendar feed")
    assert page.evaluate("window.same")


def test_nothing_typed_is_lost_to_a_change_a_refusal_or_an_item_that_goes(office, page):
    first = office.send("founder", "Which day?")
    page.get_by_label("Title").fill("Half a tit")
    page.get_by_label("Priority").select_option("high")
    words = page.locator("#answer-1 textarea")
    words.fill("Fri")
    office.act("cpo", *ASK)
    expect(page.locator(".entry").first).to_contain_text("Drop the free plan?")
    page.keyboard.type("day")
    office.act("founder", "signal", "done", first)
    expect(page.locator(".gone")).to_be_visible()
    expect(words).to_have_value("Friday")
    page.get_by_label("To", exact=True).fill("nobody")
    page.get_by_role("button", name="Send", exact=True).click()
    expect(page.locator("#said")).to_contain_text("unknown recipient")
    expect(page.get_by_label("Title")).to_have_value("Half a tit")
    expect(page.get_by_label("Priority")).to_have_value("high")


def test_a_reply_half_typed_in_a_thread_outlasts_a_change(office, page):
    page.goto(
        f"/signals?id={office.act('cpo', 'signal', 'send', '--to', 'founder', '--title', 'When?')['id']}"
    )
    page.get_by_label("Your words").fill("Friday")
    office.send("cto", "Something else")
    expect(page.locator("#list")).to_contain_text("Something else")
    assert page.locator(".gone").count() == 0
    page.get_by_role("button", name="Reply").click()
    expect(page.locator(".message").last).to_contain_text("Friday")


def test_a_title_with_a_script_stays_text(office, page):
    body = f"{HOSTILE} ![far](https://example.com/a.png)"
    signal = office.send("founder", HOSTILE, "--body", body)
    task = office.json("task", "add", HOSTILE, "--body", body)["id"]
    office.write("company/deliverables/a.md", f"# {HOSTILE}\n{body}\n")
    office.write("roles/cto.md", f"---\ntitle: {HOSTILE}\n---\n")
    opened = (
        f"/signals?id={signal}",
        f"/board?task={task}",
        "/knowledge?q=far&path=company/deliverables/a.md",
    )
    for address in ("/", "/team", "/board", *opened):
        page.goto(address)
        expect(page.locator("main")).to_contain_text(HOSTILE)
        assert page.locator("main script, main img").count() == 0
        assert page.evaluate("window.ran") is None


def test_a_request_without_the_token_or_from_another_origin_is_refused(office, page, browser, tmp_path):
    home = page.url
    assert "token" not in home
    with browser.new_context() as stranger:
        assert stranger.new_page().goto(home).status == 401
    form = f'<form method="post" action="{home}do/send"><input name="to" value="cto"><button name="title" value="Hi">'
    (tmp_path / "other.html").write_text(form)
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as other:
        threading.Thread(target=other.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{other.server_port}/other.html")
        with page.expect_response(f"{home}do/send") as answer:
            page.get_by_role("button").click()
        other.shutdown()
    assert answer.value.status == 403
    assert not office.signals()


def test_it_is_worked_by_keyboard(office, page):
    for key in ("/", *"Hello", "Tab", *"cto", "Control+Enter"):
        page.keyboard.press(key)
    expect(page.locator("#said")).to_contain_text("Sent hello")
    for key in ("Escape", "4"):
        page.keyboard.press(key)
    page.wait_for_url("**/signals")
    for key in ("j", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#thread")).to_contain_text("Hello")


def test_no_page_is_wider_than_a_phone(office, page):
    long = "unbroken" * 12
    for n in range(26):
        office.write(f"roles/growth/{long[:40]}-{n}.md", f"---\nreports_to: cmo\ntitle: {long}\n---\n")
    office.send("founder", long, "--body", f"```\n{long}\n```", "--type", long[:40])
    office.json("task", "add", long)
    page.set_viewport_size({"width": 360, "height": 740})
    for address in PAGES:
        page.goto(address)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, address
