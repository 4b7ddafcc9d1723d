"""The search engine, over plain documents."""

import sqlite3
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orgos.features.knowledge.search.candidates import Filter
from orgos.features.knowledge.search.index import SCHEMA, Document, refresh
from orgos.features.knowledge.search.passages import cut
from orgos.features.knowledge.search.periods import Period, find_period
from orgos.features.knowledge.search.query import parse_query
from orgos.features.knowledge.search.rank import rank

FILLER = "Nothing of note happened on the quiet streets of the town. " * 30


def indexed(**texts):
    """A value is a text, or a (date, text) pair."""
    dated = {name: ("2026-01-01", text) if isinstance(text, str) else text for name, text in texts.items()}
    db = sqlite3.connect(":memory:")
    db.executescript(SCHEMA)
    refresh(db, dict.fromkeys(dated, 1), lambda name: Document(name, "", *dated[name]))
    return db


def hits(db, query):
    return rank(db, parse_query(query), Filter(), limit=10, similar={})


def found(db, query):
    return [hit.path for hit in hits(db, query)]


LANGUAGES = indexed(
    cpp="We ported it to C++ last spring.",
    c="Plan C is written in C.",
    sharp="The client is C#.",
    market="Our go-to-market needs work.",
    whats="What's next?",
    pricing="我们的定价策略面向Stripe用户",
    apart="已确定，价格不变",
    cat="小猫",
    japanese="新しい価格を決めた",
    korean="가격은 다음 주에 정한다",
    french="Le café est fermé, Straße",
    hindi="कीमत बढ़ गई",
    thai="ราคาสินค้าเพิ่มขึ้น",
    bought="She bought two kayaks.",
    wont="It won't start.",
)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("C++", ["cpp"]),
        ("c#", ["sharp"]),
        ("go-to-market", ["market"]),
        ("what’s", ["whats"]),
        ("定价", ["pricing"]),
        ("猫", ["cat"]),
        ("略", ["pricing"]),
        ("stripe", ["pricing"]),
        ("ＳＴＲＩＰＥ", ["pricing"]),
        ("価格", ["japanese"]),
        ("가격", ["korean"]),
        ("CAFE strasse", ["french"]),
        ("कीमत", ["hindi"]),
        ("ราคา", ["thai"]),
        ("buying a kayak", ["bought"]),
        ("buy", ["bought"]),
        ("win", []),
        ("***", []),
        ("", []),
    ],
)
def test_words_are_found_as_people_type_them(query, expected):
    assert found(LANGUAGES, query) == expected


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.lists(st.text() | st.sampled_from(['"', "NEAR(", "*", "body:", " may 31", "2026-02-30", "\0", "定"]))
)
def test_any_text_is_a_query(pieces):
    assert "cat" in found(LANGUAGES, "猫 " + "".join(pieces).translate({34: 32, 0x201C: 32, 0xFF02: 32}))
    assert len(found(LANGUAGES, "".join(pieces))) <= 10


def test_words_that_stand_together_beat_the_same_words_apart():
    db = indexed(near=f"{FILLER} The refund policy changed.", far=f"The refund {FILLER} policy changed.")
    assert found(db, "refund policy") == ["near", "far"]
    assert found(db, '"refund policy"') == ["near"]


def test_a_date_finds_what_was_written_then_or_soon_after_and_what_mentions_it():
    db = indexed(
        before=("2026-04-03", "The outage ended."),
        then=("2026-04-05", "The outage ended."),
        after=("2026-04-08", "The outage ended."),
        mention=("2026-09-01", "The launch was on April 5, 2026."),
    )
    assert [path for path in found(db, "outage on 5 April 2026") if path != "mention"] == [
        "then",
        "after",
        "before",
    ]
    assert set(found(db, "2026-04-05")) == {"then", "mention"}


@pytest.mark.parametrize(
    ("query", "period"),
    [
        ("on the 5th of april, 2026", (2026, 4, 5)),
        ("apr. 5", (None, 4, 5)),
        ("2026年4月的定价", (2026, 4, None)),
        ("2026/4/5", (2026, 4, 5)),
        ("sales in june", (None, 6, None)),
        ("december 2025", (2025, 12, None)),
        ("the 2025 budget", (2025, None, None)),
        ("we may march on", None),
        ("error 20345 costs $2000", None),
    ],
)
def test_periods_are_recognised(query, period):
    assert (find_period(query) or [None])[0] == period


def test_a_month_without_a_year_reaches_over_new_year():
    assert 0 < Period(year=None, month=12, day=None).nearness(date.fromisoformat("2026-01-03")) < 1
    assert Period(year=None, month=2, day=29).nearness(date.fromisoformat("2027-06-01")) == 0


def test_a_long_document_is_one_hit_with_a_snippet_from_the_right_place():
    db = indexed(
        long=FILLER * 40 + "The invoices go to Zanzibar. " + FILLER * 9,
        cjk="无关" * 900 + "发票寄出" + "无关" * 900,
    )
    (hit,) = hits(db, "invoice zanzibar")
    assert "invoices go to Zanzibar" in hit.snippet
    assert len(hit.snippet) < 250
    assert "Bought" in hits(indexed(far=f"{FILLER} Bought it."), "buying")[0].snippet
    assert "发票寄出" in hits(db, "发票")[0].snippet
    assert found(db, "streets") == ["long"]


@settings(derandomize=True, deadline=None)
@given(st.text("ab .。\n"), st.integers(min_value=2, max_value=20))
def test_cutting_loses_nothing(text, size):
    pieces = list(cut(text, size))
    assert "".join(pieces) == text
    assert max(map(len, pieces)) <= size


def test_only_changed_documents_are_loaded_again():
    db = indexed(kept="apple", edited="pear", deleted="plum")
    loaded = []

    def load(path):
        loaded.append(path)
        return Document(path, "", "", "quince")

    refresh(db, {"kept": 1, "edited": 2}, load)
    assert loaded == ["edited"]
    assert db.execute("SELECT parts, length FROM totals").fetchall() == [(2, 2)]
    assert [found(db, fruit) for fruit in ("apple", "pear", "plum", "quince")] == [
        ["kept"],
        [],
        [],
        ["edited"],
    ]
