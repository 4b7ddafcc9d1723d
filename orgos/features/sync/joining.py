"""A clone's first sync, and how the first primary is chosen."""

from orgos.core.state import alerts
from orgos.core.state.snapshot import JOURNAL, Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.sync import SHARED, machines, ownership
from orgos.features.sync.git import Git
from orgos.files.errors import OrgosError

_NOTE = "Several machines share this company. See: orgos machine\n"


def join(tx: Transaction, git: Git, tip: str) -> None:
    here = tx.clone.machine
    if here in machines.known(tx) and (tx.root / SHARED).exists():
        return
    if git.run("check-ignore", "--no-index", f"{JOURNAL}/{here}/now.jsonl", "signals/new.md", ok=(0, 1)):
        raise OrgosError(
            "git ignores the journal or the signals. See why with: git check-ignore -v company/journal/*/*"
        )
    tx.create(SHARED, _NOTE)
    tx.untyped_record("machine.joined", machine=here)
    if tx.configured and not ownership.wanted(tx, ownership.PRIMARY) and _began_here(tx, git, tip):
        tx.untyped_record("duty.moved", duty=ownership.PRIMARY, to=here)


def warn_of_twin(tx: Transaction, pulled: list[str]) -> None:
    here = tx.clone.machine
    if any(path.startswith(f"{JOURNAL}/{here}/") for path in pulled):
        message = (
            f"A pull brought events written under this clone's name, {here}. If two clones have that name, both "
            "run its jobs: give one another, with ORGOS_MACHINE or `orgos machine name`."
        )
        alerts.raise_alert(tx, f"twin-{here}", message)


def _began_here(snap: Snapshot, git: Git, tip: str) -> bool:
    """Whether this clone is where the company was first committed or first run, which no fresh clone is."""
    if not (tip and git.files(tip, "company")):
        return True
    birth = git.run("rev-list", tip, "--", "company").rpartition("\n")[2]
    if f"\n{birth} commit" in "\n" + git.run("log", "--walk-reflogs", "--format=%H %gs", "HEAD"):
        return True
    first = snap.journal.untyped_select("event = 'job.met' ORDER BY n, id LIMIT 1")
    shared = first and git.run(
        "grep", "-l", "-F", first[0].id, tip, "--", f"{JOURNAL}/{snap.clone.machine}", ok=(0, 1)
    )
    return bool(shared)
