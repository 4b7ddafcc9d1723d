"""`sync: true`: syncing before and after a tick. `serve` calls these every few seconds, so most calls do nothing."""

import time
from contextlib import suppress
from typing import NamedTuple
from weakref import WeakKeyDictionary

from orgos.core.company import Company
from orgos.core.state import settings as company_settings
from orgos.features.sync import SHARED, settings
from orgos.files import text
from orgos.files.errors import OrgosError


class _Round(NamedTuple):
    """What this process knows of a company, so that it need not open it."""

    stamp: tuple[int, int]  # of company.yaml
    keys: settings.Keys
    synced: float | None = None
    event: str = ""  # this clone's last, at that time


_rounds: WeakKeyDictionary[Company, _Round] = WeakKeyDictionary()


def before(company: Company) -> None:
    state = _round(company)
    if state.synced is None or time.monotonic() - state.synced >= state.keys.sync_every:
        _sync(company, state)


def after(company: Company) -> None:
    state = _round(company)
    news = _is_on(company, state.keys) and state.event != _last_event(company)
    # A remote that has just failed to answer may take minutes to fail again.
    if news and not (state.synced is not None and settings.last(company.own).offline):
        _sync(company, state)


def keys(company: Company) -> settings.Keys:
    """As company.yaml has them, or last had them while it could be read."""
    return _round(company).keys


def has_remote(company: Company) -> bool:
    if (company.root / SHARED).exists():
        return True
    from orgos.features.sync import git, remote

    with suppress(OrgosError):
        return bool(remote.names(git.Git(company.root, company.machine)))
    return False


def _round(company: Company) -> _Round:
    stamp, known = (0, 0), _rounds.get(company)
    with suppress(OSError):
        status = (company.root / company_settings.PATH).stat()
        stamp = status.st_mtime_ns, status.st_size
    if known is None or known.stamp != stamp:
        # A shared company whose settings are broken goes on syncing, or it would never receive the mend.
        known = known or _Round(stamp, settings.Keys(sync=(company.root / SHARED).exists()))
        with suppress(OrgosError), company.read() as snap:
            known = known._replace(keys=snap.memo(settings.of) or known.keys)
        _rounds[company] = known._replace(stamp=stamp)
    return _rounds[company]


def _is_on(company: Company, keys: settings.Keys) -> bool:
    return keys.sync or (keys.engine == settings.TEMPORAL and has_remote(company))


def _sync(company: Company, state: _Round) -> None:
    if _is_on(company, state.keys):
        from orgos.features.sync import exchange

        with suppress(OrgosError):  # it is kept for `status` and the brief
            exchange.sync(company)
        _rounds[company] = state._replace(synced=time.monotonic(), event=_last_event(company))


def _last_event(company: Company) -> str:
    with suppress(OrgosError):
        return text.read(company.own, "last-event")
    return ""
