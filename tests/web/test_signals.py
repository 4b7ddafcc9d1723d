"""The Signals page: its lists, counts and filters, and what its buttons do."""

import re

from tests.web.served import form_fields


def listed(web, **query):
    """The ids in the list, having checked that the count beside the chosen view agrees."""
    page = web.page("/signals", **query)
    ids = re.findall(r'id="signal-(.*?)"', page)
    assert int(re.search(r'aria-current="true">\w+ <small>(\d+)', page)[1]) == len(ids)
    return ids


def test_filters_narrow_every_view_and_each_count_is_its_list(office, web):
    office.write("signals/a.md", "To: cto\nType: bug\nSLA: 1h\n\nFeed broken")
    office.write("signals/b.md", "To: cmo\nSLA: 2h\n\nFeed post")
    office.write("signals/c.md", "To: cmo\n\nOther")
    office.run("state", "refresh")
    office.later(hours=3)
    assert listed(web, q="feed") == listed(web, show="late") == ["a", "b"]
    assert listed(web, type="bug") == listed(web, colour="red") == ["a"]
    assert listed(web, show="late", **{"for": "cmo"}) == ["b"]
    for signal in ("b", "c", "a", "c"):
        office.later(minutes=1)
        web.do("done" if signal in office.signals() else "reopen", id=signal)
    assert listed(web, show="closed") == ["a", "b"]
    assert listed(web, show="closed", **{"for": "cmo"}) == ["b"]


def test_a_signal_that_has_just_expired_is_among_the_closed(office, web):
    signal = office.send("cto", "Hello", "--expires", "1h")
    office.later(hours=2)
    assert (listed(web), listed(web, show="closed")) == ([], [signal])
    web.do("reopen", **form_fields(web.page("/signals", id=signal), f"reopen-{signal}"))
    assert (listed(web), listed(web, show="closed")) == ([signal], [])


def test_a_snoozed_signal_is_brought_back_and_forwarded(office, web):
    signal = office.send("cto")
    office.act("cto", "signal", "snooze", signal, "--until", "2d")
    assert listed(web, show="snoozed") == [signal]
    web.do("unsnooze", id=signal)
    assert listed(web, show="snoozed") == []
    assert office.signals()[signal]["notes"][-1]["what"] == "brought back"
    fields = form_fields(web.page("/signals", id=signal), f"handle-{signal}")
    assert "in the list beside the button" in web.do("forward", status=400, **fields)
    assert "It waits on cmo" in web.do("forward", to="cmo", text="Yours", **fields)
    web.do("done", status=409, **fields)
    assert office.signals()[signal]["waiting_on"] == ["cmo"]


def test_a_signal_that_no_writer_has_met_never_expires_on_a_warm_page(office, web):
    office.write("signals/soon.md", "To: cto\nExpires: 2h\n\nRead this")
    assert "at the earliest" in web.page("/signals", id="soon")
    office.write("signals/another.md", "To: cto\n\nSaved since")
    assert listed(web, q="Saved") == ["another"]
    office.later(hours=3)
    assert "Read this" in web.page("/signals")
    office.json("tick")
    assert "at the earliest" not in web.page("/signals", id="soon")


def test_no_weekday_stands_for_two_days(office, web):
    signal = office.send("cto", "Hello", "--sla", "1h", "--expires", "7d")
    office.later(days=3)
    assert "due Mon 10:00, expires 13 Apr 09:00" in web.page("/signals", id=signal)


def test_an_unmet_signal_follows_an_edit_to_the_roles_on_a_warm_page(office, web):
    office.write("roles/cto.md", "---\naliases: [builder]\n---\nYou build it.\n")
    office.write("signals/feed.md", "To: builder\n\nFeed")
    assert listed(web, **{"for": "cto"}) == ["feed"]
    office.write("roles/cto.md", "You build it.\n")
    office.write("roles/cpo.md", "---\naliases: [builder]\n---\nYou decide.\n")
    assert listed(web, **{"for": "cpo"}) == ["feed"]
