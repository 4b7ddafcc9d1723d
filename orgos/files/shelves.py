"""The cache's named values, as bytes in its database.

A large dict, such as that of the open signals, changes by a few entries in each command. So it is stored whole only
now and then, with its changes since on a second shelf, and a process that lives on need not load the whole again.
"""

import io
import pickle
import sqlite3
import zlib
from typing import Any, NamedTuple, TypeGuard

_LARGE = 200  # entries
_CHANGES_SHARE = 0.05  # of a large dict, past which it is stored whole again
_ABSENT = object()  # stands for an entry that the whole lacks, since None may be a value


class _Whole(NamedTuple):
    """A large dict as it was last stored whole. Threads share it, so it is never changed."""

    crc: int
    entries: dict[object, object]


_last_loaded: dict[str, _Whole] = {}  # by shelf


def _record(kind: type[tuple[object, ...]], fields: tuple[object, ...]) -> tuple[object, ...]:
    """Only its name is used: a pickle cannot name `tuple.__new__`, so `_RecordUnpickler` puts that in its place."""
    return tuple.__new__(kind, fields)


class _RecordPickler(pickle.Pickler):
    """Stores each NamedTuple as a call of `_record`."""

    def reducer_override(self, obj: object) -> Any:
        if isinstance(obj, tuple):  # pickle never asks this of a plain tuple
            return _record, (type(obj), tuple(obj))
        return NotImplemented


class _RecordUnpickler(pickle.Unpickler):
    """Loads orgos's own records and nothing else, so that a planted cache cannot run code."""

    def find_class(self, module: str, name: str) -> Any:
        if module == __name__ and name == "_record":
            return tuple.__new__  # spares 10,000 records a Python call each, which is most of their time
        kind = super().find_class(module, name) if module.startswith("orgos.") else None
        if not (isinstance(kind, type) and issubclass(kind, tuple)):
            raise pickle.UnpicklingError(name)
        return kind


class Shelves:
    """Reads and writes for one command. An entry of a dict counts as changed once it is another object."""

    def __init__(self) -> None:
        self._wholes: dict[str, _Whole] = {}  # of the large dicts that this command has loaded

    def load(self, db: sqlite3.Connection, name: str) -> object:
        """None where the value is missing or damaged."""
        try:
            return self._load(db, name)
        except (pickle.UnpicklingError, ImportError, AttributeError, TypeError):
            return None

    def store(self, db: sqlite3.Connection, name: str, value: object) -> None:
        whole = self._wholes.get(name)
        if whole and isinstance(value, dict):
            old = whole.entries
            removed = list(old.keys() - value.keys())
            changed = {key: entry for key, entry in value.items() if old.get(key, _ABSENT) is not entry}
            if len(removed) + len(changed) <= _CHANGES_SHARE * len(old):
                _write(db, _changes_shelf(name), [removed, changed])
                return
        crc = _write(db, name, value)
        if _is_large(value):
            _write(db, _changes_shelf(name), [[], {}])  # none removed, and none changed
            _last_loaded[name] = _Whole(crc=crc, entries=dict(value))

    def forget(self, db: sqlite3.Connection, prefix: str) -> None:
        db.execute("DELETE FROM shelves WHERE name GLOB ?", (prefix + "*",))
        self._wholes = {name: whole for name, whole in self._wholes.items() if not name.startswith(prefix)}

    def _load(self, db: sqlite3.Connection, name: str) -> object:
        place = _find(db, name)
        if not place:
            return None
        rowid, crc = place
        whole = _last_loaded.get(name)
        if not whole or whole.crc != crc:
            value = _read(db, rowid, crc)
            if not _is_large(value):
                return value
            whole = _Whole(crc=crc, entries=value)
            _last_loaded[name] = whole
        changes_place = _find(db, _changes_shelf(name))
        if not changes_place:
            return None
        removed, changed = _read(db, *changes_place)
        self._wholes[name] = whole
        entries = whole.entries | changed
        for key in removed:
            del entries[key]
        return entries


def _is_large(value: object) -> TypeGuard[dict[object, object]]:
    return type(value) is dict and len(value) >= _LARGE


def _changes_shelf(name: str) -> str:
    return f"{name}\nchanges"


def _find(db: sqlite3.Connection, name: str) -> tuple[int, int] | None:
    """The shelf's row and checksum."""
    place: tuple[int, int] | None = db.execute(
        "SELECT rowid, crc FROM shelves WHERE name = ?", (name,)
    ).fetchone()
    return place


def _read(db: sqlite3.Connection, rowid: int, crc: int) -> Any:
    # Read as a blob, megabytes are copied once and not twice.
    with db.blobopen("shelves", "data", rowid, readonly=True) as blob:
        data = blob.read()
    if zlib.crc32(data) != crc:
        raise pickle.UnpicklingError("damaged")
    return _RecordUnpickler(io.BytesIO(data)).load()


def _write(db: sqlite3.Connection, name: str, value: object) -> int:
    """Gives the checksum."""
    pickled = io.BytesIO()
    _RecordPickler(pickled, pickle.HIGHEST_PROTOCOL).dump(value)
    data = pickled.getvalue()
    crc = zlib.crc32(data)
    db.execute("REPLACE INTO shelves VALUES (?, ?, ?)", (name, crc, data))
    return crc
