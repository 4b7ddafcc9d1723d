"""Lines that could be dropped, text that orgos must read back, and files that could raise."""

import random
import shutil

import pytest

from orgos.files import times

CONFLICT = "<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> feature"
DATED = "---\nto: cpo\ncreated: 2026-04-06 08:00\n---\nPay the invoice\n"
PIECES = [
    *(
        CONFLICT,
        f"\\{CONFLICT}",
        "```",
        "````",
        "---",
        "...",
        "# Title",
        "To: cto",
        "status: done",
        "> quote",
    ),
    *("<!-- orgos:lessons -->", "<!-- /orgos:focus -->", "<!--", "{{ x }}", "key: [", '"', "'", "\\", "- a"),
    *("\r", "\r\n", "\t", "\0", "\x1b[31m", "\ufeff", "\u2028", "\x85", "日历", "🟢", "", " "),
]


def warnings(office):
    return [(problem["line"], problem["message"]) for problem in office.json("check")["problems"]]


@pytest.mark.parametrize(
    ("written", "line"),
    [
        ("To: cpo\n\nPriority: critical\n\nThe site is down", 3),
        ("---\nto: cpo\n---\n# Down\n**SLA:** 1h\n", 5),
        ("To: cpo\nThe site is down\nExpires: 2026-04-07\n", 3),
    ],
)
def test_a_key_below_a_signals_header_is_named(office, written, line):
    office.write("signals/down.md", written)
    ((at, message),) = warnings(office)
    assert (at, "is below the header" in message) == (line, True)


def test_prose_that_looks_like_a_key_is_not(office):
    office.write("signals/down.md", "To: cpo\n\nStatus: all is well\nPriority: whatever you think\n")
    office.act("cto", "signal", "send", "--to", "cpo", "--body", "Status: done")
    office.write("roles/cto.md", "Mission: build it well.\nName: Ada\n")
    assert warnings(office) == []


@pytest.mark.parametrize("line", ["reports_to: cpo", "**Reports to:** cpo", "budget: 5"])
def test_a_roles_key_with_no_fence_is_named(office, line):
    office.write("roles/cto.md", f"{line}\n\nYou build it.\n")
    ((at, message),) = warnings(office)
    assert (at, "is not in a header" in message) == (1, True)


@pytest.mark.parametrize("closing", ["\n---\n", "\nAsk first: always.\nAnd be kind.\n---\n", "\n"])
def test_a_sentence_between_rules_is_no_header(office, closing):
    sentence = "Important: never deploy on a Friday."
    office.write("roles/cto.md", f"# CTO\n\n---\n{sentence}{closing}You build it.\n")
    office.write("company/tasks/feed.md", f"# Feed\n\n---\n{sentence}{closing}")
    assert sentence in office.run("boot", "cto").out
    assert sentence in office.run("task", "show", "feed").out
    assert warnings(office) == []


def test_a_sentence_in_a_real_header_is_named(office):
    office.write("roles/cto.md", "# CTO\n---\nreports_to: cpo\nImportant: never on a Friday.\n---\nBuild.\n")
    ((at, message),) = warnings(office)
    assert (at, "the role never sees its header" in message) == (4, True)


@pytest.mark.parametrize(
    ("written", "hours"),
    [("PT1440M", 24), ("1440 Minutes", 24), ("1000h 30m", 1000.5), ("1d 1440m", 48), ("1440分钟", 24)],
)
def test_four_digits_are_no_year_in_a_duration(written, hours):
    assert times.parse_deadline(written) == ("duration", hours * 3600)


@pytest.mark.parametrize("written", ["2026年4月5日", "5 April 2026", "2026 April 5 3pm", "2026-04-05"])
def test_a_date_is_still_no_duration(written):
    assert times.parse_deadline(written).kind in ("date", "wall")


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_closed_signal_that_is_restored_stays_closed(office, by_hand):
    office.write("signals/invoice.md", DATED)
    office.run("tick")
    if by_hand:
        office.write("signals/invoice.md", DATED.replace("to:", "status: done\nto:"))
        office.run("tick")
    else:
        office.act("cpo", "signal", "done", "invoice")
    office.write("signals/invoice.md", DATED)
    assert office.signals() == {}
    office.run("tick")
    assert list(office.signals("--all")) == ["invoice"]
    office.write("signals/invoice.md", DATED.replace("the invoice", "another"))
    assert list(office.signals()) == ["invoice@2"]


