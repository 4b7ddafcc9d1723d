"""Adding notes, their shelf life, and the review."""

import pytest

from orgos.features.knowledge import notes
from orgos.features.knowledge.search import likeness
from tests.features.deliverables.test_deliverables import deliver
from tests.features.knowledge.shelves import boot, found, note

CLAIM = "Rival charges twelve dollars a seat each month, billed yearly, with a free tier for small clubs."


def add(office, title, *options, code=0):
    return office.act("cto", "kb", "add", title, "--tags", "pricing", *options, code=code)


def test_add_writes_the_header_and_shows_the_nearest_notes(office):
    note(
        office,
        "library/seats",
        "# Our seats\nUnlike the rival we bill no seats each month, and small clubs are free.",
    )
    added = add(office, "Rival: prices #1", "--body", CLAIM, "--type", "Market data", "--confidence", "High")
    assert office.read(added["path"]) == (
        "---\ndate: 2026-04-06\nauthor: cto\ntype: market-data\ntags: [pricing]\nvalid_until: 2026-07-05\n"
        f"confidence: high\n---\n# Rival: prices #1\n\n{CLAIM}\n"
    )
    assert added["path"].startswith("company/inbox/2026-04-06-rival-prices-1-")
    assert added["nearest"][0] == {"path": "company/library/seats.md", "title": "Our seats"}


def test_add_takes_a_file_with_a_header_of_its_own(office):
    file = office.write(
        "draft.md", b"\xef\xbb\xbf---\r\ntags: a\r\nvalid_until: 2 weeks\r\n---\r\n# Hi\r\nThere\r\n"
    )
    written = office.read(office.act("cto", "kb", "add", "--file", file)["path"])
    assert written.endswith("tags: [a]\nvalid_until: 2026-04-20\n---\n# Hi\n\nThere\n")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--type", "judgement"], "--why"),
        (["--type", "rumour"], "fact, judgment"),
        (["--layer", "kernel"], "kb propose"),
        (["--layer", "../roles"], "inbox, library"),
        (["--valid-until", "2026-04-05"], "has passed"),
        (["--valid-until", "90"], "no unit"),
        (["--confidence", "7"], "high, medium"),
        (["--supersedes", "company/context/identity.md"], "unknown note"),
    ],
)
def test_the_check_before_writing(office, options, cause):
    assert cause in add(office, "Title", *options, code=1)["error"]["message"]
    assert not (office.root / "company/inbox").exists()


def test_a_role_that_has_not_booted_cannot_add(office):
    assert "has not booted" in office.refused("kb", "add", "Title", "--tags", "a", "--as", "cto")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (CLAIM, CLAIM.upper()),
        (CLAIM, CLAIM.replace("twelve", "fifteen")),
        (
            f"We looked at three competitors over several long weeks of spring. {CLAIM} Others hide theirs.",
            CLAIM,
        ),
        ("竞争对手每个座位每月收费十二美元，按年结算。", "竞争对手每个座位每月收费十二美元，按年结算的。"),
    ],
)
def test_a_near_duplicate_is_refused_unless_it_supersedes_or_is_distinct(office, old, new):
    first = add(office, "First", "--body", old)["path"]
    assert first in add(office, "Second", "--body", new, code=1)["error"]["message"]
    add(
        office,
        "Related",
        "--body",
        "Rival has a free tier, and we think that small clubs outgrow it quickly.",
    )
    add(office, "Second", "--body", new, "--distinct-from", first)
    assert office.json("kb", "review", "--dry-run")["findings"] == []


def test_a_superseded_note_is_kept_unchanged_and_leaves_search_and_boots_even_once_moved(office):
    office.write("roles/cto.md", "---\nreads: [company/inbox, company/library]\n---\nYou build it.")
    old = note(office, "inbox/old", f"{CLAIM} OLDWORD")
    before = old.read_bytes()
    new = add(office, "New prices", "--body", CLAIM, "--supersedes", "old")["path"]
    assert old.read_bytes() == before
    assert "superseded" in office.refused("kb", "promote", "old", "--as", "cto")
    assert "already" in add(office, "Third", "--supersedes", "old", code=1)["error"]["message"]
    promoted = office.act("cto", "kb", "promote", new)["path"]
    assert promoted == new.replace("inbox", "library")
    old.rename(office.root / "company/library/old.md")
    assert [hit["path"] for hit in office.json("kb", "search", "rival")] == [promoted]
    assert [hit["stale"] for hit in office.json("kb", "search", "oldword", "--stale")] == ["superseded"]
    assert "OLDWORD" not in boot(office)
    assert "New prices" in boot(office)


