"""A signal's life."""

import os

import pytest

ROUTES = """\
    types:
      pipeline-done: {to: [cmo, growth], sla: 24h, then: launch-review}
      launch-review: {to: cpo}
      incident: {to: cto, sla: 1h, escalate_to: founder}
      ping: {to: cto, then: ping}
"""


@pytest.fixture(autouse=True)
def routes(office):
    office.write("protocols/signals.yaml", ROUTES)


def of_type(office, kind):
    return [signal for signal in office.signals("--all").values() if signal["type"] == kind]


def send(office, kind, *options):
    return office.json("signal", "send", "--type", kind, "--title", "Hello", *options)["id"]


def test_each_recipient_consumes_separately_and_then_follows_once(office):
    key = send(office, "pipeline-done")
    assert [
        [s["id"] for s in office.json("boot", role)["signals"]] for role in ("cmo", "analyst", "cto")
    ] == [[key], [key], []]
    assert office.act("cmo", "signal", "done", key, "--note", "Posted.")["waiting_on"] == ["growth"]
    assert not of_type(office, "launch-review")
    assert office.act("analyst", "signal", "done", key)["path"] == f"signals/archive/2026-04/{key}.md"
    office.act("analyst", "signal", "done", key)
    office.act("cmo", "signal", "reopen", key)
    office.act("founder", "signal", "done", key)
    (review,) = of_type(office, "launch-review")
    assert (review["to"], review["cause"], review["hops"], "cmo: Posted." in review["body"]) == (
        ["cpo"],
        key,
        1,
        True,
    )


def test_only_a_recipient_or_the_founder_consumes(office):
    office.run("boot", "cpo")
    assert "not waiting on cpo" in office.refused("signal", "done", office.send("cto"), "--as", "cpo")


def test_colours_and_expiry_turn_at_their_instants(office):
    key = office.send("cto", "x", "--sla", "1h", "--expires", "3h")
    seen = []
    for time in ("10:00:00", "10:00:01", "10:59:59", "11:00:00", "12:00:00"):
        office.at(f"2026-04-06T{time}")
        signal = office.json("signal", "show", key)
        seen.append(signal["colour"] if signal["state"] == "open" else signal["state"])
    assert seen == ["green", "yellow", "yellow", "red", "expired"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--to", "ctoo"], "Did you mean 'cto'"),
        ([], "no recipient"),
        (["--to", "cto", "--priority", "huge"], "critical"),
        (["--to", "cto", "--sla", "24"], "24h"),
        (["--to", "cto", "--expires", "2020-01-01"], "expired"),
        (["--to", "cto", "--body", "x" * 1_100_000], "1 MiB"),
    ],
)
def test_a_bad_send_creates_nothing(office, options, cause):
    before = office.tree()
    assert cause in office.json("signal", "send", "--title", "x", *options, code=1)["error"]["message"]
    assert office.tree() == before


def test_a_title_cannot_add_a_key(office):
    key = office.send("cto", "x\nto: founder\n---\nstatus: done", "--body", "---\nto: cmo\n---")
    signal = office.signals()[key]
    assert (signal["to"], signal["state"], signal["body"]) == (["cto"], "open", "---\nto: cmo\n---")


def test_send_says_when_the_recipient_runs(office):
    office.write("protocols/schedules.yaml", "jobs:\n  g: {cron: 0 10 * * *, department: growth}\n")
    said = office.run("signal", "send", "--to", "analyst,cto", "--title", "x").err
    assert "analyst next runs Mon 06 Apr 10:00" in said
    assert "cto will never run" in said


def test_a_key_returns_the_open_signal(office):
    first = office.send("cto", "a", "--key", "disk")
    assert office.send("cto", "b", "--key", "disk") == first
    office.act("cto", "signal", "done", first)
    assert office.send("cto", "c", "--key", "disk") != first


def test_a_reply_consumes_answers_and_joins_the_thread(office):
    key = office.send("cto", "Can we?", "--as", "cpo")
    answer = office.act("cto", "signal", "reply", key, "Yes, by Friday.")
    assert (answer["to"], answer["from"], answer["wake"]) == (["cpo"], "cto", True)
    assert list(office.signals()) == [answer["id"]]
    office.act("cpo", "signal", "reply", answer["id"], "Thanks.")
    assert all(
        words in office.run("signal", "show", key).out for words in ("Can we?", "by Friday", "Thanks.")
    )