def test_a_jobs_output_keeps_its_paths_and_its_conflict_markers(office):
    root = office.root
    elsewhere = f"{root}-site/index.html /mnt{root}/a.md file://{root}/a.md {root}.zip '{root} 2/a.md'"
    office.write("say.txt", f"{elsewhere}\n{root}/a.md '{root}' {root}/\n{CONFLICT}\n")
    office.write("protocols/signals.yaml", "types: {built: {to: cmo}}\n")
    office.write(
        "protocols/schedules.yaml", 'jobs: {site: {cron: "0 * * * *", command: cat say.txt, emits: built}}'
    )
    office.run("tick")
    office.later(hours=1)
    office.run("tick")
    assert f"{elsewhere}\na.md '.' ./\n{CONFLICT}" in list(office.signals().values())[-1]["body"]


def test_a_reply_that_quotes_a_conflict_arrives_as_it_was_written(office):
    key = office.act("cpo", "signal", "send", "--to", "cto", "--title", "Why?")["id"]
    office.act("cto", "signal", "reply", key, f"Look:\n{CONFLICT}")
    assert [signal["body"] for signal in office.signals().values()] == [f"Look:\n{CONFLICT}"]


def ways_to_write(office, words):
    """Each command that takes text, as its actor and arguments, and the command by which its reader gets that."""

    def signal(kind="message"):
        return office.act("cpo", "signal", "send", "--to", "cto", "--title", "Hi", "--type", kind)["id"]

    def task():
        return office.act("cpo", "task", "add", "Feed")["id"]

    def question(title):
        return office.act("cpo", "decision", "ask", title, "--door", "one-way", "--why", "Money")["id"]

    boot = ("boot", "cpo")
    note = ("kb", "add", "Zebras", "--tags", "a")
    yield "cto", ("signal", "send", "--to", "cpo", "--body", words), boot
    yield "cto", ("signal", "send", "--to", "cpo", "--title", words, "--key", words), boot
    yield "founder", ("tell", "cpo", words), boot
    yield "cto", ("signal", "reply", signal(), words), boot
    yield "cto", ("signal", "done", signal("built"), "--note", words), boot
    key = signal()
    yield "cto", ("signal", "forward", key, "cpo", "--note", words), ("signal", "show", key)
    yield "founder", ("decision", "approve", question("Charge?"), "--note", words), boot
    yield (
        "cto",
        ("decision", "ask", "Hire?", "--door", "one-way", "--why", words),
        ("decision", "show", "hire"),
    )
    yield "cto", ("task", "add", "Login", "--body", words), ("task", "show", "login")
    key = task()
    yield "cpo", ("task", "move", key, "approved", "--to", "cpo", "--note", words), boot
    yield "cpo", ("remember", words), boot
    yield "cpo", ("lesson", "add", words), boot
    yield "founder", ("state", "set", "--stage", words), boot
    yield "cpo", (*note, "--body", words), ("kb", "search", "zebras")


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 25))])
def test_whatever_text_a_command_accepts_reaches_its_reader(office, seed):
    chance = random.Random(seed)
    office.write("protocols/signals.yaml", "types: {built: {to: cto, then: launch}, launch: {to: cpo}}\n")
    office.write("roles/cpo.md", "---\nboot_tokens: 90000\n---\nYou decide.\n")
    lines = [CONFLICT] if seed == 0 else chance.choices(PIECES, k=chance.randint(1, 4))
    lines.insert(chance.choice([0, len(lines)]), "MARK")
    accepted = 0
    for number, (actor, writing, reading) in enumerate(ways_to_write(office, "\n".join(lines))):
        mark = f"mark{number}x"
        *flags, last = (word.replace("MARK", mark) for word in writing)
        # A text that starts with a dash is passed as a user would have to.
        arguments = [*flags, last] if flags[-1].startswith("--") else [*flags, "--", last]
        office.run("boot", "cto")
        office.run("boot", "cpo")
        verb = 1 if writing[0] in ("tell", "remember") else 2
        result = office.run(*arguments[:verb], "--as", actor, *arguments[verb:], code=None)
        assert result.code in (0, 1), result
        if result.code == 0:
            accepted += 1
            assert mark in office.run(*reading).out, writing
        assert office.run("check", code=None).code == 0, writing
    assert accepted > number / 2


