"""The public Python API: the everyday commands, with the results that `--json` gives."""

import os
from collections.abc import Sequence

from orgos import opening
from orgos.core.boot import steps
from orgos.core.reports import brief, check
from orgos.core.reports.brief import BriefJson
from orgos.core.runner import tick
from orgos.core.schedule import runs
from orgos.core.signals import actions, inbox
from orgos.core.signals.drafts import Draft
from orgos.files.errors import OrgosError, ProblemJson

__all__ = ["Client", "OrgosError"]


class Client:
    """A company, found as the command line finds it, and who acts in it. Refusals raise `OrgosError`."""

    def __init__(self, root: str | os.PathLike[str] | None = None, *, actor: str | None = None) -> None:
        self._company = opening.open_company(root)
        self._actor = actor

    def boot(self, role: str) -> str:
        """The role's prompt. Its boot record lets the role act for 12 hours."""
        with self._company.write(role) as tx:
            return steps.boot(tx, role).text

    def signals(self, recipient: str | None = None) -> list[inbox.SignalJson]:
        """Open and scheduled signals, most urgent first."""
        with self._company.read() as snap:
            return [inbox.as_json(snap, signal) for signal in inbox.listing(snap, recipient)]

    def send(
        self,
        title: str,
        body: str = "",
        *,
        to: str | Sequence[str] = (),
        type: str = "message",
        priority: str = "",
        sla: str = "",
        expires: str = "",
        key: str = "",
        wake: bool = False,
    ) -> inbox.SignalJson:
        """Send a signal. While one with the same `key` is open, that one is returned."""
        names = (to,) if isinstance(to, str) else tuple(to)
        draft = Draft(
            type=type,
            to=names,
            title=title,
            body=body,
            priority=priority,
            sla=sla,
            expires=expires,
            wake=wake,
            key=key,
        )
        with self._company.write(self._actor) as tx:
            sent, _ = actions.send(tx, draft)
            return inbox.as_json(tx, sent)

    def done(self, signal: str, note: str = "") -> inbox.SignalJson:
        with self._company.act(self._actor) as tx:
            return inbox.as_json(tx, actions.done(tx, signal, note))

    def reply(self, signal: str, text: str) -> inbox.SignalJson:
        """Consume a signal, and return the answer that its sender gets."""
        with self._company.act(self._actor) as tx:
            original, answer = actions.reply(tx, signal, text)
            return inbox.as_json(tx, answer or original)

    def brief(self) -> BriefJson:
        with self._company.read() as snap:
            return brief.as_json(snap, brief.compose(snap))

    def check(self) -> list[ProblemJson]:
        with self._company.read() as snap:
            return [problem.as_json() for problem in check.thorough(snap)]

    def tick(self) -> list[runs.RunJson]:
        """Do all that is due, wait for it, and return the runs that were launched."""
        ended = tick.tick(self._company)
        with self._company.read() as snap:
            return [runs.as_json(snap, run) for run in ended]
