"""What `orgos doctor` says of the inbound hooks."""

from collections.abc import Iterator

from orgos.core.state.snapshot import Snapshot
from orgos.features.doctor.findings import Finding
from orgos.features.inbound import receiving, settings

_SHORTEST_SECRET = 16  # characters


def check_hooks(snap: Snapshot) -> Iterator[Finding]:
    for name, hook in settings.usable(snap).items():
        subject = f"inbound {name}"
        secret = receiving.secret_of(hook)
        if not secret:
            yield Finding(subject, "error", f"{hook.secret_env} is not set, so every delivery is refused.")
        elif len(secret) < _SHORTEST_SECRET:
            remedy = "Make one with: openssl rand -hex 24"
            yield Finding(subject, "warning", f"{hook.secret_env} is short enough to guess. {remedy}")
        else:
            listener = "orgos serve --webhook-port N"
            yield Finding(subject, "ok", f"its secret is set. It takes /hooks/{name} under: {listener}")