@pytest.mark.parametrize("line", ['workdir: "a\\0b"', "workdir: a\0b", 'reads: ["a\\0"]', 'model: "\\0"'])
def test_a_nul_in_a_header_is_named(office, line):
    office.agent("print('done')")
    office.write("roles/cto.md", f"---\n{line}\n---\nYou build it.\n")
    assert "roles/cto.md:2" in office.run("check", code=1).out
    assert "roles/cto.md:2" in "".join(office.run("run", "cto", code=1)[1:])
    office.run("boot", "cpo")


@pytest.mark.parametrize(
    ("field", "value"),
    [("to", "5"), ("to", '["\\ud800"]'), ("extra", "NaN"), ("due", '"9999-12-31T23:59:59-12:00"')],
)
def test_a_damaged_value_in_the_journal_is_named_and_all_else_goes_on(office, field, value):
    office.send("cpo")
    (month,) = office.root.glob("company/journal/*/*.jsonl")
    month.write_text(month.read_text().removesuffix("}\n") + f', "{field}": {value}}}\n')
    shutil.rmtree(office.root / ".orgos")
    assert " skipped" in office.run("check").out
    assert "Hello" in office.run("boot", "cpo").out
    office.run("brief")


@pytest.mark.parametrize("damage", ['"max_tokens": "lots"', '"day": 7'])
@pytest.mark.parametrize("has_ended", [True, False])
def test_damaged_data_of_a_run_is_named_by_its_line_and_all_else_goes_on(plant, damage, has_ended):
    plant.run("run", "cmo")
    plant.run("run", "cto")
    (month,) = plant.root.glob("company/journal/*/*.jsonl")
    lines = month.read_text().splitlines(keepends=True)
    number = max(number for number, line in enumerate(lines, 1) if '"run.started"' in line)
    lines[number - 1] = lines[number - 1].removesuffix("}}\n") + f", {damage}}}}}\n"
    month.write_text("".join(lines if has_ended else lines[:number]))
    shutil.rmtree(plant.root / ".orgos")
    place = f"{month.relative_to(plant.root)}:{number}:"
    costs = plant.run("costs")
    assert "cmo" in costs.out and place in costs.err
    assert place in plant.run("check").out and place in plant.run("brief").out
    plant.urgent("cpo")
    plant.run("tick")
    assert plant.woken[-1] == "cpo"


def test_missed_slots_with_a_damaged_zone_are_still_listed(plant):
    plant.jobs('hourly: {cron: "0 * * * *", role: cto}')
    plant.ticks(2, hours=3)
    (month,) = plant.root.glob("company/journal/*/*.jsonl")
    month.write_text(month.read_text().replace('"zone": "UTC"', '"zone": "Nowhere"'))
    assert "missed" in plant.run("runs").out


def test_a_circle_through_an_unreadable_note_is_no_crash(office):
    keys = "date: 2026-04-01\nauthor: cto\ntype: fact\ntags: [a]"
    office.write("company/library/new.md", f"---\n{keys}\nsupersedes: old\nsuperseded_by: old\n---\n# New\n")
    office.write("company/library/old.md", "---\ndate: soon\n---\n# Old\n")
    assert "old.md:2: error" in office.run("check", code=1).out


def test_a_boot_template_may_pick_any_step(office):
    office.write("templates/boot.md.j2", "{{ steps[2].name }} {{ steps[6].n }}\n")
    assert warnings(office) == []
    office.write("templates/boot.md.j2", "{{ steps[7].name }}\n")
    assert "boot.md.j2" in office.run("check", code=1).out


@pytest.mark.parametrize("value", ["true", "[a, [b]]", "{a: 5}"])
def test_channels_of_any_shape_stop_no_run(plant, value):
    plant.append("company/company.yaml", f"channels: {value}\n")
    assert "company.yaml" in plant.run("check", code=1).out
    plant.run("run", "cto")
    assert len(plant.launched) == 1


def test_a_move_to_the_same_status_keeps_its_note_and_refuses_a_report(office):
    key = office.act("cpo", "task", "add", "Feed")["id"]
    office.write("report.md", "All is well.\n")
    move = ("task", "move", key, "new", "--pr", "7", "--as", "cpo")
    assert "takes no report" in office.refused(*move, "--report", "report.md")
    office.run(*move, "--note", "Opened early")
    assert "Opened early" in office.run("task", "show", key).out
