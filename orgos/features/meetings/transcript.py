"""A meeting in words, and `company/meetings/ID.md`. The file is only added to, so a reader's notes in it stay."""

from orgos.core.state import alerts
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.meetings.events import TranscriptFiled
from orgos.features.meetings.record import Ending, Meeting, Turn
from orgos.files import header, text
from orgos.files.errors import OrgosError


def describe_members(meeting: Meeting) -> str:
    caller = f"the job {meeting.job}" if meeting.job else meeting.caller
    return f"Called by {caller}, with {', '.join(meeting.members)}. The chair is {meeting.chair}."


def describe_turn(turn: Turn) -> str:
    if turn.kind == "said":
        return f"{turn.role}:\n{text.quoted(turn.text)}"
    if turn.kind == "passed":
        return f"{turn.role} passes."
    cause = text.inline(turn.text, limit=300).rstrip(".")
    if turn.kind == "failed":
        return f"{turn.role} lost its turn ({cause})."
    return f"{turn.role} is absent, and the meeting goes on without it ({cause})."


def describe_ending(meeting: Meeting, ending: Ending) -> str:
    if not ending.conclusion:
        return f"{ending.reason} {ending.failure}"
    return f"{ending.reason} {meeting.chair} concludes:\n{text.quoted(ending.conclusion)}"


def update(tx: Transaction, meeting: Meeting) -> None:
    """Add what the file lacks. One that cannot be written holds up no meeting."""
    alert = f"transcript-{meeting.id}"
    try:
        if not (tx.root / meeting.path).exists():
            tx.create(meeting.path, _with_missing_parts(meeting, _head_of_file(tx, meeting)))
        else:
            tx.edit(meeting.path, lambda written: _with_missing_parts(meeting, written))
    except OrgosError as error:
        if not alerts.is_raised(tx, alert):
            alerts.raise_alert(tx, alert, f"The transcript of {meeting.id} is behind: {error}")
        return
    alerts.clear(tx, alert)
    if meeting.ending:
        tx.record_housekeeping([TranscriptFiled(meeting=meeting.id, revision=meeting.revision)])


def _head_of_file(snap: Snapshot, meeting: Meeting) -> str:
    fields = {"title": meeting.title, "date": snap.iso(meeting.started), "author": meeting.chair}
    return header.render(fields, f"{text.quoted(meeting.topic)}\n\n{describe_members(meeting)}")


def _with_missing_parts(meeting: Meeting, written: str) -> str:
    """Each part has the id of its event in a comment, by which it is known to be there."""
    parts = {turn.event: describe_turn(turn) for turn in meeting.turns}
    if meeting.ending:
        parts[meeting.ending.event] = f"## Conclusion\n\n{describe_ending(meeting, meeting.ending)}"
    for event, words in parts.items():
        mark = f"<!-- {event} -->"
        if mark not in written:
            written += f"\n{mark}\n{words}\n"
    return written
