"""`orgos channel list` and `orgos channel test`."""

import os
from typing import TypedDict

from orgos.adapters.chat import channels, discord, outbox, receiving, services, telegram
from orgos.adapters.chat.connection import Connection, alert_name, catch_failure
from orgos.adapters.chat.settings import Channel, Keys, Kind
from orgos.core.company import Company
from orgos.core.state import alerts, settings
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import Snapshot
from orgos.files.errors import OrgosError, unknown

NO_CHANNEL = "There is no channel. Add one to company/company.yaml: channels: {founder: {kind: slack}}"
_ID_BYTES = 8

# Written as a call, since `for` is a keyword.
ChannelJson = TypedDict(
    "ChannelJson",
    {
        "name": str,
        "kind": Kind,
        "for": tuple[str, ...],
        "receives": bool,
        "variable": str,
        "waiting": int,
        "trouble": str | None,
    },
)


class TestResultJson(TypedDict):
    name: str
    kind: Kind
    ok: bool
    message: str


def list_channels(snap: Snapshot) -> list[ChannelJson]:
    raised = alerts.raised(snap)
    return [
        {
            "name": name,
            "kind": channel.kind,
            "for": channels.recipients(snap, name, channel),
            "receives": channel.receives,
            "variable": channel.variable,
            "waiting": len(outbox.waiting(snap, name)),
            "trouble": raised.get(alert_name(name, "send")) or raised.get(alert_name(name, "receive")),
        }
        for name, channel in channels.usable(snap).items()
    ]


def test_channels(company: Company, identity: str | None, names: tuple[str, ...]) -> list[TestResultJson]:
    """Post to each channel, past the outbox and quiet hours, and check that those which receive can."""
    with company.write(identity) as tx:
        if tx.actor not in ("", FOUNDER):
            tx.require_founder("test a channel")
        _refuse_mistakes(tx, names)
        usable = channels.usable(tx)
        company_name = tx.name
    for name in names:
        if name not in usable:
            raise OrgosError(unknown("channel", name, usable), settings.PATH)
    return [_test_channel(company, company_name, name, usable[name]) for name in names or usable]


def _refuse_mistakes(snap: Snapshot, names: tuple[str, ...]) -> None:
    """A channel that is named and sound can be tested although another has a mistake."""
    written = snap.config(Keys).need().channels
    errors = [problem for problem in channels.problems(snap) if problem.severity == "error"]
    named_are_sound = names and all(written.get(name) for name in names)
    if errors and not named_are_sound:
        raise OrgosError.from_problem(errors[0])
    if not written:
        raise OrgosError(NO_CHANNEL)


def _test_channel(company: Company, company_name: str, name: str, channel: Channel) -> TestResultJson:
    words = f"{company_name}: the channel {name} works."
    if channel.receives:
        words += " Write help to try it."
    # A new id each time, or a service that drops repeats would drop a second test.
    post = outbox.Post(channel=name, about=os.urandom(_ID_BYTES).hex(), kind="test", text=words)

    def send_and_receive() -> None:
        services.send_next_part(channel, post)
        Connection(company, name, channel, "send").mark_working()
        if channel.receives:
            _test_receiving(Connection(company, name, channel, "receive"))

    if failure := catch_failure(send_and_receive):
        return TestResultJson(name=name, kind=channel.kind, ok=False, message=str(failure))
    message = "sends and receives" if channel.receives else "sends"
    return TestResultJson(name=name, kind=channel.kind, ok=True, message=message)


def _test_receiving(connection: Connection) -> None:
    """Check that the bot can receive, without using up a message that the scheduler has yet to read."""
    if connection.channel.kind == "discord":
        discord.check_receiving(connection.channel)
        receiving.discord_position(connection)  # what the founder writes from now on counts
    else:
        telegram.check_receiving(connection.channel)
    connection.mark_working()
