"""`kb propose`: a change to the kernel as a one-way decision, which approval applies and seals."""

import re
from pathlib import Path
from typing import TypedDict

from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.decisions import asking
from orgos.features.decisions.record import Decision, Question
from orgos.features.knowledge import kernel, notes
from orgos.features.knowledge.folders import KERNEL
from orgos.features.knowledge.kernel import Change
from orgos.files import documents, header, paths, text
from orgos.files.errors import OrgosError

_LIMIT = 64 * 1024  # characters; the diff must fit in a decision
_NEVER_READ = r"(?i)/[.#~]|/readme\.[^/]*$"  # hidden files, editors' leftovers and READMEs
_FIRST_SEAL = "The kernel has never been sealed, so approval also seals the rest of it as it stands.\n\n"


class _Proposal(TypedDict):
    """The decision's `data`. Its key is a digest of this, so the fields keep their order."""

    path: str
    base: str | None  # the digest of the text that it is to replace
    text: str


def propose(tx: Transaction, name: str, content: str | None, why: str) -> tuple[Decision, bool]:
    """Ask that a kernel file become `content`. With None, `name` is a file that holds the new text itself.

    Returns the decision, and whether it is new.
    """
    if content is None:
        name, content = _read_draft(tx, name)
    if not content.strip() or len(content) > _LIMIT:
        raise OrgosError(f"the proposed text is empty, or over the limit of {_LIMIT:,} characters.")
    path = kernel.locate(tx, name)
    if re.search(_NEVER_READ, path) or not path.isprintable():
        raise OrgosError("would never be read under that name. Choose another.", path)
    old = _served_text(tx, path)
    new = _with_header(tx, path, content, old, why)
    return asking.ask(tx, _question(tx, path, old, new, why))


def approval_outcome(snap: Snapshot, question: Question) -> str:
    return f"{_approvable_path(snap, question)} has the proposed text and is sealed"


def apply_verdict(tx: Transaction, decision: Decision) -> None:
    """Safe to repeat after a crash. It never overwrites an edit that the founder has not seen."""
    if decision.state != "approved":
        return
    path = _approvable_path(tx, decision.question)
    content = str(decision.question.data["text"])
    if not tx.create(path, content):
        tx.edit(path, lambda stored: _with_line_ends_of(stored, content))
    # From its first seal on, a kernel serves only what is sealed: the rest must not vanish.
    rest = kernel.changes(tx) if kernel.seals(tx) is None else []
    kernel.record_seal(tx, kernel.present_texts(rest) | {path: content}, decision.id)


def _approvable_path(snap: Snapshot, question: Question) -> str:
    """Raises OrgosError if approval would overwrite a later edit."""
    proposal = question.data
    # The path comes from the journal, so it is checked again to lie in the kernel.
    path = kernel.locate(snap, str(snap.root / str(proposal["path"])))
    # A version that equals the proposal is this same approval, half applied before a crash.
    for version in (_served_text(snap, path), _present_text(snap, path)):
        if version is not None and version != proposal["text"] and text.digest(version) != proposal["base"]:
            raise OrgosError(
                "has changed since this was proposed. Undo that edit, or reject this and have it proposed afresh.",
                path,
            )
    return path


def _with_line_ends_of(stored: str, content: str) -> str:
    """A file that was saved with Windows line ends keeps them."""
    return content.replace("\n", "\r\n") if "\r\n" in stored else content


def _question(snap: Snapshot, path: str, old: str | None, new: str, why: str) -> Question:
    change = Change(path=path, sealed=old, present=new)
    if not change.diff():
        raise OrgosError("has that text already, so there is nothing to propose.", path)
    proposal = _Proposal(path=path, base=None if old is None else text.digest(old), text=new)
    verb = "Add to" if old is None else "Change"
    warning = _FIRST_SEAL if kernel.seals(snap) is None else ""
    return Question(
        title=f"{verb} the kernel: {path}",
        why=why,
        body=warning + change.as_markdown(),
        # So the same proposal, made twice, is one decision.
        key=text.digest(str(proposal)),
        kind="kernel",
        data=proposal,
        on_approval=f"{path} has been changed and sealed. There is nothing left for you to apply.",
    )


def _read_draft(snap: Snapshot, name: str) -> tuple[str, str]:
    """The kernel file's name and its new text. A file outside the kernel is for the one of the same name."""
    file = paths.resolve(name)
    if file.is_file() and not file.is_relative_to(snap.root / KERNEL):
        return f"{KERNEL}/{file.name}", text.read(Path(), name)
    content = _present_text(snap, kernel.locate(snap, name))
    if content is None:
        raise OrgosError(f"there is no file {name}. Give the new text with --body TEXT or --from FILE.")
    return name, content


def _present_text(snap: Snapshot, path: str) -> str | None:
    return snap.docs.text(path) if (snap.root / path).exists() else None


def _served_text(snap: Snapshot, path: str) -> str | None:
    seals = kernel.seals(snap)
    if seals is None:
        return _present_text(snap, path)
    return kernel.approved_text(snap.root, path, seals[path]) if path in seals else None


def _with_header(tx: Transaction, path: str, content: str, old: str | None, why: str) -> str:
    """A text with no header gets the old one, or a new one, so that search knows it."""
    # As the reader will give it back, or its digest would not match the seal.
    content = content.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff")
    if not header.split(content, path).header and content != _present_text(tx, path):
        old_header = header.split(old, path).header if old else ""
        if old_header:
            content = f"---\n{old_header}---\n{content.strip()}\n"
        else:
            today = notes.day(tx.now, tx.zone)
            fields = {"date": today, "author": tx.actor, "type": "judgment", "tags": ["kernel"], "why": why}
            content = header.render(fields, content)
    # A header that cannot be read is refused now, before the founder is asked.
    documents.parse(content, path, notes.read_note).need()
    return content
