"""The buttons that set work going or take it back, and editing a task's text, in a real browser."""

import pytest

from tests.integration.browser import expect
from tests.web.served import ASK, until

pytestmark = pytest.mark.integration


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_what_is_due_is_run_from_the_brief_and_its_failure_retried(office, page):
    office.write("protocols/schedules.yaml", "jobs:\n  count: {cron: '0 * * * *', command: [cat, numbers]}\n")
    office.json("tick")
    office.later(minutes=90)
    page.on("dialog", lambda question: question.accept())
    page.goto("/")
    expect(page.locator("#brief a[href='/runs?day=2026-04-06']")).to_be_visible()
    button(page, "Run what is due").click()
    expect(page.locator("#said")).to_contain_text("orgos serve")
    expect(button(page, "Retry")).to_be_visible()
    office.write("numbers", "42")
    page.reload()
    button(page, "Retry").click()
    page.wait_for_url("**/runs?run=*")
    expect(page.locator("main")).to_contain_text("42")
    until(lambda: office.events("run.ended")[-1]["outcome"] == "ok")


def test_a_lesson_is_reverted_from_the_brief(office, page):
    office.act("cto", "lesson", "add", "Never deploy on a Friday")
    button(page, "Revert").click()
    expect(page.locator("#said")).to_contain_text("Took back")
    assert office.json("lesson", "list", "cto") == []


def test_a_meeting_that_waits_is_held_now(office, page):
    office.agent("print('We charge.')")
    meeting = office.act("founder", "meeting", "start", "Charge?", "--with", "cto,cpo", "--rounds", "1")
    page.goto(f"/talk?meeting={meeting['id']}")
    button(page, "Hold it now").click()
    expect(page.locator("#conclusion")).to_contain_text("We charge.")


def test_a_text_is_saved_and_never_over_one_that_came_meanwhile(office, page):
    path = "company/tasks/feed.md"
    header = "---\ntitle: Feed\n---\n"
    office.write(path, f"{header}First\n")
    page.goto("/board?task=feed")
    page.locator("#editing summary").click()
    page.locator("[name=body]").fill("Mine </textarea>")
    button(page, "Save the text").click()
    expect(page.locator("#papers .prose")).to_have_text("Mine </textarea>")
    page.locator("[name=body]").fill("Mine again")
    office.write(path, f"{header}Theirs\n")
    expect(page.locator(".gone [name=body]")).to_have_value("Mine again")
    page.locator(".gone [name=body]").press("Control+Enter")
    expect(page.locator("#said")).to_contain_text("has changed")
    assert office.read(path) == f"{header}Theirs\n"


def test_a_one_way_door_asks_even_before_the_pages_script_has_come(office, page):
    office.act("cpo", *ASK)
    held = []
    page.route("**/static/forms.js", lambda route: held.append(route))  # noqa: PLW0108 - it takes no built-in
    page.goto("/", wait_until="commit")
    button(page, "Approve").dblclick()
    asked = []
    page.on("dialog", lambda question: (asked.append(question.message), question.accept()))
    held[0].continue_()
    expect(page.locator("#said")).to_contain_text("Told cpo")
    (question,) = asked
    assert "one-way door" in question
