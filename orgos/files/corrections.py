"""Events that a wrong clock dated. Their lines stay as they are, and the index reads them as a later line says."""

import json
import sqlite3

from orgos.files import times
from orgos.files.events import Event, Line
from orgos.files.stored import Instant, MalformedError

_VOID = "clock.void"  # what the index calls an event that no longer counts


class ClockCorrected(Event, name="clock.corrected"):
    """A clock that was far ahead has been put right."""

    wrong: Instant  # what it had said
    void: tuple[str, ...] = ()  # ids of the events that came only of time seeming to pass
    redate: tuple[str, ...] = ()  # ids of the rest, which count as having happened now


def apply_all(db: sqlite3.Connection) -> bool:
    """Bring the index in line with every correction in it. True if that changed any event."""
    before = db.total_changes
    query = "SELECT n, id, at, event, line FROM events WHERE event = ? ORDER BY n, id"
    for n, key, at, name, line in db.execute(query, (ClockCorrected.stored_name,)).fetchall():
        try:
            correction = ClockCorrected.from_line(Line(n=n, id=key, at=at, name=name, data=json.loads(line)))
        except MalformedError:
            continue
        _apply(db, correction)
    return db.total_changes != before


def _apply(db: sqlite3.Connection, correction: ClockCorrected) -> None:
    among = "id IN (SELECT value FROM json_each(:ids))"
    values = {"at": correction.at, "iso": times.iso(correction.at), "void": _VOID}
    # All its other keys go, since a key such as `sends` has its effect under any name.
    emptied = "json_object('id', id, 'n', n, 'at', :iso, 'event', :void, 'actor', 'orgos', 'was', event)"
    db.execute(
        f"UPDATE events SET at = :at, event = :void, line = {emptied} WHERE {among} AND event != :void",
        {**values, "ids": json.dumps(correction.void)},
    )
    db.execute(
        f"UPDATE events SET at = :at, line = json_set(line, '$.at', :iso) WHERE {among} AND +at > :at",
        {**values, "ids": json.dumps(correction.redate)},
    )