def test_forward_keeps_the_clock_and_snooze_hides_for_one_recipient(office):
    key = office.send("cto,cmo", "x", "--expires", "1d")
    due = office.signals()[key]["due"]
    moved = office.act("cto", "signal", "forward", key, "--to", "cpo", "--note", "YOURS")
    assert (moved["waiting_on"], moved["due"]) == (["cmo", "cpo"], due)
    assert "YOURS" in office.run("boot", "cpo").out
    office.act("cpo", "signal", "snooze", key, "2d")
    assert [len(office.json("boot", role)["signals"]) for role in ("cpo", "cmo")] == [0, 1]
    office.later(days=2)
    assert len(office.json("boot", "cpo")["signals"]) == 1


def test_an_expired_or_hand_closed_signal_can_be_reopened(office):
    content = "To: cto\nStatus: done\n\nHello"
    office.write("signals/a.md", content)
    expiring = office.send("cto", "x", "--expires", "1h")
    office.later(days=1)
    for key in ("a", expiring):
        assert office.act("cto", "signal", "reopen", key)["state"] == "open"
    office.run("tick")
    assert (office.signals().keys(), office.read("signals/a.md")) == ({"a", expiring}, content)
    assert office.json("brief")["expired_unhandled"] == []


def test_an_escalation_is_sent_once_and_settles_with_its_cause(office):
    key = send(office, "incident")
    for minutes, expected in ((60, 0), (1, 1), (600, 1)):
        office.later(minutes=minutes)
        office.run("tick")
        assert [s["to"] for s in of_type(office, "escalation")] == [["founder"]] * expected
    office.act("cto", "signal", "done", key)
    assert not office.signals()


def test_a_chain_stops_after_eight_hops_with_a_line_in_the_brief(office):
    send(office, "ping")
    while waiting := list(office.signals()):
        office.act("cto", "signal", "done", waiting[0])
    assert sorted(signal["hops"] for signal in of_type(office, "ping")) == list(range(9))
    assert "stopped after 8 hops" in office.run("brief").out


@pytest.mark.parametrize(
    ("edit", "follows"),
    [("status: Completed", 1), ("done_by: cmo, analyst", 1), ("status: cancelled", 0), ("expires: 1s", 0)],
)
def test_closing_by_hand_follows_up_unless_cancelled_or_expired(office, edit, follows):
    office.write("signals/a.md", "---\ntype: pipeline-done\n---\nOut")
    office.run("tick")
    office.write("signals/a.md", f"---\ntype: pipeline-done\n{edit}\n---\nOut")
    office.later(minutes=1)
    office.run("tick")
    assert ("a" in office.signals(), len(of_type(office, "launch-review"))) == (False, follows)
    assert ("Closed by hand while cmo, growth" in office.run("brief").out) == edit.startswith("status")


def test_once_met_only_an_edit_of_its_header_changes_a_signals_terms(office):
    file = office.write("signals/a.md", "---\ntype: incident\n---\nDown")
    office.write("signals/b.md", "To: all\n\nHello")
    office.run("tick")
    before = office.signals()
    office.later(minutes=30)
    office.write("protocols/signals.yaml", "types:\n  incident: {to: cmo, sla: 9d}\n")
    office.write("roles/new.md", "You are new.")
    file.write_text("---\ntype: incident\n---\nDown\n")
    assert office.signals() == before
    file.write_text("---\ntype: incident\nsla: 2h\n---\nDown")
    assert [office.signals()["a"][key] for key in ("to", "due")] == [["cto"], "2026-04-06T11:00:00+00:00"]


def test_an_old_draft_does_not_arrive_expired(office):
    os.utime(office.write("signals/a.md", "To: cto\nExpires: 2d\n\nHello"), (1e9, 1e9))
    assert office.signals()["a"]["expires"] == "2026-04-08T09:00:00+00:00"


def test_a_renamed_role_is_followed_and_a_gone_ones_share_passes_to_the_founder(office):
    key = office.send("cto,cmo")
    (office.root / "roles/cto.md").unlink()
    (office.root / "roles/cmo.md").unlink()
    office.write("roles/engineer.md", "---\naliases: cto\n---\nYou build it.")
    assert office.signals()[key]["waiting_on"] == ["engineer", "founder"]
    assert office.act("engineer", "signal", "done", key)["waiting_on"] == ["founder"]


