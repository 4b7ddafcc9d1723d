"""What keeps an old company quick gives the same answers as reading everything."""

import codecs
import json
import os
import pty
import random
import shutil

import pytest

from orgos.files import journal_index, journal_rows, ledger, lock, shelves
from orgos.files.cache import Cache
from orgos.files.events import Event
from orgos.files.journal import Journal
from orgos.files.ledger import Ledger, Topic


class Opened(Event, name="order.opened"):
    order: str


class Shipped(Event, name="order.shipped"):
    order: str


class Recalled(Event, name="recall"):
    orders: tuple[str, ...]


class Paying(Event, carrying="price"):
    order: str
    price: int


class Tipped(Paying, name="tip"):
    pass


ORDERS = Topic(
    name="orders",
    events=(Opened, Shipped, Recalled, Paying),
    keys=lambda event: event.orders if isinstance(event, Recalled) else [event.order],
    fold=lambda story, event, key: (story or "") + type(event).__name__[0],
    live=lambda story: story.rstrip("P").endswith(("O", "R")),
)


class Shop:
    """Each call of `open` is a new command on the same cache."""

    def __init__(self, root):
        self.root = root
        self.cache = None

    def open(self):
        self.close()
        self.cache = Cache(self.root / "cache.db")
        self.journal = Journal(self.root, "journal", self.cache)
        self.ledger = Ledger(self.journal, now=lambda: 0)

    def close(self):
        if self.cache:
            self.cache.close(save=True)
            self.cache = None


@pytest.fixture
def shop(tmp_path):
    shop = Shop(tmp_path)
    shop.open()
    yield shop
    shop.close()


@pytest.mark.parametrize("usual_life", [(), (Opened, Shipped), (Opened, Paying, Shipped)])
@pytest.mark.parametrize("seed", range(3))
def test_every_shortcut_gives_the_states_of_a_plain_fold(shop, monkeypatch, usual_life, seed):
    for name, small in {"_BATCH": 3, "_RECENT": 5, "_LONG_HISTORY": 3, "_RESTING_KEPT": 4}.items():
        monkeypatch.setattr(ledger, name, small)
    monkeypatch.setattr(shelves, "_LARGE", 5)
    monkeypatch.setattr(shelves, "_CHANGES_SHARE", 0.5)
    topic = ORDERS._replace(usual_life=usual_life)
    rng = random.Random(seed)
    keys = [f"o{number}" for number in range(40)]
    for command in range(25):
        events = []
        for key in rng.choices(keys, k=rng.choice((1, 2, 20))):
            others = [Recalled(orders=(key, "o1")), Tipped(order=key, price=1)]
            events.append(rng.choice([Opened(order=key), Shipped(order=key), *others]))
        shop.journal.append("laptop", 1, [event.entry() for event in events])
        if rng.random() < 0.2:  # a pull brings an early event
            early = {"id": f"p{command}", "n": command, "at": "2026-01-01", **Opened(order="o2").entry()}
            (shop.root / "journal/laptop" / f"pulled-{command}.jsonl").write_text(json.dumps(early) + "\n")
        if rng.random() < 0.2:
            shop.close()
            (shop.root / "cache.db").unlink()
        shop.open()
        plain = shop.ledger.history(topic)
        assert shop.ledger.live(topic) == {key: story for key, story in plain.items() if topic.live(story)}
        for key in rng.sample(keys, k=5):
            assert shop.ledger.get(topic, key) == plain.get(key)
        assert shop.ledger.keys(topic, "o1", limit=99) == sorted(key for key in plain if key.startswith("o1"))


def test_a_rebuild_reads_no_life_that_ended_long_ago(shop, monkeypatch):
    monkeypatch.setattr(ledger, "_RECENT", 0)
    events = [Opened(order="old"), Shipped(order="old"), Opened(order="new")]
    shop.journal.append("laptop", 1, [event.entry() for event in events])
    folded = set()
    topic = ORDERS._replace(
        usual_life=(Opened, Shipped),
        fold=lambda story, event, key: folded.add(key) or ORDERS.fold(story, event, key),
    )
    assert shop.ledger.live(topic) == {"new": "O"}
    assert folded == {"new"}


@pytest.mark.parametrize("many_lines", [0, 1000])
def test_a_long_read_takes_the_same_lines_for_events_as_a_short_one(shop, monkeypatch, many_lines):
    monkeypatch.setattr(journal_rows, "_MANY_LINES", many_lines)
    sound = [b'"\\ud83d\\ude00"', b"[" * 300 + b"]" * 300, b"1" * 30]
    damaged = [b"NaN", b"-Infinity", b'"\\ud83d"', b'"\xff"', b'"\t"', b"1} {"]
    line = b'{"id": "e%d", "n": 1, "at": "2026-01-01", "event": "noted", "note": %s}\n'
    lines = [line % pair for pair in enumerate([*sound, *damaged])]
    (shop.root / "journal/laptop").mkdir(parents=True)
    (shop.root / "journal/laptop/2026-01.jsonl").write_bytes(codecs.BOM_UTF8 + b"".join(lines))
    assert [line.id for line in shop.journal.lines()] == ["e0", "e1", "e2"]
    assert [problem.line for problem in shop.journal.problems()] == [4, 5, 6, 7, 8, 9]


def test_a_file_that_is_rewritten_during_a_command_is_indexed_again(shop):
    shop.journal.append("laptop", 1, [Opened(order="a").entry(), Opened(order="longer").entry()])
    (file,) = shop.root.glob("journal/laptop/*.jsonl")
    file.write_text("".join(reversed(file.read_text().splitlines(keepends=True))))
    assert [event.order for event in shop.journal.select(Opened)] == ["a", "longer"]


def test_a_reader_that_finds_the_lock_busy_goes_on_from_the_last_commit(office, monkeypatch):
    first = office.send("cto")
    committed = shutil.copy(office.root / ".orgos/cache.db", office.root.parent / "committed.db")
    second = office.send("cmo")
    cache = office.root / ".orgos/cache.db"
    shutil.copy(committed, cache)
    before = cache.read_bytes()
    monkeypatch.setattr(journal_index.JournalIndex, "_rebuild", lambda *_: pytest.fail("it started over"))
    with lock.hold(office.root / ".orgos/lock"):
        writer = Cache(cache)
        writer.db.execute("DELETE FROM events")
        assert office.signals().keys() == {first, second}
        assert office.json("check")["problems"] == []
        writer.close(save=False)
    assert cache.read_bytes() == before


def test_a_long_rebuild_shows_its_progress_on_a_terminal_alone(office):
    line = {"at": "2026-04-06T09:00:00+00:00", "event": "filler", "text": "x" * 100_000}
    lines = [json.dumps({"id": f"e{n}", "n": n, **line}) + "\n" for n in range(100)]
    office.write("company/journal/old/2026-04.jsonl", "".join(lines))
    assert office.run("signal", "list").err == ""
    shutil.rmtree(office.root / ".orgos")
    ours, theirs = pty.openpty()
    office.spawn("signal", "list", stderr=theirs).communicate()
    shown = os.read(ours, 4096).decode()
    os.close(ours)
    os.close(theirs)
    assert "indexing the journal, 100%" in shown
    assert shown.endswith("\r\x1b[K")
