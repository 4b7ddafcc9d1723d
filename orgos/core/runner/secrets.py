"""Which environment variables a role's agent is not given."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from orgos.core.runner import logs, named_secrets
from orgos.core.runner.feature import RunnerFeature
from orgos.core.state import alerts, roles
from orgos.core.state.roles import Role
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.files import text
from orgos.files.errors import Problem

# The key with the rest of its line, and the lines below that are indented or entries of a list.
_WRITTEN_KEY = r"(?im)^\W*secrets?\W{0,3}[:：](.*(?:\n[ \t#-].*)*)"


def of_features(snap: Snapshot) -> set[str]:
    """Those that no agent is given. A feature that cannot name its own stops the run."""
    return {name for feature in snap.features.applicable(RunnerFeature) for name in feature.secrets(snap)}


def of_roles(snap: Snapshot) -> set[str]:
    """Those that any role names. A mistake in a role's file must not hand its secrets to all the others."""
    named = {name for names in named_secrets.in_damaged_files(snap).values() for name in names}
    for path, file in snap.docs.folder(roles.FOLDER, roles.Header).items():
        if file.record:
            named.update(file.record.secrets)
        elif file.error:
            named.update(_guess_named(snap, path))
    return named


def hidden_from(snap: Snapshot, role: Role) -> set[str]:
    return of_features(snap) | (of_roles(snap) - set(role.header.secrets))


def keep_out_of_logs(snap: Snapshot) -> None:
    logs.add_secrets(of_roles(snap))


def alert_if_missing(tx: Transaction, role: Role) -> None:
    """The run goes on, since most of a role's work may need no secret."""
    name = f"secrets-{role.id}"
    missing = [secret for secret in role.header.secrets if not os.environ.get(secret)]
    if not missing:
        alerts.clear(tx, name)
        return
    remedy = "Set it where the scheduler runs."
    if os.environ.get("ORGOS_ROLE"):
        remedy = (
            "A run that another role starts has only that role's variables. Have it send a signal instead."
        )
    message = f"{role.id} ran without {', '.join(missing)}, which it names under 'secrets'. {remedy}"
    if alerts.raised(tx).get(name) != message:
        alerts.raise_alert(tx, name, message)


def problems(snap: Snapshot) -> Iterator[Problem]:
    for path, names in named_secrets.in_damaged_files(snap).items():
        listed = ", ".join(names)
        message = (
            f"is empty or cannot be read. Restore it. What it had under 'secrets' stays hidden: {listed}."
        )
        yield Problem(path, None, "warning", message)
    for role in snap.team.roles.values():
        if not role.header.secrets:
            continue
        for name in sorted(of_features(snap).intersection(role.header.secrets)):
            message = f"secrets: {name} is orgos's own, and no agent is given it. Give this role a variable of its own."
            yield Problem(role.path, role.header.lines.get("secrets"), "warning", message)


def _guess_named(snap: Snapshot, path: str) -> list[str]:
    """The variables that follow `secrets:`, in a file whose header cannot be read."""
    if not os.path.isfile(snap.root / path):  # noqa: PTH113 - Path raises where it may not look
        return []
    with suppress(OSError), (snap.root / path).open("rb") as file:
        # Without its NULs, a file that was saved as UTF-16 has the same names.
        content = file.read(text.MIB).replace(b"\0", b"").decode(errors="replace")
        words = re.findall(r"\w+", " ".join(re.findall(_WRITTEN_KEY, content)))
        return [word for word in words if word in os.environ and not roles.is_needed_by_all(word)]
    return []
