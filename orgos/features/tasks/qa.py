"""QA's report: finding it, saving it, and refusing a pass that it does not bear out."""

import os
from pathlib import Path
from typing import NamedTuple

from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.tasks.qa_objections import objections
from orgos.files import text
from orgos.files.errors import OrgosError
from orgos.files.paths import numbered

FOLDER = "company/qa"
WORKTREES = ".worktrees"  # the folder of a repository in which runs have theirs
_OBJECTIONS_SHOWN = 10


class Report(NamedTuple):
    """A Markdown file in the company, or text that is to become one."""

    path: str = ""
    text: str = ""


def find_report(snap: Snapshot, name: str) -> Report:
    """The report that a command line names, from the current folder or else from the root."""
    is_here = os.path.exists(name)  # noqa: PTH110 - Path's raises for too long a name
    file = Path(os.path.realpath(name if is_here else snap.root / name))
    # A file that is not Markdown is left unread, for `read_report` to refuse.
    is_in_company = file.is_relative_to(snap.root) and WORKTREES not in file.relative_to(snap.root).parts
    if is_in_company or file.suffix.lower() not in text.MARKDOWN:
        return Report(path=os.path.relpath(file, snap.root))
    return Report(text=text.read(Path(), name))  # it lies outside the company, so a copy will be saved


def read_report(snap: Snapshot, report: Report) -> str:
    """The report's text. Raises if it is not Markdown, is empty or is too long."""
    if report.path and not report.path.lower().endswith(text.MARKDOWN):
        raise OrgosError("is not a Markdown report. Write one, and end its name in .md.", report.path)
    content = snap.docs.text(report.path, text.MIB) if report.path else report.text
    if not content.strip():
        raise OrgosError("a verdict needs a Markdown report that says what was tried. Add --report FILE.md.")
    if len(content) > text.MIB:
        raise OrgosError("the report is over the limit of 1 MiB. Move the logs to a file of their own.")
    return content


def save_report(tx: Transaction, task_id: str, report: Report) -> str:
    """The report's path in the company. Text is saved under the first name that is free."""
    if report.path:
        return os.path.relpath(tx.root / report.path, tx.root)
    return next(path for path in numbered(f"{FOLDER}/{task_id}.md") if tx.create(path, report.text))


def is_saved(snap: Snapshot, content: str, report: str) -> bool:
    """Whether the report at this path of the company has just this text."""
    try:
        return snap.docs.text(report, text.MIB).strip() == content.strip()
    except OrgosError:
        return False


def require_clean(snap: Snapshot, report: Report) -> None:
    """Raise if the report says anything that makes a pass impossible."""
    raised = list(objections(read_report(snap, report)))
    if raised:
        name = report.path or "this report"
        listed = "".join(f"\n  {objection}" for objection in raised[:_OBJECTIONS_SHOWN])
        remedy = "Reject the task instead. A finding that has been mended is written '- [x] P1: ...'."
        raise OrgosError(f"a pass is impossible with {name}:{listed}\n{remedy}")


def reason_against_pass(snap: Snapshot, path: str) -> str:
    """Why the report at `path` cannot carry a pass, or ""."""
    try:
        require_clean(snap, Report(path=path))
    except OrgosError as error:
        return str(error)
    return ""