def test_a_name_used_again_is_a_new_signal(office):
    for key in ("todo", "todo@2", "todo@3"):
        office.write("signals/todo.md", "To: cto\n\nThe same words")
        assert list(office.signals()) == [key]
        office.act("cto", "signal", "done", key)
    assert len(list((office.root / "signals/archive").rglob("*.md"))) == 3


def test_a_renamed_file_keeps_its_clock_and_a_deleted_one_is_withdrawn_until_it_returns(office):
    file = office.write("signals/a.md", "Type: pipeline-done\n\nOut")
    office.act("cmo", "signal", "done", "a")
    before = office.signals()["a"]
    office.later(hours=5)
    file = file.rename(file.with_name("b.md"))
    office.run("tick")
    assert office.signals("--all") == {"b": before | {"id": "b", "path": "signals/b.md", "notes": []}}
    file.unlink()
    assert "Withdrawn" in office.run("brief", "--save").out
    assert "Withdrawn" not in office.run("brief").out
    assert [s["state"] for s in office.signals("--all").values()] == ["withdrawn"]
    office.write("signals/b.md", "Type: pipeline-done\n\nOut")
    assert [office.signals()["b"][key] for key in ("created", "waiting_on")] == [
        before["created"],
        ["growth"],
    ]


def test_a_broken_signals_yaml_suspends_only_what_depends_on_it(office):
    key = send(office, "pipeline-done")
    office.write("protocols/signals.yaml", "types: {\n")
    office.write("signals/routed.md", "Type: incident\n\nDown")
    office.write("signals/direct.md", "Type: incident\nTo: cpo\n\nDown")
    assert [s["id"] for s in office.json("boot", "cpo")["signals"]] == ["direct"]
    office.act("founder", "signal", "done", key)
    assert not of_type(office, "launch-review")
    office.write("protocols/signals.yaml", ROUTES)
    office.run("tick")
    assert len(of_type(office, "launch-review")) == 1
    assert {office.signals()[name]["due"] for name in ("routed", "direct")} == {"2026-04-06T10:00:00+00:00"}


def test_where_a_primary_is_named_only_it_moves_files(office, monkeypatch):
    office.append("company/company.yaml", "primary: server\n")
    key = office.send("cto")
    assert office.act("cto", "signal", "done", key)["path"] == f"signals/{key}.md"
    monkeypatch.setenv("ORGOS_MACHINE", "server")
    office.run("tick")
    assert office.signals("--all")[key]["path"].startswith("signals/archive/")


def test_a_unique_prefix_serves_as_an_id(office):
    one = office.send("cto", "Feed one")
    office.send("cto", "Feed two")
    assert office.json("signal", "show", "feed-o")["id"] == one
    assert "several" in office.refused("signal", "show", "feed")


def test_an_archive_that_cannot_be_written_stops_nothing_and_is_named(office):
    office.write("signals/archive", "A file in the way.")
    key = office.send("cto")
    assert office.act("cto", "signal", "done", key)["state"] == "done"
    assert "A closed signal stays" in office.run("brief").out
    (office.root / "signals/archive").unlink()
    office.run("tick")
    assert office.signals("--all")[key]["path"].startswith("signals/archive/")
    assert "A closed signal stays" not in office.run("brief").out


@pytest.mark.parametrize(
    "name", [b"caf\xe9.md", b"a\nb.md", b"x" * 252 + b".md", "日历 feed.MD".encode()], ids=repr
)
def test_any_file_name_is_delivered_or_named(office, name):
    path = f"signals/{os.fsdecode(name)}"
    for _ in range(2):
        office.write(path, "To: cto\n\nHello")
        delivered = office.json("boot", "cto")["signals"]
        assert len(delivered) + len(office.json("check", code=None)["problems"]) == 1
        for signal in delivered:
            office.act("cto", "signal", "done", signal["id"])
        assert not office.signals()
        brief = office.spawn("brief")
        assert (brief.communicate()[1], brief.returncode) == ("", 0)


