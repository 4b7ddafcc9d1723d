"""The FTS5 index: its tables, and keeping them up to date with the documents."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Mapping
from hashlib import sha256
from typing import NamedTuple

from orgos.features.knowledge.search.passages import parts
from orgos.features.knowledge.search.terms import learn_stems, stems, words

_BATCH_SIZE = 500  # documents a transaction: another search waits for one batch at most
PART_BITS = 16  # a part's id is its document's id, then this many bits for its place in the document
UNKNOWN_STAMP = 0  # of a file that must be loaded every time
_DIGEST_LENGTH = 32

# `up_to_date` has one summary of the rows of `files` that `refresh` keeps, and is empty while any are changing.
# `exported` has one row, for whoever keeps the folder that `refresh` leaves apart: how far they have come.
# `totals` has one row, the sums over `documents`, which spares each search reading them all.
# `terms` is given text that `terms.py` has split and stemmed, so its tokenizer need only keep c++ and c# whole.
# `vectors` goes by a part's digest, so a text that is moved or indexed again is not embedded again.
SCHEMA = """
CREATE TABLE IF NOT EXISTS files (path TEXT PRIMARY KEY, stamp INTEGER, problem TEXT) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS with_problems ON files (problem) WHERE problem IS NOT NULL;
CREATE TABLE IF NOT EXISTS up_to_date (summary TEXT);
CREATE TABLE IF NOT EXISTS exported (n INTEGER, summary TEXT);
INSERT INTO exported VALUES (0, '');
CREATE TABLE IF NOT EXISTS totals (parts INTEGER, length INTEGER);
INSERT INTO totals VALUES (0, 0);
CREATE TABLE IF NOT EXISTS documents (
    id INTEGER PRIMARY KEY, path TEXT UNIQUE, title TEXT, date TEXT, layer TEXT, author TEXT, tags TEXT,
    expires REAL, supersedes TEXT, superseded INTEGER, parts INTEGER, length INTEGER
);
CREATE INDEX IF NOT EXISTS by_date ON documents (date);
CREATE INDEX IF NOT EXISTS by_layer ON documents (layer);
CREATE INDEX IF NOT EXISTS expiring ON documents (expires) WHERE expires IS NOT NULL;
CREATE INDEX IF NOT EXISTS retired ON documents (path) WHERE superseded;
CREATE INDEX IF NOT EXISTS superseding ON documents (supersedes) WHERE supersedes IS NOT NULL;
CREATE TABLE IF NOT EXISTS parts (id INTEGER PRIMARY KEY, digest TEXT, text TEXT);
CREATE VIRTUAL TABLE IF NOT EXISTS terms USING fts5(head, body, tokenize="ascii tokenchars '+#'");
CREATE TABLE IF NOT EXISTS vectors (model TEXT, digest TEXT, passages BLOB, PRIMARY KEY (model, digest));
"""
# Not `vectors`, which are slow to make.
REBUILT_TABLES = ("files", "up_to_date", "exported", "totals", "documents", "parts", "terms")


class Document(NamedTuple):
    path: str
    title: str
    date: str  # ISO, or empty
    text: str
    layer: str = ""
    author: str = ""
    tags: tuple[str, ...] = ()
    expires: float | None = None
    supersedes: tuple[str, ...] = ()
    superseded: bool = False  # by its own header's word
    keywords: tuple[str, ...] = ()  # such as its file's name: they count as its title does, and are not shown


Loader = Callable[[str], Document | str]  # gives a path's document, or the reason why it has none


class _Words(NamedTuple):
    """A document, split for the index."""

    heading: list[str]
    parts: list[tuple[str, list[str]]]  # the text of each, and its words


def refresh(db: sqlite3.Connection, stamps: Mapping[str, int], load: Loader, apart: str = "") -> None:
    """Make the index hold exactly these paths, and whatever it has from the folder `apart`."""
    # Python's own hash of a string differs between processes. That of numbers does not, and is quicker.
    paths = sha256("\0".join(stamps).encode()).hexdigest()
    summary = f"{paths} {hash(tuple(stamps.values()))}"
    is_same = db.execute("SELECT 1 FROM up_to_date WHERE summary = ?", (summary,)).fetchall()
    if is_same and UNKNOWN_STAMP not in stamps.values():
        return  # spares most searches the comparison path by path
    replace(db, _stamps_outside(db, apart), stamps, load)
    with db:
        db.execute("BEGIN IMMEDIATE")
        db.execute("DELETE FROM up_to_date")
        if _stamps_outside(db, apart) == stamps:  # unless another search saw other files meanwhile
            db.execute("INSERT INTO up_to_date VALUES (?)", (summary,))


def replace(
    db: sqlite3.Connection, indexed: Mapping[str, int], stamps: Mapping[str, int], load: Loader
) -> None:
    """Put these paths in place of the `indexed` ones, loading those whose stamp has changed or is unknown."""
    changed = [path for path, stamp in stamps.items() if stamp == UNKNOWN_STAMP or indexed.get(path) != stamp]
    changed += indexed.keys() - stamps.keys()
    for start in range(0, len(changed), _BATCH_SIZE):
        _update(db, changed[start : start + _BATCH_SIZE], stamps, load)


def stamps_inside(db: sqlite3.Connection, folder: str) -> dict[str, int]:
    return dict(db.execute("SELECT path, stamp FROM files WHERE path > ? AND path < ?", _bounds(folder)))


def left_out(db: sqlite3.Connection) -> dict[str, str]:
    """The paths that gave no document, and why."""
    return dict(db.execute("SELECT path, problem FROM files WHERE problem IS NOT NULL"))


def text_of(db: sqlite3.Connection, path: str) -> str:
    sql = (
        f"SELECT text FROM documents JOIN parts ON parts.id >= documents.id << {PART_BITS}"
        f" AND parts.id < (documents.id + 1) << {PART_BITS} WHERE path = ? ORDER BY parts.id"
    )
    return "".join(part for (part,) in db.execute(sql, (path,)))


def _stamps_outside(db: sqlite3.Connection, folder: str) -> dict[str, int]:
    if not folder:
        return dict(db.execute("SELECT path, stamp FROM files"))
    # Given an OR, SQLite would read the folder's rows too.
    sql = "SELECT path, stamp FROM files WHERE path <= ? UNION ALL SELECT path, stamp FROM files WHERE path >= ?"
    return dict(db.execute(sql, _bounds(folder)))


def _bounds(folder: str) -> tuple[str, str]:
    """A folder's paths sort between these, since "0" is the character after "/"."""
    return f"{folder}/", f"{folder}0"


