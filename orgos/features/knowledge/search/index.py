"""The FTS5 index: its tables, and keeping them level with the documents."""

import json
import sqlite3
from collections.abc import Callable, Mapping
from hashlib import sha256
from typing import NamedTuple

from orgos.features.knowledge.search.passages import parts
from orgos.features.knowledge.search.terms import learn, stems, words

_BATCH = 500  # documents a transaction: another search waits for one batch at most
PART_BITS = 16  # a part's id is its document's id, then this many bits for its place in the document

SCHEMA = """
CREATE TABLE IF NOT EXISTS files (path TEXT PRIMARY KEY, key INTEGER, problem TEXT) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS with_problems ON files (problem) WHERE problem IS NOT NULL;
CREATE TABLE IF NOT EXISTS level (summary TEXT);
CREATE TABLE IF NOT EXISTS documents (
    id INTEGER PRIMARY KEY, path TEXT UNIQUE, title TEXT, date TEXT, layer TEXT, author TEXT, tags TEXT,
    expires REAL, supersedes TEXT, superseded INTEGER, parts INTEGER, length INTEGER
);
CREATE INDEX IF NOT EXISTS by_date ON documents (date);
CREATE INDEX IF NOT EXISTS superseding ON documents (supersedes) WHERE supersedes IS NOT NULL;
CREATE TABLE IF NOT EXISTS parts (id INTEGER PRIMARY KEY, digest TEXT, text TEXT);
CREATE VIRTUAL TABLE IF NOT EXISTS terms USING fts5(head, body, tokenize="ascii tokenchars '+#'");
CREATE TABLE IF NOT EXISTS vectors (model TEXT, digest TEXT, passages BLOB, PRIMARY KEY (model, digest));
"""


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


def refresh(db: sqlite3.Connection, keys: Mapping[str, int], load: Callable[[str], Document | str]) -> None:
    """Make the index hold exactly these paths, loading those whose key has changed or is 0.

    `load` gives a document, or the reason why the path has none.
    """
    names = sha256("\0".join(keys).encode()).hexdigest()
    summary = f"{names} {hash(tuple(keys.values()))}"
    if all(keys.values()) and db.execute("SELECT 1 FROM level WHERE summary = ?", (summary,)).fetchall():
        return  # spares most searches the comparison path by path
    known = dict(db.execute("SELECT path, key FROM files"))
    changed = [path for path, key in keys.items() if not key or known.get(path) != key]
    changed += known.keys() - keys.keys()
    for start in range(0, len(changed), _BATCH):
        _update(db, changed[start : start + _BATCH], keys, load)
    with db:
        db.execute("BEGIN IMMEDIATE")
        db.execute("DELETE FROM level")
        if dict(db.execute("SELECT path, key FROM files")) == keys:  # unless another search saw other files
            db.execute("INSERT INTO level VALUES (?)", (summary,))


def _update(
    db: sqlite3.Connection, batch: list[str], keys: Mapping[str, int], load: Callable[[str], Document | str]
) -> None:
    loaded = {path: load(path) for path in batch if path in keys}
    split = {path: _split(found) for path, found in loaded.items() if isinstance(found, Document)}
    learn(set().union(*(found for rows in split.values() for _, found in rows)))
    with db:
        db.execute("BEGIN IMMEDIATE")
        db.execute("DELETE FROM level")
        for path in batch:
            _remove(db, path)
        for path, found in loaded.items():
            problem = found if isinstance(found, str) else None
            db.execute("INSERT INTO files VALUES (?, ?, ?)", (path, keys[path], problem))
            if isinstance(found, Document):
                _insert(db, found, split[path])


def left_out(db: sqlite3.Connection) -> dict[str, str]:
    """The paths that gave no document, and why."""
    return dict(db.execute("SELECT path, problem FROM files WHERE problem IS NOT NULL"))


def text_of(db: sqlite3.Connection, path: str) -> str:
    sql = (
        f"SELECT text FROM documents JOIN parts ON parts.id >= documents.id << {PART_BITS}"
        f" AND parts.id < (documents.id + 1) << {PART_BITS} WHERE path = ? ORDER BY parts.id"
    )
    return "".join(part for (part,) in db.execute(sql, (path,)))


def _split(document: Document) -> list[tuple[str, list[str]]]:
    """The heading words, then each part of the text, with their words."""
    return [
        (text, words(text)) for text in (" ".join((document.title, *document.tags)), *parts(document.text))
    ]


def _remove(db: sqlite3.Connection, path: str) -> None:
    db.execute("DELETE FROM files WHERE path = ?", (path,))
    for number, count in db.execute("SELECT id, parts FROM documents WHERE path = ?", (path,)).fetchall():
        ids = [((number << PART_BITS) + place,) for place in range(count)]
        db.executemany("DELETE FROM terms WHERE rowid = ?", ids)
        db.executemany("DELETE FROM parts WHERE id = ?", ids)
        db.execute("DELETE FROM documents WHERE id = ?", (number,))


def _insert(db: sqlite3.Connection, document: Document, split: list[tuple[str, list[str]]]) -> None:
    (_, heading), *body = split
    row = document._asdict() | {
        "tags": json.dumps([tag.casefold() for tag in document.tags]),
        "author": document.author.casefold(),
        "supersedes": json.dumps(document.supersedes) if document.supersedes else None,
        "parts": len(body),
        "length": sum(len(found) for _, found in body),
    }
    number = db.execute(
        "INSERT INTO documents VALUES (NULL, :path, :title, :date, :layer, :author, :tags, :expires,"
        " :supersedes, :superseded, :parts, :length)",
        row,
    ).lastrowid
    head = " ".join(stems(heading))
    for part, (text, found) in enumerate(body, (number or 0) << PART_BITS):
        db.execute("INSERT INTO parts VALUES (?, ?, ?)", (part, sha256(text.encode()).hexdigest()[:32], text))
        db.execute(
            "INSERT INTO terms (rowid, head, body) VALUES (?, ?, ?)", (part, head, " ".join(stems(found)))
        )
