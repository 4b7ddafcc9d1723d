"""Events that a wrong clock dated. Their lines stay as they are, and the index reads them as a later line says."""

import json
import sqlite3

from orgos.files import times
from orgos.files.events import Event
from orgos.files.journal_rows import RowWriter
from orgos.files.stored import Instant, MalformedError

_VOID = "clock.void"  # what the index calls an event that no longer counts
# The events that a correction lists, less those that it has changed already: they are no longer after `:at`.
# The first test is always true, and lets SQLite use its index, which starts with the event's name.
_LISTED = "event IN (SELECT event FROM shapes) AND at > :at AND id IN (SELECT value FROM json_each(:ids))"
# A void event loses its other keys, since one such as `sends` has its effect under any name.
_MAKE_VOID = f"""
    UPDATE OR REPLACE events SET
        at = :at, event = :void, subject = NULL, shape = :shape, family = :family,
        unwritten = json_object('id', id, 'n', n, 'at', :iso, 'event', :void, 'actor', 'orgos', 'was', event)
    WHERE {_LISTED}
"""


class ClockCorrected(Event, name="clock.corrected"):
    """A clock that was far ahead has been put right."""

    wrong: Instant  # what it had said
    void: tuple[str, ...] = ()  # ids of the events that came only of time seeming to pass
    redate: tuple[str, ...] = ()  # ids of the rest, which count as having happened now


def apply(db: sqlite3.Connection, rows: RowWriter, line: str, at: float) -> bool:
    """Bring the index in line with a correction that was made at that time. True if any event changed."""
    try:
        correction = ClockCorrected.load({**json.loads(line), "at": at})
    except (MalformedError, ValueError):
        return False
    void = rows.family_of({"event": _VOID})
    before = db.total_changes
    values = {"at": at, "iso": times.iso(at), "void": _VOID, "shape": void.shape, "family": void.number}
    db.execute(_MAKE_VOID, {**values, "ids": json.dumps(correction.void)})
    db.execute(
        f"UPDATE events SET at = :at WHERE {_LISTED}", {**values, "ids": json.dumps(correction.redate)}
    )
    return db.total_changes != before
