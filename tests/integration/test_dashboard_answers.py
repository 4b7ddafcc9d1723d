"""In a real browser: the founder never answers the wrong thing, and Today, Signals and Talk can be used."""

import pytest

from tests.integration.browser import expect

pytestmark = pytest.mark.integration


def ask(office, title, *options):
    office.later(minutes=1)
    return office.act("cpo", "decision", "ask", title, "--door", "one-way", "--why", "Asked", *options)["id"]


def waiting(office):
    return [item["title"] for item in office.json("brief")["queue"]]


def entry(page, title):
    return page.locator(".entry", has_text=title)


def agree_to_all(page):
    questions = []
    page.on("dialog", lambda question: (questions.append(question.message), question.accept()))
    return questions


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_a_note_stays_with_its_decision_after_back(office, page):
    first = ask(office, "Alpha?")
    ask(office, "Beta?")
    ask(office, "Gamma?")
    entry(page, "Gamma?").wait_for()
    entry(page, "Beta?").locator("textarea").fill("Only for Beta")
    page.goto("/team")
    office.act("founder", "decision", "reject", first)
    page.go_back()
    expect(page.locator(".entry")).to_have_count(2)
    expect(entry(page, "Beta?").locator("textarea")).to_have_value("Only for Beta")
    expect(entry(page, "Gamma?").locator("textarea")).to_have_value("")


@pytest.mark.parametrize("button", ["Approve", "Reject"])
def test_a_double_click_or_a_slow_second_click_settles_one_decision(office, page, button):
    for title in ("Alpha?", "Beta?"):
        ask(office, title)
    agree_to_all(page)
    entry(page, "Beta?").wait_for()
    spot = middle(entry(page, "Alpha?").get_by_role("button", name=button))
    page.mouse.dblclick(*spot)
    expect(page).to_have_title("(1) Today · Acme")
    page.mouse.click(*spot)
    expect(page.locator(".settled")).to_have_count(1)
    page.mouse.move(1, 1)
    expect(page.locator(".entry")).to_have_count(1)
    assert waiting(office) == ["Beta?"]


def test_a_click_as_the_queue_changes_settles_what_it_was_aimed_at(office, page):
    first = ask(office, "Alpha?")
    ask(office, "Beta?")
    ask(office, "Gamma?")
    agree_to_all(page)
    entry(page, "Gamma?").wait_for()
    approve = entry(page, "Beta?").get_by_role("button", name="Approve")
    approve.hover()
    spot = middle(approve)
    office.act("founder", "decision", "reject", first)
    expect(page).to_have_title("(2) Today · Acme")
    page.mouse.click(*spot)
    expect(page.locator("#said")).to_contain_text("Approved: Beta?")
    assert waiting(office) == ["Gamma?"]


def test_a_button_names_its_option_asks_once_more_and_takes_its_note_as_text(office, page):
    ask(office, "Charge?", "--option", "From May", "--option", "Wait", "--recommend", "2")
    approve = page.get_by_role("button", name="Approve option 2: Wait")
    page.get_by_label("Your words on item 1").fill("but option 1 if we reach 300")
    page.once("dialog", lambda question: question.dismiss())
    approve.click()
    assert waiting(office) == ["Charge?"]
    questions = agree_to_all(page)
    approve.click()
    expect(page.locator("#said")).to_contain_text("Approved option 2 (Wait)")
    assert "Approves option 2 (Wait), and tells cpo" in questions[0]
    (verdict,) = office.signals("--for", "cpo").values()
    assert "but option 1 if we reach 300" in verdict["body"]


def test_a_question_on_a_decision_gets_its_answer_beneath(office, page):
    ask(office, "Charge?")
    page.get_by_label("Your words on item 1").fill("How much?")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#said")).to_contain_text("Asked cpo")
    (question,) = office.signals("--for", "cpo")
    office.act("cpo", "signal", "reply", question, "Five a month")
    expect(page.locator(".exchange")).to_contain_text("cpo: Five a month")


def test_a_nudge_reaches_the_recipient_of_an_overdue_signal_and_leaves_it_open(office, page):
    signal = office.act("cpo", "signal", "send", "--to", "cto", "--title", "Feed", "--sla", "1h")["id"]
    office.later(hours=3)
    page.goto(f"/signals?id={signal}")
    expect(page.locator(".effects")).to_contain_text("Sends your words to cpo, and closes it for cto.")
    page.get_by_label("Your words").fill("Today, please")
    page.get_by_role("button", name="Nudge cto").click()
    expect(page.locator(".message").last).to_contain_text("Today, please")
    assert signal in office.signals("--for", "cto")
    assert "Today, please" in [found["body"] for found in office.signals("--for", "cto").values()]
    assert not office.signals("--for", "cpo")


def test_done_with_a_note_does_the_same_on_today_and_on_signals(office, page):
    for role in ("cpo", "cmo"):
        signal = office.act(role, "signal", "send", "--to", "founder", "--title", f"Sign for {role}")["id"]
    for address, part, role in (("/", ".entry", "cpo"), (f"/signals?id={signal}", "#thread", "cmo")):
        page.goto(address)
        form = page.locator(part, has_text=f"Sign for {role}")
        form.locator("textarea").fill("Signed")
        form.get_by_role("button", name="Done").click()
        expect(page.locator("#said")).to_have_text(f"Replied to {role}.")
    left = sorted((found["to"], found["body"]) for found in office.signals().values())
    assert left == [(["cmo"], "done: Signed"), (["cpo"], "done: Signed")]


def test_a_long_title_is_kept_and_the_page_says_where(office, page):
    title = "word " * 60 + "end"
    page.get_by_label("Title").fill(title)
    page.get_by_label("To", exact=True).fill("cto")
    page.get_by_role("button", name="Send", exact=True).click()
    expect(page.locator("#said")).to_contain_text("opens the body")
    assert [found["body"] for found in office.signals().values()] == [title]


def test_a_conversation_and_a_meeting_go_on_without_a_reload(office, page):
    office.agent("print('Friday, says', os.environ['ORGOS_ROLE'])")
    page.goto("/talk?role=cto")
    page.get_by_label("Your words to cto").fill("When?")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".said").last).to_contain_text("Friday, says cto")
    page.get_by_role("link", name="Call one").click()
    page.get_by_label("Topic").fill("When do we ship?")
    for role in ("cto", "cpo"):
        page.get_by_role("checkbox", name=role).check()
    page.get_by_label("Rounds").fill("1")
    page.get_by_role("button", name="Call it").click()
    expect(page.locator("#conclusion")).to_contain_text("Friday")
    expect(page.locator(".said")).to_have_count(2)
