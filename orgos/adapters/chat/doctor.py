"""What `orgos doctor` says of the channels. It sends nothing."""

from collections.abc import Iterator

from orgos.adapters.chat import channels, checking, http
from orgos.adapters.chat.settings import Channel
from orgos.core.company import Company
from orgos.core.state.snapshot import Snapshot
from orgos.features.doctor.findings import Finding


def check_channels(company: Company) -> list[Finding]:
    with company.read() as snap:
        return list(_findings(snap))


def _findings(snap: Snapshot) -> Iterator[Finding]:
    rows = checking.list_channels(snap)
    if any(problem.severity == "error" for problem in channels.problems(snap)):
        yield Finding("channel", "error", "the settings have an error. See: orgos check")
    elif not rows:
        yield Finding("channel", "ok", "none, so the brief is read here only.")
    usable = channels.usable(snap)
    for row in rows:
        name = f"channel {row['name']}"
        if fault := _secret_fault(usable[row["name"]]) or row["trouble"]:
            yield Finding(name, "error", fault)
        else:
            state = f"{row['kind']}; its secret is set, and {row['waiting']} wait."
            yield Finding(name, "ok", f"{state} Try it with: orgos channel test")


def _secret_fault(channel: Channel) -> str:
    try:
        http.secret(channel)
    except http.ServiceError as failure:
        return str(failure)
    return ""
