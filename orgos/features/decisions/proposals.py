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
from orgos.features.decisions.validation import validate_proposal
from orgos.files import folders, paths, text
from orgos.files.errors import OrgosError
from orgos.files.stored import Stored

MAX_CONTENT = asking.MAX_QUESTION // 2  # its diff, with the old text too, must fit in a question
_FOLDERS = ("roles/", "protocols/", "company/context/")  # whose files can be proposed


class _Proposal(Stored):
    """The `data` of a proposal's question."""

    path: str
    base: str | None = None  # see `_base_of`
    text: str


def propose(tx: Transaction, file: str, content: str, why: str = "") -> tuple[Decision, bool]:
    """Ask that `file` (a path from here or from the root) become `content`."""
    path = _target_path(tx, file)
    if len(content) > MAX_CONTENT:
        raise OrgosError("the new text is over the limit of 128 KiB. Propose a smaller file.")
    old = _current_text(tx, path)
    if content.strip() == (old or "").strip():
        raise OrgosError(
            f"that changes nothing in {path}. Write the new text in a copy, and name it with --from."
        )
    validate_proposal(tx, path, content)
    diff = list(unified_diff((old or "").splitlines(), content.splitlines(), path, "proposed", lineterm=""))
    verb = "Add" if old is None else "Change"
    # The stored key is a digest of exactly this dict, so `_Proposal.dump`, which leaves out a None, will not do.
    data = {"path": path, "base": _base_of(old), "text": content}
    question = Question(
        title=f"{verb} {path} ({_line_counts(diff)})",
        why=why or "No reason was given.",
        body=asking.fenced("\n".join(diff), language="diff"),
        key=text.digest(str(data)),
        kind="proposal",
        data=data,
        on_approval=f"{path} has been changed. There is nothing left for you to apply.",
    )
    return asking.ask(tx, question)


def file_replaced_by(snap: Snapshot, draft: str) -> str:
    """The one file that has the draft's name."""
    named = {jobs.PATH, signal_files.TYPES, settings.PATH}  # these can be proposed before they exist
    for folder in _FOLDERS:
        named.update(path for path, _ in folders.listing(snap.root, folder.rstrip("/"), deep=True))
    namesakes = [path for path in named if Path(path).name == Path(draft).name]
    if len(namesakes) == 1:
        return namesakes[0]
    if paths.resolve(draft).is_relative_to(snap.root / "company/kernel"):
        return draft  # `propose` refuses it, and names the command for the kernel
    raise OrgosError(f"say which file {draft} is to replace: orgos propose roles/NAME.md --from {draft}")


def approval_outcome(snap: Snapshot, question: Question) -> str:
    path = _approvable_path(snap, _Proposal.load(question.data))
    return f"{path} has the proposed text"


def apply_verdict(tx: Transaction, decision: Decision) -> None:
    if decision.state != "approved":
        return
    proposal = _Proposal.load(decision.question.data)
    path = _approvable_path(tx, proposal)
    content = proposal.text
    if _current_text(tx, path) == content:
        return  # an earlier approval wrote the file, and crashed before it was journalled
    validate_proposal(tx, path, content)  # a role that it names may have gone since
    if not tx.create(path, content):
        tx.edit(path, lambda stored: _with_line_endings_of(stored, content))


def _approvable_path(snap: Snapshot, proposal: _Proposal) -> str:
    """Raises OrgosError if approval would overwrite a later edit."""
    # The path is checked again, since the journal is a file that anyone could have edited.
    path = _target_path(snap, str(snap.root / proposal.path))
    old = _current_text(snap, path)
    if old != proposal.text and _base_of(old) != proposal.base:
        raise OrgosError(
            f"{path} has changed since this was proposed. Reject it, and have it proposed afresh."
        )
    return path


def _with_line_endings_of(stored: str, content: str) -> str:
    return content.replace("\n", "\r\n") if "\r\n" in stored else content


def _base_of(old: str | None) -> str | None:
    """The digest of the text that a proposal replaces: "" for an empty file, and None for a missing one."""
    return text.digest(old) if old else old


def _line_counts(diff: list[str]) -> str:
    hunks = diff[2:]  # after the two lines that name the files
    added = sum(line.startswith("+") for line in hunks)
    removed = sum(line.startswith("-") for line in hunks)
    return f"+{added} -{removed}"


def _target_path(snap: Snapshot, file: str) -> str:
    """Relative to the root. Raises OrgosError unless such a file can be proposed."""
    path = os.path.relpath(_locate(snap, file), snap.root)
    if path.startswith("company/kernel/"):
        raise OrgosError("a change to the kernel has its own command: orgos kb propose")
    if not (path.startswith(_FOLDERS) or path == settings.PATH) or (snap.root / path).is_dir():
        folders = ", ".join(_FOLDERS)
        raise OrgosError(f"{file} is not {settings.PATH}, or a file in {folders}. Name one that is.")
    return path


def _locate(snap: Snapshot, file: str) -> Path:
    """A path may be from the current folder or from the root."""
    from_here = paths.resolve(file)
    looks_from_root = file.startswith((*_FOLDERS, "company/"))
    if from_here.is_relative_to(snap.root) and (from_here.exists() or not looks_from_root):
        return from_here
    return paths.resolve(snap.root / file)


def _current_text(snap: Snapshot, path: str) -> str | None:
    if not (snap.root / path).exists():
        return None
    return snap.docs.text(path, text.MIB)