def test_a_note_lasts_to_the_end_of_its_day_in_the_companys_zone(office):
    office.write("company/company.yaml", "timezone: Asia/Shanghai\n")
    office.write("roles/cto.md", "---\nreads: company/library/*.md\n---\nYou build it.")
    note(office, "library/dated", "apple", valid_until="2026-04-06")
    note(office, "library/market", "apple", date="2026-01-06", tags="[market]")
    note(office, "library/lasting", "apple", date="2026-01-06", type="market-data", valid_until="never")
    office.at("2026-04-06T23:59:00+08:00")
    assert len(found(office, "apple")) == boot(office).count("apple") == 3
    office.later(minutes=1)
    assert (found(office, "apple"), boot(office).count("apple")) == (["lasting"], 1)
    assert len(found(office, "apple", "--stale")) == 3


def test_promotion_never_overwrites_and_takes_only_whole_notes(office):
    note(office, "inbox/twin", "new")
    kept = note(office, "library/twin", "old")
    office.write("company/inbox/bare.md", "no header")
    assert "could be" in office.refused("kb", "promote", "twin", "--as", "founder")
    assert "never overwritten" in office.refused("kb", "promote", "inbox/twin.md", "--as", "founder")
    assert "has no date" in office.refused("kb", "promote", "bare", "--as", "founder")
    assert kept.read_text().endswith("old\n")


def test_the_review_finds_each_kind_and_its_job_sends_each_owner_one_signal(office):
    office.append("company/company.yaml", "triage: cpo\n")
    note(office, "library/expired", "one", valid_until="2026-04-02")
    note(office, "library/renewed", "two", valid_until="2026-04-02")
    note(office, "library/renewal", "two", supersedes="renewed")
    note(office, "library/original", CLAIM, date="2026-03-01")
    note(office, "library/copy", f"# Again\n{CLAIM}")
    note(office, "inbox/waiting", "three", date="2026-03-01", author="someone who left")
    note(office, "library/dusty", "four", date="2025-01-01", owner="cmo")
    note(office, "library/dusted", "five", date="2025-01-01", reviewed="2026-03-01")
    note(
        office,
        "library/links",
        "[a](copy.md#x) [[Original|b]] [c](https://example.com) `[[code]]` [d](gone.md) [[lost]]",
    )
    before = office.tree()
    assert [
        (f["kind"], f["path"].rpartition("/")[2], f["owner"])
        for f in office.json("kb", "review", "--dry-run")["findings"]
    ] == [
        ("expired", "expired.md", "cto"),
        ("duplicate", "copy.md", "cto"),
        ("unprocessed", "waiting.md", "cpo"),
        ("untouched", "dusty.md", "cmo"),
        ("broken-link", "links.md", "cto"),
        ("broken-link", "links.md", "cto"),
    ]
    assert office.tree() == before
    office.write("protocols/schedules.yaml", "jobs:\n  review: {cron: '0 9 * * *', do: kb-review}\n")
    office.run("tick")
    assert office.json("kb", "review")["signals"] == []
    signals = sorted((s["to"], s["body"]) for s in office.signals().values())
    assert [to for to, _ in signals] == [["cmo"], ["cpo"], ["cto"]]
    assert all(name in signals[2][1] for name in ("expired.md", "copy.md", "gone.md"))
    office.act("founder", "signal", "done", next(iter(office.signals("--for", "cmo"))))
    assert len(office.json("kb", "review")["signals"]) == 1


OLD = "---\ndate: 2025-01-01\nauthor: alice\ntype: market-data\ntags: [rivals]\n"
OTHER = 'source: https://example.com/a\nowner: cmo\nsample: {"n": "40", "of": ["a", "b"]}\nblank: ""\n'


@pytest.mark.parametrize("way", ["--file", "--body"])
def test_a_header_keeps_its_age_its_author_and_every_key(office, way):
    given = f"{OLD}{OTHER}---\n# Prices\n{CLAIM}\n"
    added = add(office, "", way, office.write("d.md", given) if way == "--file" else given)
    head = OLD.replace("rivals", "rivals, pricing")
    assert office.read(added["path"]) == f"{head}valid_until: 2025-04-01\n{OTHER}---\n# Prices\n\n{CLAIM}\n"
    assert added["expired"]
    assert (found(office, "rival"), len(found(office, "rival", "--stale"))) == ([], 1)


@pytest.mark.parametrize(
    ("head", "until"),
    [
        ("created: 2026-04-01\ntype: market-data", "2026-06-30"),
        ("date: 2026-04-01\nvalid_until: 2 weeks", "2026-04-15"),
        ("date: 2026-04-01 09:00\nexpires: 36h", "2026-04-02T21:00:00"),
        ("date: 2025-01-01\nvalid_until: 2025-02-01", "2025-02-01"),
    ],
)
def test_shelf_life_counts_from_the_notes_own_date(office, head, until):
    added = add(office, "Prices", "--file", office.write("d.md", f"---\n{head}\n---\n{CLAIM}"))
    assert added["valid_until"].startswith(until)


