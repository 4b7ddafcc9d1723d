"""A clone's first sync, and how the first primary is chosen."""

from orgos.core.schedule.events import JobMet
from orgos.core.state import alerts
from orgos.core.state.snapshot import JOURNAL, Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.sync import SHARED, is_shared, machines, ownership
from orgos.features.sync.events import DutyMoved, MachineJoined
from orgos.features.sync.git import OR_NOT_FOUND, Git
from orgos.features.sync.ownership import PRIMARY
from orgos.files.errors import OrgosError

_SHARED_TEXT = "Several machines share this company. See: orgos machine\n"


def join(tx: Transaction, git: Git, tip: str) -> None:
    """Make this machine known, unless it is. `tip` is the remote's newest commit, or "" where it has none."""
    here = tx.clone.machine
    if here in machines.known(tx) and is_shared(tx.root):
        return
    # Made-up paths: `check-ignore` tests names against the patterns, and needs no file.
    samples = (f"{JOURNAL}/{here}/now.jsonl", "signals/new.md")
    if git.run("check-ignore", "--no-index", *samples, ok=OR_NOT_FOUND):
        raise OrgosError(
            "git ignores the journal or the signals. See why with: git check-ignore -v company/journal/*/*"
        )
    tx.create(SHARED, _SHARED_TEXT)
    tx.record(MachineJoined(machine=here))
    if tx.configured and not ownership.intended_machine(tx, PRIMARY) and _began_here(tx, git, tip):
        tx.record(DutyMoved(duty=PRIMARY, to=here))


def warn_of_twin(tx: Transaction, pulled: list[str]) -> None:
    """Only this clone should ever write in the journal's folder that has its name."""
    here = tx.clone.machine
    if any(path.startswith(f"{JOURNAL}/{here}/") for path in pulled):
        message = (
            f"A pull brought events written under this clone's name, {here}. If two clones have that name, both "
            "run its jobs: give one another, with ORGOS_MACHINE or `orgos machine name`."
        )
        alerts.raise_alert(tx, f"twin-{here}", message)


def _began_here(snap: Snapshot, git: Git, tip: str) -> bool:
    """Whether this clone is where the company was first committed or first run, which no fresh clone is."""
    is_on_remote = tip and git.list_files(tip, "company")
    return not is_on_remote or _first_committed_here(git, tip) or _first_run_here(snap, git, tip)


def _first_committed_here(git: Git, tip: str) -> bool:
    first_commit = git.run("rev-list", tip, "--", "company").rpartition("\n")[2]
    # The reflog says `commit` of one that was made here, and `clone` or `pull` of one that came.
    reflog = git.run("log", "--walk-reflogs", "--format=%H %gs", "HEAD")
    return any(entry.startswith(f"{first_commit} commit") for entry in reflog.split("\n"))


def _first_run_here(snap: Snapshot, git: Git, tip: str) -> bool:
    first_job = snap.journal.first(JobMet)
    if first_job is None:
        return False
    own_journal = f"{JOURNAL}/{snap.clone.machine}"
    return bool(git.run("grep", "-l", "-F", first_job.id, tip, "--", own_journal, ok=OR_NOT_FOUND))
