"""Writing drafts into `signals/`, among them the follow-ups that events have promised."""

from orgos.core.signals import inbox, resolve, signal_files
from orgos.core.signals.drafts import MAX_HOPS, Draft
from orgos.core.signals.events import SignalSkipped
from orgos.core.signals.lifecycle import SIGNALS
from orgos.core.signals.owed import OWED
from orgos.core.signals.signal_files import FOLDER, TITLE_LENGTH, Header
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.files import documents, header, text
from orgos.files.errors import OrgosError


def write_owed(tx: Transaction) -> bool:
    """Write or skip each follow-up that is owed. True if anything changed."""
    changed = False
    for signal_id, (draft, promised_at) in sorted(tx.ledger.live(OWED).items()):
        assert draft
        if not draft.to and not (resolve.type_rules(tx, draft.type) and tx.configured):
            continue  # its recipient is in a file that cannot be read
        if skipped := _reason_to_skip(tx, signal_id, draft):
            tx.record_housekeeping([skipped])
            changed = True
            continue
        # Dated by its promise, it has the same text on every clone that writes it.
        content = render(tx, _addressed(tx, draft), created=promised_at)
        if create_file(tx, signal_id, content):
            changed = True
    return changed


def render(snap: Snapshot, draft: Draft, created: float) -> str:
    """The text of a draft's file."""
    fields = {
        "title": text.one_line(draft.title, TITLE_LENGTH),
        "type": draft.type,
        "priority": draft.priority,
        "to": draft.to,
        "from": draft.sender,
        "created": snap.iso(created),
        "not_before": draft.not_before,
        "sla": draft.sla,
        "expires": draft.expires,
        "wake": draft.wake,
        "key": draft.key,
        "goal": draft.goal,
        "cause": draft.cause,
        "thread": draft.thread,
        "hops": draft.hops,
    }
    return header.render(fields, draft.body)


def create_file(tx: Transaction, signal_id: str, content: str) -> bool:
    """Put a new file into `signals/`, where it is met like any other. False if its name is taken."""
    path = f"{FOLDER}/{signal_id}.md"
    files = signal_files.by_path(tx)
    if path in files or not tx.create(path, content):
        return False
    files[path] = documents.parse(content, path, signal_files.read)._replace(mtime=tx.now)
    return True


def _reason_to_skip(snap: Snapshot, signal_id: str, draft: Draft) -> SignalSkipped | None:
    """It has too many hops, or a twin: a pending signal with its key, or any with its id."""
    if draft.hops > MAX_HOPS and draft.to != (FOUNDER,):
        return SignalSkipped(signal=signal_id, why="hops", cause=draft.cause, title=draft.title)
    if twin := inbox.with_key(snap, draft.key) or snap.ledger.get(SIGNALS, signal_id):
        return SignalSkipped(signal=signal_id, why="key", cause=draft.cause, title=draft.title, twin=twin.id)
    return None


def _addressed(snap: Snapshot, draft: Draft) -> Draft:
    """A follow-up is never dropped for want of a recipient: it goes to the founder."""
    try:
        return draft._replace(to=resolve.recipients(snap, Header(type=draft.type, to=draft.to)))
    except OrgosError as error:
        return draft._replace(to=(FOUNDER,), body=f"This could not be routed: {error}\n\n{draft.body}")
