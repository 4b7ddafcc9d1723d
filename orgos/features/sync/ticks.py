"""`sync: true`: syncing before and after a tick. `serve` calls these every few seconds, so most calls do nothing."""

import time
from contextlib import suppress
from weakref import WeakKeyDictionary

from orgos.core.company import Company
from orgos.core.state import settings as company_settings
from orgos.core.state.snapshot import LAST_EVENT
from orgos.features.sync import is_shared, last_sync, settings
from orgos.files import text
from orgos.files.errors import OrgosError


class _Memory:
    """What this process knows of a company, so that it need not open it."""

    def __init__(self, keys: settings.Keys) -> None:
        self.keys = keys
        self.settings_stamp: tuple[int, int] | None = None  # of company.yaml, when `keys` were read
        self.synced_at: float | None = None  # by the monotonic clock
        self.synced_event = ""  # the id of the last event that this clone had written by then


# Weak, so that a `Company` which is no longer used takes its entry with it.
_memories: WeakKeyDictionary[Company, _Memory] = WeakKeyDictionary()


def sync_if_due(company: Company) -> None:
    memory = _recall(company)
    is_due = memory.synced_at is None or time.monotonic() - memory.synced_at >= memory.keys.sync_every
    if is_due and _syncs_by_itself(company, memory.keys):
        _sync(company, memory)


def sync_if_changed(company: Company) -> None:
    """Push what this clone has journalled since its last sync."""
    memory = _recall(company)
    if not _syncs_by_itself(company, memory.keys) or memory.synced_event == _last_event(company):
        return
    # A remote that has just failed to answer may take minutes to fail again.
    if memory.synced_at is None or not last_sync.load(company.own).offline:
        _sync(company, memory)


def current_keys(company: Company) -> settings.Keys:
    """As company.yaml has them, or last had them while it could be read."""
    return _recall(company).keys


def has_remote(company: Company) -> bool:
    if is_shared(company.root):
        return True
    from orgos.features.sync import git, remote

    with suppress(OrgosError):
        return bool(remote.remote_names(git.Git(company.root, company.machine)))
    return False


def _recall(company: Company) -> _Memory:
    memory = _memories.get(company)
    if memory is None:
        # A shared company whose settings are broken goes on syncing, or it would never receive the mend.
        memory = _Memory(settings.Keys(sync=is_shared(company.root)))
    stamp = _settings_stamp(company)
    if memory.settings_stamp != stamp:
        with suppress(OrgosError), company.read() as snap:
            memory.keys = settings.read_keys(snap) or memory.keys
        memory.settings_stamp = stamp
        _memories[company] = memory
    return memory


def _settings_stamp(company: Company) -> tuple[int, int]:
    with suppress(OSError):
        status = (company.root / company_settings.PATH).stat()
        return status.st_mtime_ns, status.st_size
    return 0, 0


def _syncs_by_itself(company: Company, keys: settings.Keys) -> bool:
    # Temporal's schedulers and workers pass slots through the journal, so they need no `sync: true`.
    return keys.sync or (keys.engine == settings.TEMPORAL and has_remote(company))


def _sync(company: Company, memory: _Memory) -> None:
    from orgos.features.sync import exchange

    with suppress(OrgosError):  # it is kept for `status` and the brief
        exchange.sync(company)
    memory.synced_at = time.monotonic()
    memory.synced_event = _last_event(company)


def _last_event(company: Company) -> str:
    with suppress(OrgosError):
        return text.read(company.own, LAST_EVENT)
    return ""
