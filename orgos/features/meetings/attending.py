"""`--wait`: carrying one meeting through to its end, with or without a scheduler beside it."""

from collections.abc import Callable

from orgos.core.company import Company
from orgos.core.runner import launch, tick
from orgos.core.schedule import dispatch, due
from orgos.core.state.transaction import Transaction
from orgos.features.brakes.state import ALL, find_brake
from orgos.features.meetings import record, showing, turns
from orgos.features.meetings.record import Meeting
from orgos.files.errors import OrgosError

_LOOK_SECONDS = 2  # between looks, where the turn is another scheduler's or another machine's

# It is given the meeting and a sentence on its progress, after every look.
Watcher = Callable[[Meeting, str], None]


def attend(company: Company, meeting_id: str, watch: Watcher) -> Meeting:
    """Start this meeting's turns, and no other run, until it has ended."""
    with tick.Scheduler(company) as scheduler:
        while True:
            scheduler.changed.clear()  # before the step, so that a run which ends during it brings another
            with company.write() as tx:
                meeting = _step(tx, scheduler, meeting_id)
                progress = showing.describe_progress(tx, meeting)
            watch(meeting, progress)
            # Through these, chat shows each turn, and other machines learn of theirs.
            launch.ask_features_unlocked(company, lambda feature: feature.after_tick(company))
            launch.ask_features_unlocked(company, lambda feature: feature.before_tick(company))
            scheduler.raise_failure()
            if meeting.ending:
                return meeting
            scheduler.changed.wait(_LOOK_SECONDS)


def _step(tx: Transaction, scheduler: tick.Scheduler, meeting_id: str) -> Meeting:
    dispatch.reap(tx, scheduler.alive)
    turns.keep_house(tx)
    meeting = record.find(tx, meeting_id)
    if find_brake(tx, "pause", ALL) and not (meeting.ending or meeting.speakers):
        raise OrgosError(
            f"the company is paused. The meeting {meeting_id} goes on at the first tick after: orgos resume"
        )
    request = turns.next_request(tx, meeting)
    if request and not due.veto(tx, request):
        scheduler.launch(dispatch.start(tx, request), request)
    return record.find(tx, meeting_id)