@pytest.mark.parametrize(
    ("headers", "faulty", "cause", "served"),
    [
        ({"old-price": {}, "new": {"supersedes": "old-prcie"}}, ["new"], "mean 'old-price'", 2),
        ({"x/old": {}, "y/old": {}, "new": {"supersedes": "old"}}, ["new"], "could be", 3),
        ({"a": {"supersedes": "a"}}, ["a"], "no other note", 1),
        ({"a": {"superseded_by": "nothing-here"}}, ["a"], "left out of search", 0),
        ({"a": {"supersedes": "b"}, "b": {"supersedes": "a"}}, ["a", "b"], "circle", 0),
        ({"a": {"supersedes": "b", "superseded_by": "b"}, "b": {}}, ["a", "b"], "circle", 0),
        ({"a": {"supersedes": "b"}, "b": {"supersedes": "a"}, "c": {"supersedes": "a"}}, [], "", 1),
        ({"a": {"superseded_by": "[[b]]"}, "b": {"supersedes": "a"}}, [], "", 1),
        ({"a": {"superseded_by": "annual-plan"}}, [], "", 0),
    ],
)
def test_a_supersession_that_goes_wrong_is_reported(office, headers, faulty, cause, served):
    for name, more in headers.items():
        note(office, f"library/{name}", "apple", **more)
    reviewed = [
        f for f in office.json("kb", "review", "--dry-run")["findings"] if f["kind"] == "supersession"
    ]
    assert [f["path"] for f in reviewed] == [f"company/library/{name}.md" for name in faulty]
    checked = "".join(office.run("check", code=None)[1:])
    assert all(cause in f["detail"] and f["detail"] in checked for f in reviewed)
    assert ("supersede" in checked) == bool(faulty)
    assert len(found(office, "apple")) == served


@pytest.mark.parametrize("start", ["", "---\ntype: fact\n"])
def test_the_remedy_for_a_missing_header_can_be_pasted(office, start):
    end = "---\n" * bool(start) + "apple\n"
    office.write("company/library/bare.md", start + end)
    shown = "".join(office.run("check", code=None)[1:]).partition("your own values:\n")[2]
    pasted = "".join(shown.splitlines(keepends=True)[: 3 if start else 6])
    office.write("company/library/bare.md", start + pasted + end)
    assert found(office, "apple") == ["bare"]


@pytest.mark.parametrize("actor", [[], ["--as", "cto"]])
def test_seal_says_at_once_that_it_is_the_founders(office, actor):
    refusal = office.refused("kb", "seal", *actor)
    assert "only the founder can seal the kernel, at a terminal" in refusal
    assert "--as" not in refusal


def test_neither_context_nor_a_chance_word_is_offered_as_near(office):
    office.write("company/context/identity.md", "The founder fears no rival, and charges by the seat.")
    note(office, "library/chairs", "Each seat in the office is blue.")
    assert add(office, "Rival charges $12 a seat")["nearest"] == []


def test_the_review_reads_and_compares_outside_the_lock(office, monkeypatch):
    def unlocked(work):
        def checked(given):
            with office.company.read():  # refuses a thread that holds the lock
                return work(given)

        return checked

    note(office, "library/original", CLAIM)
    note(office, "library/twin", CLAIM)
    monkeypatch.setattr(notes, "read_note", unlocked(notes.read_note))
    monkeypatch.setattr(likeness, "fingerprint", unlocked(likeness.fingerprint))
    assert len(office.json("kb", "review")["signals"]) == 1


def test_a_deliverable_and_a_decision_are_found_with_their_authors(office):
    filed = deliver(office)["path"]
    office.act("cto", "decision", "ask", "Use SQLite", "--door", "two-way", "--why", "One portable file")
    (report,) = office.json("kb", "search", "size the feed", "--author", "analyst")
    assert (report["path"], report["date"]) == (filed, "2026-04-06")
    (choice,) = office.json("kb", "search", "portable", "--author", "cto")
    assert (choice["layer"], choice["title"], choice["date"]) == ("decisions", "Use SQLite", "2026-04-06")


@pytest.mark.parametrize("lead", ["", "# ", "#"])
def test_a_first_line_too_long_for_a_title_is_kept_in_the_body(office, lead):
    file = office.write("draft.md", f"{lead}{'word ' * 50}zeppelin\nMore.\n")
    added = office.act("cto", "kb", "add", "--file", file, "--tags", "pricing")
    assert office.read(added["path"]).count("zeppelin") == 1
