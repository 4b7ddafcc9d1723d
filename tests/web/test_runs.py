"""The timeline, a long log, and what becomes of a run that a page has started."""

import re

import pytest

from tests.web.served import client_of, form_fields, until


def test_failures_and_missed_slots_are_on_top_counted_and_one_click_away(office, web):
    office.write(
        "protocols/schedules.yaml",
        "jobs:\n  board: {cron: '0 9 * * *', do: state}\n  probe: {cron: '* * * * *', command: [test, -e, mended]}\n",
    )
    office.run("tick")
    office.write("mended", "")
    office.later(minutes=3)
    office.run("tick")
    office.later(days=1)
    (address,) = re.findall(r'href="(/runs\?day=2026-04-06[^"]*)">Mon 6 <span', web.page("/runs"))
    page = web.page(address.replace("&amp;", "&"))
    first_lane = page.split('class="lane"')[1]
    assert re.findall(r'class="mark (\w+)"', first_lane)[-1] == "red"
    assert all(words in page for words in ("All 5", "Failed 1", "Missed 2"))
    assert page.count('<tr id="run-') == 1
    assert web.page("/runs", day="2026-04-06", show="missed").count('<tr id="run-') == 2


@pytest.mark.slow
def test_a_log_goes_on_growing_past_what_is_kept_and_an_unreported_cost_is_unknown(office, web):
    office.agent("""
        print("noise\\n" * 150_000 + "first mark", flush=True)
        while not os.path.exists("go"):
            time.sleep(0.05)
        print("second mark", flush=True)
        time.sleep(600)
    """)
    run = web.do("run", role="cto").removeprefix("Started ").rstrip(".")
    until(lambda: "first mark" in web.page("/runs", run=run))
    office.write("go", "")
    until(lambda: "second mark" in web.page("/runs", run=run))
    assert web.do("stop", run=run).startswith(f"Stopped {run}.")
    assert office.json("runs", "show", run)["log"].count("second mark") == 1
    page = web.page("/runs", run=run)
    assert 'id="run-cost">unknown<' in page and "The cost of 1 run is unknown" in page


@pytest.mark.slow
def test_a_run_keeps_its_cost_when_the_dashboard_that_started_it_ends(office):
    office.agent("""
        with open(os.environ["ORGOS_USAGE"], "w") as usage:
            json.dump({"cost_usd": 0.25}, usage)
        open("begun", "w")
        time.sleep(600)
    """)
    with office.spawn("dashboard", "--port", "0") as dashboard:
        try:
            with client_of(dashboard.stdout.readline().split()[-1]) as web:
                web.do("run", role="cto")
                until((office.root / "begun").exists)
        finally:
            dashboard.terminate()
    (run,) = office.json("runs")
    assert (run["outcome"], run["cost_usd"]) == ("interrupted", 0.25)


def undo_page(web, run):
    """The form's hidden fields, and the boxes that it offers."""
    page = web.page("/runs", run=run, undo="yes")
    return form_fields(page, f"undo-{run}"), re.findall(
        r'type="checkbox" name="(\w+)"(?: id=".*?" value="(.*?)")?', page
    )


def test_an_undo_keeps_a_file_that_a_later_undo_can_still_restore(office, web):
    office.agent("open('company/a.md', 'w').write('A'); open('company/b.md', 'w').write('B')")
    run = office.json("run", "cto")["id"]
    fields, boxes = undo_page(web, run)
    assert boxes == [("keep", "company/a.md"), ("keep", "company/b.md")]
    assert "Left as they are: company/a.md." in web.do("undo", keep="company/a.md", **fields)
    assert [file.name for file in office.root.glob("company/?.md")] == ["a.md"]
    fields, boxes = undo_page(web, run)
    assert boxes == [("file", "company/a.md")]
    web.do("undo", file="company/a.md", **fields)
    assert not list(office.root.glob("company/?.md"))


def test_an_undo_restores_all_doubtful_files_at_once_and_never_offers_one_that_has_changed(office, web):
    paths = ["company/context/annual-plan.md", "company/context/identity.md", "protocols/knowledge-base.md"]
    before = [office.read(path) for path in paths]
    office.agent(f"for path in {paths}: open(path, 'w').write('Theirs')")
    run = office.json("run", "cto")["id"]
    office.write(paths[2], "Mine")
    fields, boxes = undo_page(web, run)
    assert boxes == [("file", paths[0]), ("file", paths[1]), ("all", "")]
    web.do("undo", all="on", **fields)
    assert [office.read(path) for path in paths] == [*before[:2], "Mine"]