def test_nobody_sends_as_the_founder_by_saying_so(office):
    office.refused("signal", "send", "--to", "cto", "--title", "x", "--from", "Founder")


def test_a_yaml_file_that_an_editor_has_just_emptied_still_routes(office):
    office.run("tick")
    office.write("protocols/signals.yaml", "")
    assert office.json("signal", "send", "--type", "incident", "--title", "x")["to"] == ["cto"]


def test_what_the_header_says_beyond_its_keys_reaches_the_recipient(office):
    office.write("signals/a.md", "To: cto\nLink: https://example.com/12\nDue: 2h\n\nSee the link")
    office.write("signals/b.md", "<!-- draft -->\n---\nto: cto\ndescription: The whole\n  message\n---\n")
    page = office.run("boot", "cto").out
    assert all(
        words in page
        for words in ("> Link: https://example.com/12", "> description: The whole", ">   message")
    )
    assert "Due: 2h" not in page


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("# Down\nAll 500.\n\nTo: cto\n", "a.md:4: warning: 'To: cto' is below other text"),
        ("To: cto\n\nx".encode("utf-16-le"), "UTF-8"),
        ("To: cto\nNot before: 2026-06-01\nExpires: 2026-05-01\n\nx", "nobody would see it"),
        ("To: cto\nCreated: 2062-04-06\n\nx", "06 Apr 2062"),
        ("To: cto\nCc: cmo\n\nx", "a.md:2: warning: no copy is delivered"),
        ("To: cto\nType: incidnet\n\nx", "Did you mean 'incident'"),
        ("To: cto\nNot_befor: 2d\n\nx", "Did you mean 'not_before'"),
        ("To: cto\n\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> x\n", "a.md:3: error: has git's conflict markers"),
    ],
)
def test_a_slip_that_would_send_a_signal_astray_is_named(office, content, cause):
    office.append("company/company.yaml", "triage: cpo\n")
    office.write("signals/a.md", content)
    assert cause in office.run("check", code=None).out


def test_a_created_time_ahead_of_the_clock_does_not_hide_a_signal(office):
    office.write("signals/a.md", "To: cto\nCreated: 2026-04-06 17:00\n\nx")
    assert [signal["id"] for signal in office.json("boot", "cto")["signals"]] == ["a"]


def test_consuming_a_signal_that_was_edited_since_the_boot_shows_the_new_text(office):
    office.write("signals/a.md", "To: cto\n\nDo A")
    office.run("boot", "cto")
    office.append("signals/a.md", "\nAlso do B")
    assert "Also do B" in office.run("signal", "done", "a", "--as", "cto").err


@pytest.mark.parametrize(
    ("to", "sla", "expires"),
    [
        ("cto", "1h", "2026-04-13T09:00:00+00:00"),
        ("cto", "2d", "2026-04-13T09:00:00+00:00"),
        ("cto", "3d", "2026-04-15T09:00:00+00:00"),
        ("cto", "5d", "2026-04-21T09:00:00+00:00"),
        ("cto,founder", "5d", None),
    ],
)
def test_the_default_expiry_is_three_slas_and_at_least_seven_days(office, to, sla, expires):
    key = office.send(to, "x", "--sla", sla)
    assert office.signals()[key]["expires"] == expires


def test_the_founders_nudge_reaches_whom_a_signal_waits_on_and_leaves_it_open(office):
    signal = office.send("cto,cmo")
    assert office.act("founder", "signal", "nudge", signal, "Today, please")["waiting_on"] == ["cto", "cmo"]
    assert "Today, please" in [found["body"] for found in office.signals("--for", "cto").values()]
    assert "founder" in office.act("cmo", "signal", "nudge", signal, "You do it", code=1)["error"]["message"]


def test_a_role_ends_its_own_snooze_and_the_founder_everyones(office):
    signal = office.send("cto,cmo")
    for role in ("cto", "cmo"):
        office.act(role, "signal", "snooze", signal, "2d")
    assert office.act("cto", "signal", "unsnooze", signal)["state"] == "open"
    assert signal in office.run("boot", "cto").out
    assert signal not in office.run("boot", "cmo").out
    assert "not snoozed for cto" in office.refused("signal", "unsnooze", signal, "--as", "cto")
    office.act("founder", "signal", "unsnooze", signal)
    assert signal in office.run("boot", "cmo").out