def _update(db: sqlite3.Connection, batch: list[str], stamps: Mapping[str, int], load: Loader) -> None:
    # The slow work comes before the transaction, for which other searches must wait.
    loaded = {path: load(path) for path in batch if path in stamps}
    split = {path: _split(document) for path, document in loaded.items() if isinstance(document, Document)}
    learn_stems(_vocabulary(split.values()))  # once for the batch, since each call opens a database
    with db:
        db.execute("BEGIN IMMEDIATE")
        db.execute("DELETE FROM up_to_date")
        for path in batch:
            _remove(db, path)
        for path, document in loaded.items():
            problem = document if isinstance(document, str) else None
            db.execute("INSERT INTO files VALUES (?, ?, ?)", (path, stamps[path], problem))
            if isinstance(document, Document):
                _insert(db, document, split[path])


def _split(document: Document) -> _Words:
    return _Words(
        heading=words(" ".join((document.title, *document.tags, *document.keywords))),
        parts=[(text, words(text)) for text in parts(document.text)],
    )


def _vocabulary(documents: Iterable[_Words]) -> set[str]:
    vocabulary: set[str] = set()
    for document in documents:
        vocabulary.update(document.heading)
        for _, part_words in document.parts:
            vocabulary.update(part_words)
    return vocabulary


def _remove(db: sqlite3.Connection, path: str) -> None:
    db.execute("DELETE FROM files WHERE path = ?", (path,))
    rows = db.execute("SELECT id, parts, length FROM documents WHERE path = ?", (path,)).fetchall()
    for document_id, count, length in rows:
        part_ids = [((document_id << PART_BITS) + place,) for place in range(count)]
        db.executemany("DELETE FROM terms WHERE rowid = ?", part_ids)
        db.executemany("DELETE FROM parts WHERE id = ?", part_ids)
        db.execute("DELETE FROM documents WHERE id = ?", (document_id,))
        db.execute("UPDATE totals SET parts = parts - ?, length = length - ?", (count, length))


def _insert(db: sqlite3.Connection, document: Document, split: _Words) -> None:
    row = document._asdict() | {
        "tags": json.dumps([tag.casefold() for tag in document.tags]),
        "author": document.author.casefold(),
        "supersedes": json.dumps(document.supersedes) if document.supersedes else None,
        "parts": len(split.parts),
        "length": sum(len(part_words) for _, part_words in split.parts),
    }
    document_id = db.execute(
        "INSERT INTO documents VALUES (NULL, :path, :title, :date, :layer, :author, :tags, :expires,"
        " :supersedes, :superseded, :parts, :length)",
        row,
    ).lastrowid
    assert document_id is not None
    db.execute("UPDATE totals SET parts = parts + :parts, length = length + :length", row)
    # Every part carries the title and tags, since each is matched and scored by itself.
    head = " ".join(stems(split.heading))
    for part_id, (text, part_words) in enumerate(split.parts, start=document_id << PART_BITS):
        digest = sha256(text.encode()).hexdigest()[:_DIGEST_LENGTH]  # finds the part's embeddings
        body = " ".join(stems(part_words))
        db.execute("INSERT INTO parts VALUES (?, ?, ?)", (part_id, digest, text))
        db.execute("INSERT INTO terms (rowid, head, body) VALUES (?, ?, ?)", (part_id, head, body))
