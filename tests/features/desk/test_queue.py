"""Numbers, answers, snoozing and delegation."""

import shutil

import pytest

from orgos.features.desk.parse_answer import parse
from tests.features.decisions.test_decisions import PLAN, ask
from tests.office import Office


def numbered(office, *options):
    return {item["title"]: item["n"] for item in office.json("review", *options)}


def answer(office, n, words, code=0):
    return office.json("answer", n, *words.split(), "--as", "founder", code=code)


@pytest.mark.parametrize(
    ("words", "meaning"),
    [
        ("yes", ("yes", "", None)),
        ("Yes!", ("yes", "", None)),
        ("OK.", ("yes", "", None)),
        ("no too risky", ("no", "too risky", None)),
        ("No, too risky", ("no", "too risky", None)),
        ("no - too risky", ("no", "too risky", None)),
        ("Option 2", ("option", "", 2)),
        ("yes, option 2: from May", ("option", "from May", 2)),
        ("yes always", ("always", "", None)),
        ("yes go ahead", ("yes", "go ahead", None)),
        ("yes: but tell legal", ("yes", "but tell legal", None)),
        ("no, don’t do it", ("no", "don’t do it", None)),
        ("done", ("done", "", None)),
        ("snooze 2 days", ("snooze", "2 days", None)),
    ],
)
def test_answers_as_people_type_them(words, meaning):
    assert parse(words)[:3] == meaning


@pytest.mark.parametrize(
    "words",
    [
        "yes?",
        "no problem",
        "No idea",
        "not yet",
        "yesterday",
        "ok but why",
        "always ask me",
        "option 1 or 2",
        "yes 2",
        "yes, but not yet",
        "yes no",
        "yes if legal agrees",
        "yes once legal agrees",
        "option 2 unless it is late",
        "no, go ahead",
        "no no, do it",
        "done when it ships",
    ],
)
def test_what_only_looks_like_a_verdict_is_text(words):
    assert parse(words)[:2] == ("text", words)


def test_the_queue_is_ordered_by_what_each_item_blocks(office):
    office.send("founder", "Lunch", "--priority", "low")
    office.send("founder", "Fire", "--priority", "critical")
    ask(office, "Small")
    ask(office, "Large", "--blocks", "a", "--blocks", "b")
    assert list(numbered(office)) == ["Large", "Small", "Fire", "Lunch"]
    assert "Large" in office.run().out


def test_a_number_that_a_reader_showed_is_the_one_that_answer_takes(office):
    office.write("signals/b.md", "To: founder\n\nShown first")
    before = office.tree()
    assert numbered(office) == {"Shown first": 1}
    assert "orgos answer 1 " in office.run("brief").out
    assert office.tree() == before
    office.write("signals/a.md", "---\nto: founder\ncreated: 2026-04-01\n---\nOlder, and seen later")
    assert answer(office, 1, "done")["title"] == "Shown first"
    assert numbered(office) == {"Older, and seen later": 2}


def test_a_number_is_never_used_again(office):
    first = office.send("founder", "First")
    assert numbered(office) == {"First": 1}
    office.act("founder", "signal", "done", first)
    shutil.rmtree(office.root / ".orgos")
    office.send("founder", "Second")
    assert numbered(office) == {"Second": 2}
    assert "settled already (First)" in answer(office, 1, "done", 1)["error"]["message"]
    assert "These wait: 2" in answer(office, 9, "done", 1)["error"]["message"]
    office.act("founder", "signal", "reopen", first)
    assert numbered(office) == {"Second": 2, "First": 3}


def test_a_number_that_two_clones_gave_away_answers_neither_item(office, tmp_path, monkeypatch):
    shutil.copytree(office.root, tmp_path / "other")
    other = Office(tmp_path / "other", monkeypatch)
    ask(other, "Theirs")
    other.run("brief", "--save")
    ask(office, "Ours")
    assert numbered(office) == {"Ours": 1}
    shutil.copytree(other.root / "company/journal", office.root / "company/journal", dirs_exist_ok=True)
    shown = numbered(office)
    assert sorted(shown.values()) == [2, 3]
    assert "two machines" in answer(office, 1, "yes", 1)["error"]["message"]
    assert numbered(office) == shown


def test_unclear_words_settle_no_decision(office):
    asked = ask(office, "Drop the free plan?", *PLAN)
    for words in ("hmm", "done", "option 7", "option 0", "snooze 2", "always"):
        answer(office, 1, words, 1)
    assert "only the founder" in office.refused("answer", 1, "yes", "--as", "cpo")
    answer(office, 1, "no too risky")
    shown = office.json("decision", "show", asked["id"])
    assert (shown["state"], shown["note"]) == ("rejected", "too risky")


