"""`kb propose`: a change to the kernel as a one-way decision, which approval applies and seals."""

import re
from pathlib import Path

from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.decisions import asking
from orgos.features.decisions.record import Decision, Question
from orgos.features.knowledge import kernel, notes
from orgos.features.knowledge.kernel import Change
from orgos.files import documents, header, text, times
from orgos.files.errors import OrgosError

_LIMIT = 64 * 1024  # characters; the diff must fit in a decision
_FIRST = "The kernel has never been sealed, so approval also seals the rest of it as it stands.\n\n"


def propose(tx: Transaction, name: str, content: str | None, why: str) -> tuple[Decision, bool]:
    """Ask that a kernel file become `content`. With None, `name` is a file that holds the new text itself."""
    if content is None:
        name, content = _draft(tx, name)
    if not content.strip() or len(content) > _LIMIT:
        raise OrgosError(f"the proposed text is empty, or over the limit of {_LIMIT:,} characters.")
    path = kernel.locate(tx, name)
    if re.search(r"(?i)/[.#~]|/readme\.[^/]*$", path) or not path.isprintable():
        raise OrgosError("would never be read under that name. Choose another.", path)
    old = _served(tx, path)
    change = Change(path, old, _with_header(tx, path, content, old, why))
    if not change.diff():
        raise OrgosError("has that text already, so there is nothing to propose.", path)
    data = {"path": path, "base": None if old is None else text.digest(old), "text": change.present}
    question = Question(
        f"{'Add to' if old is None else 'Change'} the kernel: {path}",
        why,
        body=_FIRST + change.page() if kernel.seals(tx) is None else change.page(),
        key=text.digest(str(data)),
        kind="kernel",
        data=data,
        on_approval=f"{path} has been changed and sealed. There is nothing left for you to apply.",
    )
    return asking.ask(tx, question)


def apply(tx: Transaction, decision: Decision) -> None:
    """Safe to repeat after a crash. It never overwrites an edit that the founder has not seen."""
    if decision.state != "approved":
        return
    data = decision.question.data
    path, content = kernel.locate(tx, str(tx.root / str(data["path"]))), str(data["text"])
    for version in (_served(tx, path), _present(tx, path)):
        if version not in (None, content) and text.digest(version or "") != data["base"]:
            raise OrgosError(
                "has changed since this was proposed. Undo that edit, or reject this and have it proposed afresh.",
                path,
            )
    if not tx.create(path, content):
        tx.edit(path, lambda stored: content.replace("\n", "\r\n") if "\r\n" in stored else content)
    rest = kernel.changes(tx) if kernel.seals(tx) is None else []
    kernel.record(tx, {change.path: change.present for change in rest} | {path: content}, decision.id)


def _draft(snap: Snapshot, name: str) -> tuple[str, str]:
    """An edited kernel file stands for itself, and a draft for the kernel file of the same name."""
    file = Path(name).resolve()
    if file.is_file() and not file.is_relative_to(snap.root / notes.KERNEL):
        return f"{notes.KERNEL}/{file.name}", text.read(Path(), name)
    content = _present(snap, kernel.locate(snap, name))
    if content is None:
        raise OrgosError(f"there is no file {name}. Give the new text with --body TEXT or --from FILE.")
    return name, content


def _present(snap: Snapshot, path: str) -> str | None:
    return snap.docs.text(path) if (snap.root / path).exists() else None


def _served(snap: Snapshot, path: str) -> str | None:
    seals = kernel.seals(snap)
    if seals is None:
        return _present(snap, path)
    return kernel.approved(snap.root, path, seals[path]) if path in seals else None


def _with_header(tx: Transaction, path: str, content: str, old: str | None, why: str) -> str:
    """A text with no header gets the old one, or a new one, so that search knows it."""
    content = content.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff")
    if not header.split(content, path).header and content != _present(tx, path):
        fields = {"date": times.show(tx.now, tx.zone, "%Y-%m-%d"), "author": tx.actor, "type": "judgment"}
        kept = old and header.split(old, path).header
        fresh = header.render(fields | {"tags": ["kernel"], "why": why}, content)
        content = f"---\n{kept}---\n{content.strip()}\n" if kept else fresh
    documents.parse(content, path, notes.read_note).need()
    return content
