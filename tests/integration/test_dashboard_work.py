"""Team, Board, Runs and Knowledge in a real browser."""

import pytest

from tests.adapters.agents.contract import Bench, holding
from tests.integration.browser import expect
from tests.integration.model_server import Model
from tests.web.test_knowledge import note

pytestmark = pytest.mark.integration


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def accept_questions(page):
    page.on("dialog", lambda dialog: dialog.accept())


def status(office):
    return office.json("task", "list")[0]["status"]


def test_a_double_click_on_pause_leaves_the_role_paused_with_its_reason(office, page):
    page.goto("/team")
    page.get_by_label("Reason to pause cto").fill("Until May")
    button(page, "Pause cto").hover()
    page.mouse.down()
    page.mouse.up()
    # The slowest double click: the page has changed before its second half.
    expect(button(page, "Resume cto")).to_be_visible()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    button(page, "Pause cmo").dblclick()
    expect(button(page, "Resume cmo")).to_be_visible()
    expect(page.locator("#role-cto")).to_contain_text("paused: Until May")
    assert (len(office.events("brake.applied")), office.events("brake.lifted")) == (2, [])


def test_a_superseded_note_and_an_unsealed_edit_are_marked(office, page):
    note(office, "library/old", "# Old price\nFive dollars.")
    note(office, "library/new", "# New price\nSix dollars.", "supersedes: [old]\n")
    note(office, "kernel/rule", "# The rule\nNever spam.")
    office.act("founder", "kb", "seal")
    note(office, "kernel/rule", "# The rule\nAlways spam.")
    page.goto("/knowledge")
    page.locator(".shelved", has_text="not sealed").click()
    expect(page.locator("#document div.prose")).to_contain_text("Never spam.")
    expect(page.locator("#document details")).to_contain_text("+Always spam.")
    page.locator(".shelved", has_text="superseded").click()
    expect(page.locator("#document")).to_contain_text("No role is given it")
    page.get_by_role("link", name="Read company/library/new.md").click()
    expect(page.locator(".prose")).to_contain_text("Six dollars.")


def test_a_task_is_added_dragged_refused_and_edited_by_pointer(office, page):
    page.goto("/board")
    page.get_by_label("Title", exact=True).fill("Calendar feed")
    button(page, "Add").click()
    expect(page.locator("#said")).to_contain_text("Told cpo")
    page.locator(".card").drag_to(page.get_by_role("region", name="Review"))
    button(page, "Move").click()
    expect(page.locator("#said")).to_contain_text("needs a pull request")
    assert status(office) == "new"
    page.locator("[name=pr]").fill("12")
    button(page, "Move").click()
    expect(page.locator("#moving")).to_have_count(0)
    page.get_by_role("region", name="Review").locator(".card h3 a").click()
    page.locator("#editing summary").click()
    page.locator("#editing [name=priority]").select_option("high")
    button(page, "Save").click()
    expect(page.locator("#said")).to_contain_text("Edited")
    (task,) = office.json("task", "list")
    assert (task["status"], task["pr"], task["priority"]) == ("pr_submitted", "12", "high")


def test_a_task_is_assigned_and_moved_by_keyboard(office, page):
    office.json("task", "add", "Calendar feed")
    page.goto("/board")
    for key in ("j", "Shift+ArrowRight"):
        page.keyboard.press(key)
    expect(page.locator("#to-in_progress")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("#moving")).to_have_count(0)
    expect(page.locator("#said")).to_contain_text("Moved")
    for key in ("j", "m"):
        page.keyboard.press(key)
    page.get_by_label("Assign to").select_option("cto")
    button(page, "Assign").press("Enter")
    expect(page.locator(".card")).to_contain_text("cto")
    assert status(office) == "in_progress"


def test_a_run_shows_its_diff_and_is_undone_and_retried(office, page):
    office.agent("open('company/context/annual-plan.md', 'w').write('Reach nobody.\\n')")
    page.goto(f"/runs?run={office.json('run', 'cto')['id']}")
    expect(page.locator("#diff")).to_contain_text("+Reach nobody.")
    page.get_by_role("link", name="Undo…").click()
    page.get_by_label(
        "Restore it all the same"
    ).check()  # the file is protected, so the edit may be the founder's
    page.get_by_label("Note").fill("Leave the plan alone.")
    button(page, "Undo this run").click()
    expect(page.locator("#receipt")).to_contain_text("The founder undid it")
    assert office.read("company/context/annual-plan.md") == "Reach 500 organisers.\n"
    accept_questions(page)
    button(page, "Retry").click()
    expect(page.locator("#run")).to_contain_text("attempt 2")
    expect(page.locator("#diff")).to_contain_text("+Reach nobody.")
    assert len(office.json("runs")) == 2


def test_a_real_agents_log_grows_stop_ends_it_and_the_cost_is_the_command_lines(office, page):
    accept_questions(page)
    with Model() as model:
        bench = Bench(office, model, "claude")
        model.input_tokens = 50_000
        model.play(
            "until test -e go; do sleep 0.1; done; echo $((111 * 111))", holding(bench.workdir / "held")
        )
        # A dashboard of its own, so that its agent gets the environment that was built from scratch.
        with office.spawn("dashboard", "--port", "0", env=bench.env) as dashboard:
            try:
                page.goto(dashboard.stdout.readline().split()[-1])
                page.get_by_role("link", name="Team", exact=True).click()
                button(page, "Run cto").click()
                page.get_by_role("link", name="manual run").click()
                expect(page.locator("#log")).to_contain_text("until test -e go")
                expect(page.locator("#log")).not_to_contain_text("12321")
                (bench.workdir / "go").touch()
                expect(page.locator("#log")).to_contain_text("time.sleep(600)")
                expect(page.locator("#log")).to_contain_text("12321")
                button(page, "Stop").click()
                expect(page.locator("#said")).to_contain_text("Stopped cto-")
                (run,) = office.json("runs")
                assert run["outcome"] == "interrupted" and run["cost_usd"] > 0.01
                expect(page.locator("#run-cost")).to_have_text(f"${run['cost_usd']:.2f}")
                assert page.locator("#run-cost").inner_text() in office.run("runs").out
            finally:
                dashboard.terminate()
        model.shutdown()
