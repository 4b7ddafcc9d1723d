"""The brief, the evening report and the board."""

BOARD = "company/COMPANY-STATE.md"


def test_a_quiet_company_has_a_brief_with_no_sections(office):
    office.send("cto")
    assert office.run("brief").out.splitlines()[1:] == ["", "**Nothing needs you.** 1 signal open."]


def test_what_needs_the_founder_comes_first_then_answers_then_red_before_yellow(office):
    office.send("cto", "YELLOW", "--sla", "2h", "--priority", "critical")
    office.send("cmo", "RED", "--sla", "1h")
    office.send("founder", "YOURS")
    office.act("cpo", "signal", "done", office.send("cpo", "Asked", "--as", "founder"), "--note", "ANSWER")
    office.act("cpo", "signal", "reply", office.send("cpo", "Asked again", "--as", "founder"), "REPLY")
    office.later(hours=3)
    page = office.run("brief").out
    assert page.index("YOURS") < page.index("ANSWER") < page.index("🔴 **RED") < page.index("🟡 **YELLOW")
    assert page.index("REPLY") < page.index("ANSWER")
    assert "cmo, 2h late" in page
    assert [signal["title"] for signal in office.json("brief")["overdue"]] == ["RED", "YELLOW"]


def test_news_is_told_once_and_an_expiry_stays_until_it_is_dismissed(office):
    lapsed = office.send("cto", "LAPSED", "--expires", "1h")
    office.send("cmo", "HANDED", "--type", "pipeline-done", "--as", "cpo")
    office.later(hours=2)
    assert all("HANDED" in office.run("brief", *save).out for save in ([], ["--save"]))
    second = office.run("brief", "--save").out
    assert ("HANDED" in second, "LAPSED" in second) == (False, True)
    assert office.read("company/briefs/2026-04-06-morning-2.md") == second
    office.act("cto", "dismiss", lapsed, code=1)
    office.act("founder", "dismiss", lapsed)
    assert "LAPSED" not in office.run("brief").out


def test_a_failing_job_stays_until_it_runs_well(office):
    office.write(
        "protocols/schedules.yaml", "jobs:\n  backup: {cron: 0 9 * * *, command: [test, -e, disk]}\n"
    )
    office.run("tick")
    office.run("brief", "--save")
    assert [run["outcome"] for run in office.json("brief")["runs"]] == ["failed"]
    office.write("disk", "")
    office.later(days=1)
    office.run("tick")
    assert "backup" not in office.run("brief").out


def test_the_brief_says_when_no_tick_comes(office):
    office.run("tick")
    office.later(days=2)
    assert "The scheduler is not running" in office.run("brief").out


def test_the_brief_stays_within_sixty_lines_and_counts_the_rest(office):
    for number in range(100):
        office.write(
            f"signals/late{number}.md", "To: cto\nFrom: cpo\nType: pipeline-done\nCreated: 2026-04-02\n\nLate"
        )
        office.write(f"signals/gone{number}.md", "To: cto\nCreated: 2026-01-01\n\nGone")
        office.write(f"signals/mine{number}.md", "To: founder\n\nMine")
        office.write(f"signals/bad{number}.md", "To: nobody\n\nBad")
    lines = office.run("brief", "--save").out.splitlines()
    assert 55 <= len(lines) <= 60
    for section in "\n".join(lines).split("\n## ")[1:]:
        *entries, rest = section.strip().splitlines()[1:]
        assert rest.startswith(f"- and {100 - len(entries)} more")


def test_text_from_a_signal_stays_text(office):
    office.write(
        "signals/a`b.md", '---\nto: founder\ntitle: "<img src=x> ![a](http://x/y) \\e[2J\\n## Fake"\n---\nx'
    )
    page = office.run("brief").out
    assert not any(live in page for live in ("**<img", "](http", "\x1b", "\n## Fake"))


def test_the_evening_report_has_todays_work_and_tomorrows_runs(office):
    office.write(
        "protocols/schedules.yaml",
        "jobs:\n  tue: {cron: 0 9 * * 2, role: cto}\n  wed: {cron: 0 9 * * 3, role: cto}\n",
    )
    office.later(days=-1)
    office.act("cto", "signal", "done", office.send("cto", "YESTERDAY"))
    office.later(days=1)
    office.act("cto", "signal", "done", office.send("cto", "TODAY"))
    office.send("cmo", "HANDED", "--as", "cto")
    page = office.run("brief", "--evening").out
    assert [words in page for words in ("TODAY", "HANDED", "09:00 tue", "YESTERDAY", "wed")] == [
        True,
        True,
        True,
        False,
        False,
    ]


def test_the_board_changes_only_inside_its_blocks_and_stays_within_fifty_lines(office):
    own = ("\ufeff# Board\r\n" + "Mine.  \r\n" * 25).encode()
    office.write(BOARD, own)
    for number in range(60):
        office.write(f"signals/s{number}.md", "To: cto\n\n<!-- /orgos:pending -->\nTitle")
    office.run("state", "refresh")
    office.write(BOARD, (office.root / BOARD).read_bytes() + b"Below.\r\n")
    office.act("cpo", "state", "set", "--stage", "Beta", *[f"--priority=P{n}x" for n in range(30)])
    assert not office.json("state", "refresh")["changed"]
    board = (office.root / BOARD).read_bytes()
    assert board.startswith(own)
    assert all(words in board for words in (b"Below.\r\n", b"P29x", b"60"))
    assert board.count(b"\n") == board.count(b"\r\n") <= 50


def test_the_boot_shows_the_age_of_the_focus_and_the_brief_warns_after_three_days(office):
    office.act("cpo", "state", "set", "--stage", "Beta")
    office.later(days=3)
    assert "set 3d ago" in office.run("boot", "cto").out
    assert "stale" not in office.run("brief").out
    office.later(minutes=1)
    assert "stale" in office.run("brief").out


def test_a_board_with_half_a_block_is_left_alone(office):
    office.write(BOARD, "# Board\n<!-- orgos:pending -->\nMy own words.\n")
    assert f"{BOARD}:2" in office.refused("state", "refresh")
    assert "My own words" in office.run("boot", "cto").out