def test_a_snoozed_item_comes_back_with_its_number(office):
    ask(office, "Later")
    office.send("founder", "Soon gone", "--expires", "1d")
    shown = numbered(office)
    answer(office, shown["Later"], "snooze 2d")
    assert "expires" in answer(office, shown["Soon gone"], "snooze 2d", 1)["error"]["message"]
    assert list(numbered(office)) == ["Soon gone"]
    assert "1 snoozed" in office.run("review").out
    assert numbered(office, "--all") == shown
    office.later(days=2)
    assert numbered(office) == {"Later": shown["Later"]}


def test_a_reply_to_tell_comes_back_and_can_be_answered_in_turn(office):
    told = office.act("founder", "tell", "@CMO", "Draft", "the launch post")
    assert (told["to"], told["wake"], told["from"]) == (["cmo"], True, "founder")
    office.act("cmo", "signal", "reply", told["id"], "It is in drafts/post.md")
    (item,) = office.json("review")
    assert (item["kind"], item["role"]) == ("reply", "cmo")
    assert "drafts/post.md" in office.run("review", item["n"]).out
    answer(office, item["n"], "No, shorter please")
    assert [s["body"] for s in office.signals("--for", "cmo").values()] == ["No, shorter please"]
    assert "only the founder" in office.refused("tell", "cto", "Hello", "--as", "cmo")


def test_a_note_that_closes_a_request_comes_back_too(office):
    told = office.act("founder", "tell", "cmo", "Draft the post")
    office.act("cmo", "signal", "done", told["id"], "--note", "Drafted")
    assert [(item["kind"], item["title"]) for item in office.json("review")] == [
        ("reply", "Re: Draft the post")
    ]


@pytest.mark.parametrize(
    ("words", "option"), [("approve Drop it", 1), ("drop it.", 1), ("yes: Drop it", 1), ("yes go ahead", 2)]
)
def test_an_option_can_be_named_by_its_text(office, words, option):
    asked = ask(office, "The free plan", *PLAN)
    for unclear in ("approve drop", "yes the cheap one", "no, Drop it", "option 2 Drop it", "yes no"):
        answer(office, 1, unclear, 1)
    answer(office, 1, words)
    assert office.json("decision", "show", asked["id"])["option"] == option


@pytest.mark.parametrize("words", ["Done with March, now send me April please", "done: send April"])
def test_words_after_done_reach_the_role(office, words):
    office.act("cto", "signal", "send", "--to", "founder", "--title", "March")
    assert answer(office, 1, words)["message"] == "Replied to cto."
    assert [s["body"] for s in office.signals("--for", "cto").values()] == [words]


@pytest.mark.parametrize("arguments", [("answer", 1, "yes"), ("tell", "cmo", "Hello")])
def test_nobody_in_particular_is_told_that_only_the_founder_can(office, arguments):
    refusal = office.refused(*arguments)
    assert "only the founder" in refusal and "at a terminal" in refusal and "--as" not in refusal


def test_an_item_that_takes_no_answer_is_listed_with_its_remedy(office):
    office.write("protocols/schedules.yaml", "jobs: [")
    office.run("tick")
    assert office.json("review")[0]["answers"] == []
    assert "See: orgos check" in office.run().out


def test_a_signal_that_shares_a_tasks_id_does_not_limit_its_snooze(office):
    office.write("protocols/workflow.yaml", "attempts: 1\n")
    office.write("company/tasks/feed.md", "Mend the feed\n")
    office.write("signals/feed.md", "To: cmo\nExpires: 1d\n\nThe feed is empty.")
    office.act("cto", "task", "claim", "feed")
    office.act("cto", "task", "release", "feed", "--failed")
    assert "Snoozed" in answer(office, numbered(office)["Mend the feed"], "snooze 2d")["message"]


def test_a_snoozed_item_is_brought_back(office):
    office.send("founder")
    office.act("founder", "answer", "1", "snooze", "2d")
    assert office.json("review") == []
    for wrong_usage in ((), ("done", "--unsnooze")):
        office.run("answer", "1", *wrong_usage, "--as", "founder", code=2)
    office.act("founder", "answer", "1", "--unsnooze")
    assert [item["n"] for item in office.json("review")] == [1]
    assert "not snoozed" in office.refused("answer", "1", "--unsnooze", "--as", "founder")
