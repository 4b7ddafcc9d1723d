"""`orgos channel list` and `orgos channel test`."""

import os
from typing import Any

from orgos.adapters.chat import channels, outbox, receiving, services
from orgos.adapters.chat.connection import Line, attempt
from orgos.core.company import Company
from orgos.core.state import alerts, settings
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.files.errors import OrgosError, unknown

NONE = "There is no channel. Add one to company/company.yaml: channels: {founder: {kind: slack}}"


def list_channels(snap: Snapshot) -> list[dict[str, Any]]:
    down = alerts.raised(snap)
    return [
        {
            "name": name,
            "kind": channel.kind,
            "for": channels.served(snap, name, channel),
            "receives": bool(channel.founder_id),
            "variable": channel.variable,
            "waiting": len(outbox.waiting(snap, name)),
            "trouble": down.get(f"channel-{name}-send") or down.get(f"channel-{name}-receive"),
        }
        for name, channel in channels.usable(snap).items()
    ]


def test(company: Company, identity: str | None, names: tuple[str, ...]) -> list[dict[str, Any]]:
    """Post to each channel, past the outbox and quiet hours, and check that those which receive can."""
    with company.write(identity) as tx:
        if tx.actor not in ("", FOUNDER):
            tx.require_founder("test a channel")
        written = tx.config(channels.Keys).need().channels
        errors = [problem for problem in channels.problems(tx) if problem.severity == "error"]
        if errors and not (names and all(map(written.get, names))):
            raise OrgosError.from_problem(errors[0])
        if not written:
            raise OrgosError(NONE)
        usable, company_name = channels.usable(tx), tx.name
    if wrong := next((name for name in names if name not in usable), None):
        raise OrgosError(unknown("channel", wrong, usable), settings.PATH)
    return [_test(Line(company, name, usable[name], "send"), company_name) for name in names or usable]


def _test(line: Line, company_name: str) -> dict[str, Any]:
    channel, hearing = line.channel, Line(line.company, line.name, line.channel, "receive")
    words = f"{company_name}: the channel {line.name} works.{' Write help to try it.' if channel.founder_id else ''}"
    post = outbox.Post(line.name, os.urandom(8).hex(), "test", words)

    def check() -> None:
        services.send(channel, post)
        line.mended()
        if channel.founder_id:
            services.check_hearing(channel)
            if channel.kind == "discord":
                receiving.start(hearing)
            hearing.mended()

    failure = attempt(check)
    message = str(failure or ("sends and receives" if channel.founder_id else "sends"))
    return {"name": line.name, "kind": channel.kind, "ok": not failure, "message": message}
