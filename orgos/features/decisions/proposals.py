"""A change to a role, a schedule or a protocol, which only the founder's approval applies."""

import os
from difflib import unified_diff
from pathlib import Path

from orgos.core.schedule import jobs
from orgos.core.signals import signal_files
from orgos.core.state import settings
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.decisions import asking
from orgos.features.decisions.record import Decision, Question
from orgos.features.decisions.trial import validate
from orgos.files import documents, text
from orgos.files.errors import OrgosError

_PLACES = ("roles/", "protocols/", "company/context/")


def propose(tx: Transaction, file: str, content: str, why: str = "") -> tuple[Decision, bool]:
    """Ask that `file` (a path from here or from the root) become `content`."""
    path = _target(tx, file)
    if len(content) > asking.LIMIT // 2:
        raise OrgosError("the new text is over the limit of 128 KiB. Propose a smaller file.")
    old = _current(tx, path)
    if content.strip() == (old or "").strip():
        raise OrgosError(
            f"that changes nothing in {path}. Write the new text in a copy, and name it with --from."
        )
    validate(tx, path, content)
    lines = list(unified_diff((old or "").splitlines(), content.splitlines(), path, "proposed", lineterm=""))
    added, removed = (sum(line.startswith(sign) for line in lines[2:]) for sign in "+-")
    data = {"path": path, "base": old and text.digest(old), "text": content}
    question = Question(
        f"{'Add' if old is None else 'Change'} {path} (+{added} -{removed})",
        why or "No reason was given.",
        body=asking.fenced("\n".join(lines), "diff"),
        key=text.digest(str(data)),
        kind="proposal",
        data=data,
        on_approval=f"{path} has been changed. There is nothing left for you to apply.",
    )
    return asking.ask(tx, question)


def replaced_by(snap: Snapshot, draft: str) -> str:
    """The one file that has the draft's name."""
    named = [path for place in _PLACES for path, _ in documents.listing(snap.root, place[:-1], deep=True)]
    found = [
        path
        for path in (*named, jobs.PATH, signal_files.TYPES, settings.PATH)
        if Path(path).name == Path(draft).name
    ]
    if len(set(found)) == 1:
        return found[0]
    if Path(draft).resolve().is_relative_to(snap.root / "company/kernel"):
        return draft  # to be refused, with the command that does it
    raise OrgosError(f"say which file {draft} is to replace: orgos propose roles/NAME.md --from {draft}")


def apply(tx: Transaction, decision: Decision) -> None:
    if decision.state != "approved":
        return
    data = decision.question.data
    path, content = _target(tx, str(tx.root / str(data["path"]))), str(data["text"])
    old = _current(tx, path)
    if old == content:
        return  # an approval that was cut short
    if (old and text.digest(old)) != data["base"]:
        raise OrgosError(
            f"{path} has changed since this was proposed. Reject it, and have it proposed afresh."
        )
    validate(tx, path, content)  # a role that it names may have gone since
    if not tx.create(path, content):
        tx.edit(path, lambda stored: content.replace("\n", "\r\n") if "\r\n" in stored else content)


def _target(snap: Snapshot, file: str) -> str:
    near = Path(file).resolve()
    from_here = os.path.relpath(near, snap.root)
    inside = near.is_relative_to(snap.root) and (near.exists() or not file.startswith((*_PLACES, "company/")))
    path = from_here if inside else os.path.relpath((snap.root / file).resolve(), snap.root)
    if path.startswith("company/kernel/"):
        raise OrgosError("a change to the kernel has its own command: orgos kb propose")
    if not (path.startswith(_PLACES) or path == settings.PATH) or (snap.root / path).is_dir():
        raise OrgosError(
            f"{file} is not {settings.PATH}, or a file in {', '.join(_PLACES)}. Name one that is."
        )
    return path


def _current(snap: Snapshot, path: str) -> str | None:
    return snap.docs.text(path, text.MIB) if (snap.root / path).exists() else None
