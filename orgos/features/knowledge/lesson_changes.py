"""A change to a role's lessons: what it does to the role's file, its record, and the commit that it is owed."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from orgos.core.state.roles import Role
from orgos.core.state.transaction import Transaction
from orgos.features.knowledge.events import LessonChanged, LessonCommitted
from orgos.files import blocks
from orgos.files.errors import OrgosError
from orgos.files.ledger import Topic

_BLOCK = "lessons"
_LessonEvent = LessonChanged | LessonCommitted


class Change(NamedTuple):
    id: str
    role: str
    added: str = ""
    removed: str = ""
    reverts: str = ""  # the change that this one undoes
    run: str = ""
    owed_on: str = ""  # the machine that has yet to commit it
    commit: str = ""
    reverted: bool = False

    def apply(self, content: str) -> str:
        """A role's file with this change made. Nothing outside the block is touched.

        It is also applied to git's copies of the file, which may lack the old lesson or have the new one.
        """
        lines = (block_in(content, self.role) or "").splitlines()
        lessons = [without_bullet(line) for line in lines]
        new_lines = []
        if self.added and self.added not in lessons:
            new_lines.append(f"- {self.added}")
        if self.removed and self.removed in lessons:
            place = lessons.index(self.removed)
            lines[place : place + 1] = new_lines
        else:
            lines += new_lines
        return blocks.put(content, _BLOCK, "\n".join(lines), self.role)


def block_in(content: str, path: str) -> str | None:
    """The marked block of a role's file, if it has one."""
    return blocks.get(content, _BLOCK, path)


def without_bullet(line: str) -> str:
    return re.sub(r"^\s*[-*+] +", "", line).strip()


def _keys(event: _LessonEvent) -> Iterator[str]:
    yield event.lesson
    if isinstance(event, LessonChanged) and event.reverts:
        yield event.reverts


def _fold(change: Change | None, event: _LessonEvent, key: str) -> Change | None:
    if isinstance(event, LessonCommitted):
        return change._replace(owed_on="", commit=event.commit or "") if change else None
    if key != event.lesson:  # so it is the change that this event reverts
        return change._replace(reverted=True) if change else None
    return Change(
        id=key,
        role=event.role,
        added=event.added or "",
        removed=event.removed or "",
        reverts=event.reverts or "",
        run=event.run or "",
        owed_on=event.owed_on or "",
    )


CHANGES: Topic[Change, _LessonEvent] = Topic(
    name="lessons",
    events=(LessonChanged, LessonCommitted),
    keys=_keys,
    fold=_fold,
    # Housekeeping asks for these in every writing command, so only those that are owed stay in the cache.
    live=lambda change: bool(change.owed_on),
)


def commit_owed(tx: Transaction) -> None:
    """Make the commits that are owed. What fails, as in a sandbox, is tried again by each later command."""
    # Only the machine that made a change commits it, so that two clones do not both do so.
    owed = [change for change in tx.ledger.live(CHANGES).values() if change.owed_on == tx.journal_name()]
    for role in dict.fromkeys(change.role for change in owed):
        with suppress(OrgosError):
            _commit(tx, tx.team.role(role), [change for change in owed if change.role == role])


def _commit(tx: Transaction, role: Role, changes: list[Change]) -> None:
    from orgos.features.knowledge.commits import Repository

    repository = Repository(tx.root / role.path)
    committed = repository.committed_text()
    present = tx.docs.text(role.path)
    # Someone else's commit may have taken the changes along.
    is_committed = committed is not None and block_in(committed, role.path) == block_in(present, role.path)
    for change in changes:
        commit = None
        if not is_committed and not repository.ignores_file():
            commit = repository.commit(change.apply, _commit_message(change), author=role.id)
        tx.record_housekeeping([LessonCommitted(lesson=change.id, role=role.id, commit=commit)])


def _commit_message(change: Change) -> str:
    subject = f"{_verb(change)} a lesson of {change.role}"
    if change.run:
        subject += f" (run {change.run})"
    lines = [subject, ""]
    if change.removed:
        lines.append(f"Was: {change.removed}")
    if change.added:
        lines.append(f"Now: {change.added}")
    run = change.run or "none"
    lines += ["", f"Role: {change.role}", f"Run: {run}", f"Lesson: {change.id}"]
    return "\n".join(lines) + "\n"


def _verb(change: Change) -> str:
    if change.reverts:
        return "Revert"
    if not change.removed:
        return "Add"
    return "Replace" if change.added else "Drop"
