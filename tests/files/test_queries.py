"""Asking a real journal for events, and folding them."""

import pytest

from orgos.files.cache import Cache
from orgos.files.events import Event
from orgos.files.journal import Journal
from orgos.files.journal_rows import IndexedKeys
from orgos.files.ledger import Ledger, Topic
from orgos.files.queries import PRESENT, Beyond, Bookmark, Mention, Not, OneOf, Where
from orgos.files.stored import Instant


class Paying(Event, carrying="price"):
    price: int | None = None


class Bought(Paying, name="bought"):
    item: str
    buyer: str | None = None
    due: Instant | None = None


class Sold(Paying, name="sold"):
    item: str


@pytest.fixture(
    params=[IndexedKeys(), IndexedKeys(labels=("buyer", "item")), IndexedKeys(links=("buyer", "item"))],
    ids=["plain", "labels", "links"],
)
def journal(tmp_path, request):
    """Its `n` counts from 1. The last line has an earlier time than the one before, as a pulled one may."""
    cache = Cache(None)
    journal = Journal(tmp_path, "journal", cache, keys=request.param)
    for at, event in (
        (100, Bought(item="pen", buyer="cto", price=3)),
        (200, Bought(item="ink", buyer="o'neil", due=900)),
        (300, Sold(item="pen", price=4)),
        (400, Bought(item="price")),
        (150, Bought(item="desk", buyer="pen")),
    ):
        journal.append("laptop", at, [event.entry()])
    yield journal
    cache.close(save=False)


@pytest.mark.parametrize(
    ("where", "items"),
    [
        (Where(), "pen ink price desk"),
        (Where({Bought.buyer: "cto"}), "pen"),
        (Where({Bought.buyer: "o'neil"}), "ink"),
        (Where({Bought.due: 900}), "ink"),
        (Where({Bought.buyer: None}), "price"),
        (Where({Bought.price: PRESENT}), "pen"),
        (Where({Bought.buyer: OneOf({"cto", "pen"})}), "pen desk"),
        (Where({Bought.buyer: OneOf(())}), ""),
        (Where({Bought.buyer: Not("cto")}), "ink price desk"),
        (Where({Bought.buyer: Not(OneOf(["cto", "pen"]))}), "ink price"),
        (Where({Bought.buyer: PRESENT, Bought.price: None}), "ink desk"),
        (Where(since=200), "ink price"),
        (Where(later_than=200), "price"),
        (Where(until=200), "pen ink desk"),
        (Where(since=150, until=200), "ink desk"),
        (Where(after_n=1, before_n=5), "ink price"),
        (Where(past=Bookmark(n=4, at=300)), "price desk"),
        (Where({Bought.buyer: PRESENT}, past=Bookmark(n=1, at=300)), "ink desk"),
        (Where(mentioning=[Mention("pen", keys=("item", "buyer"))]), "pen desk"),
    ],
)
def test_each_test_picks_its_events_in_their_true_order(journal, where, items):
    assert [event.item for event in journal.select(Bought, where)] == items.split()
    assert journal.count(Bought, where) == len(items.split())
    assert [event.item for event in journal.select(Bought, where, newest=2)] == items.split()[-2:]


@pytest.mark.parametrize("where", [Where(), Where(since=0)])
def test_the_newest_are_the_last_in_order_and_not_by_the_clock(journal, where):
    assert [event.item for event in journal.select((Bought, Sold), where, newest=2)] == ["price", "desk"]


def test_a_list_is_tested_for_any_item_beyond_some(journal):
    class Wrapped(Event, name="wrapped"):
        items: tuple[str, ...] = ()

    lists = [["pen"], ["pen", "ink"], [], ["desk"], "damaged"]
    journal.append(
        "laptop", 500, [{"event": "wrapped"}, *({"event": "wrapped", "items": each} for each in lists)]
    )
    found = journal.select(Wrapped, Where({Wrapped.items: Beyond(["pen", "lamp"])}))
    assert [event.items for event in found] == [("pen", "ink"), ("desk",)]


def test_a_part_is_read_from_lines_of_any_name_that_have_its_key(journal):
    assert [(event.n, event.at, event.price) for event in journal.select(Paying)] == [
        (1, 100, 3),
        (3, 300, 4),
    ]


def test_a_line_that_does_not_fit_is_left_out_and_noted(journal):
    broken = journal.append("laptop", at=500, entries=[{"event": "sold", "item": ["pen"]}])
    assert [event.item for event in journal.select(Sold)] == ["pen"]
    assert journal.malformed == {broken}


def test_a_field_is_named_on_its_class_and_never_by_a_string(journal):
    with pytest.raises(AssertionError, match="name a field"):
        journal.select(Bought, Where({"buyer": "cto"}))


def test_a_topic_reads_each_line_once_and_only_those_that_can_matter(journal, monkeypatch):
    read = []
    from_line = Bought.from_line
    monkeypatch.setattr(Bought, "from_line", lambda line: read.append(line.n) or from_line(line))
    topic = Topic(
        name="purchases",
        events=(Bought,),
        keys=lambda event: [event.item, event.buyer],
        fold=lambda count, event, key: (count or 0) + 1,
        only_with=(Bought.buyer,),
    )
    counts = Ledger(journal, now=lambda: 0).live(topic)
    assert counts == {"pen": 2, "cto": 1, "ink": 1, "o'neil": 1, "desk": 1}
    assert read == [1, 2, 5]


@pytest.mark.parametrize("newest", [1, 3, 700])
def test_the_newest_of_several_names_are_found_however_far_back(journal, newest):
    journal.append("laptop", 500, [{"event": "other"}] * 2000)
    journal.append("laptop", 600, [Sold(item="lamp").entry()])
    everything = journal.select((Bought, Sold))
    assert len(everything) == 6
    assert journal.select((Bought, Sold), newest=newest) == everything[-newest:]
