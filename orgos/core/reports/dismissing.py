"""Taking lines out of the brief: the open alerts, and the lines that it works out afresh each time."""

from orgos.core.reports import activity, board, brief, open_alerts
from orgos.core.reports.feature import ReportFeature
from orgos.core.state import faults
from orgos.core.state.alerts import Alert
from orgos.core.state.events import AlertsDismissed
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.files.errors import OrgosError, unknown


def dismiss(tx: Transaction, names: tuple[str, ...]) -> list[str]:
    """Take the named lines, or with no names all but the news, out of the brief. Gives their full names."""
    tx.require_founder("dismiss what the brief shows")
    chosen = dismissable(tx)
    if names:
        # The news goes only by its own name, since it may hold answers that the founder has not read.
        candidates = [*chosen, Alert(kind="line", id=activity.NEWS, at=tx.now)]
        chosen = [alert for name in names for alert in _find(name, candidates)]
    if chosen:
        tx.record(AlertsDismissed(troubles=tuple(dict.fromkeys(alert.key for alert in chosen))))
    return list(dict.fromkeys(alert.id for alert in chosen))


def dismissable(snap: Snapshot) -> list[Alert]:
    since = activity.last_brief(snap)
    sections = snap.features.gather(ReportFeature, lambda feature: feature.brief_sections(snap, since))
    brief.find(snap, since)  # so that a feature which fails only in a brief fails here too
    lines = [name for section in sections for name in section.dismissable]
    lines += faults.messages(snap)
    if brief.stale_board_age(snap):
        lines.append(board.STALE_LINE)
    failed_runs = list(activity.failed_runs(snap, since))
    jobs = [run.job for run in failed_runs if run.job]
    jobs += [claim.job for claim in activity.late_claims(snap, since)]
    return [
        *open_alerts.gather(snap),
        *(Alert(kind="job", id=job, at=snap.now) for job in dict.fromkeys(jobs)),
        *(Alert(kind="role", id=run.role, at=snap.now) for run in failed_runs if not run.job),
        *(Alert(kind="line", id=name, at=snap.now) for name in lines),
    ]


def _find(name: str, among: list[Alert]) -> list[Alert]:
    """The alerts with this id, run or unique prefix. Alerts of several kinds may share one id."""
    ids = {alert.id for alert in among if name in (alert.id, alert.run)}
    if not ids:
        ids = {alert.id for alert in among if alert.id.startswith(name) and alert.id != activity.NEWS}
    if len(ids) != 1:
        raise OrgosError(unknown("item to dismiss", name, sorted(ids or {alert.id for alert in among})))
    return [alert for alert in among if alert.id in ids]
