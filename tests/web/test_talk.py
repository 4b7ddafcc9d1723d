"""The Talk page."""

import pytest

from tests.web.served import form_fields, until


def test_a_role_answers_on_the_page_and_its_answer_waits_until_it_is_read(office, web):
    office.agent("print('By **Friday**')")
    web.do("talk", role="cto", text="When?")
    until(lambda: "<strong>Friday</strong>" in web.page("/talk", role="cto"))
    assert len(office.signals("--for", "founder")) == 1
    web.do("mark-read", **form_fields(web.page("/talk", role="cto"), "talk-cto"))
    assert not office.signals("--for", "founder")


def test_it_says_why_no_answer_comes(office, web):
    office.agent("sys.exit(3)")
    assert "empty" in web.do("talk", status=400, role="cto")
    web.do("talk", role="cto", text="When?")
    until(lambda: "cto gave no answer: its run" in web.page("/talk", role="cto"))
    office.act("founder", "pause", "cmo")
    assert "paused" in web.do("talk", role="cmo", text="And you?")


def test_a_role_that_cannot_start_is_not_said_to_run_now(office, web):
    office.agent("print('Hello')")
    office.act("founder", "pause", "cmo", "--reason", "too dear")
    assert "Runs cto now" in web.page("/talk", role="cto")
    paused = web.page("/talk", role="cmo")
    assert "cmo cannot run now" in paused and "too dear" in paused and "Runs cmo now" not in paused
    office.write("company/company.yaml", "name: Acme\n")
    assert "no runner can start cto" in web.page("/talk", role="cto")


@pytest.mark.slow
def test_a_meeting_waits_for_a_paused_company_and_is_then_held_with_no_scheduler(office, web):
    office.agent("print('We charge.')")
    assert "two roles or more" in web.do("start-meeting", status=400, topic="Charge?", **{"with": "cto"})
    office.act("founder", "pause")
    assert "It waits" in web.do("start-meeting", topic="Charge?", rounds=1, **{"with": ["cto", "cpo"]})
    (meeting,) = office.json("meeting", "list")
    web.do("say-in-meeting", meeting=meeting["id"], text="Think of churn")
    office.act("founder", "resume")
    web.do("end-meeting", meeting=meeting["id"])
    until(lambda: "cto concludes</b>" in web.page("/talk", meeting=meeting["id"]))
    assert "Think of churn" in web.page("/talk", meeting=meeting["id"])
