"""What a role has learned: the marked block of its own file, with an event and a commit for each change."""

import os
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from orgos.core.state.roles import FOUNDER, Role
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.knowledge.events import LessonChanged
from orgos.features.knowledge.lesson_changes import CHANGES, Change, block_in, commit_owed, without_bullet
from orgos.files import text
from orgos.files.errors import OrgosError, unknown
from orgos.files.queries import Bookmark, Where

if TYPE_CHECKING:
    from orgos.core.reports.page import Section

CAP = 2000  # characters in the block, which every boot of the role pays for
_ID_BYTES = 3
_MOST_IN_BRIEF = 500


class Lesson(NamedTuple):
    role: str
    n: int  # its place in the role's list, from 1
    id: str | None  # of the change that wrote it; None for a line typed by hand
    text: str


def listing(snap: Snapshot, role_name: str = "") -> list[Lesson]:
    """One role's lessons as its file has them, or every readable role's."""
    ids = {(change.role, change.added): change.id for change in snap.ledger.history(CHANGES).values()}
    readable = [role for role in snap.team.roles.values() if not role.error]
    roles = [snap.team.role(role_name)] if role_name else readable
    return [
        Lesson(role=role.id, n=n, id=ids.get((role.id, lesson)), text=lesson)
        for role in roles
        for n, lesson in enumerate(_lessons_in_file(snap, role), start=1)
    ]


def add(tx: Transaction, lesson: str, role_name: str = "") -> Change:
    return _make_change(tx, _own_role(tx, role_name), added=_clean(lesson))


def replace(tx: Transaction, old: str, lesson: str, role_name: str = "") -> Change:
    """`old` is a lesson's number, its id, or words that only it has. An empty `lesson` drops it."""
    role = _own_role(tx, role_name)
    removed = _find(tx, role, old)
    added = _clean(lesson) if lesson.strip() else ""
    return _make_change(tx, role, added=added, removed=removed.text)


def revert(tx: Transaction, name: str) -> Change:
    """Undo one change, whatever has been learned since."""
    known = tx.ledger.history(CHANGES)
    matches = [change for change in known.values() if change.id.startswith(name)]
    if len(matches) != 1 or not name:
        raise OrgosError(unknown("lesson", name, known) + " See: orgos lesson list")
    change = matches[0]
    role = _own_role(tx, change.role)
    if change.reverted:
        raise OrgosError(f"{change.id} has been reverted already.")
    if change.added and change.added not in _lessons_in_file(tx, role):
        raise OrgosError(f"{change.id} has been replaced or edited since. See: orgos lesson list {role.id}")
    return _make_change(tx, role, added=change.removed, removed=change.added, reverts=change.id)


def brief_section(snap: Snapshot, since: Bookmark) -> "Section":
    """The changes that still stand, newest first, each with the command that undoes it."""
    from orgos.core.reports.page import Entry, Rank, Remedy, Section, Subject

    no_reverts = Where({LessonChanged.reverts: None}, past=since)
    entries = []
    for event in reversed(snap.journal.select(LessonChanged, no_reverts, newest=_MOST_IN_BRIEF)):
        change = snap.ledger.get(CHANGES, event.lesson)
        if change and not change.reverted:
            what = text.inline(_describe(change), limit=300)
            role = text.inline(change.role)
            change_id = text.slug(change.id)
            entry = Entry(
                f"**{role}**: {what}",
                f"`orgos lesson revert {change_id}`",
                subject=Subject("role", change.role),
                remedies=[Remedy("revert", change.id)],
            )
            entries.append(entry)
    return Section(title="New lessons", entries=entries, see_more="orgos lesson list", rank=Rank.LEARNED)


def _describe(change: Change) -> str:
    if not change.removed:
        return change.added
    if not change.added:
        return f"(dropped: {change.removed})"
    return f"{change.added} (in place of: {change.removed})"


def _find(snap: Snapshot, role: Role, name: str) -> Lesson:
    known = listing(snap, role.id)
    matches = [lesson for lesson in known if name in (str(lesson.n), lesson.id, lesson.text)]
    # A number that fits no lesson is a slip, and must not match one that happens to hold its digits.
    if not matches and name.strip() and not name.isdigit():
        matches = [
            lesson
            for lesson in known
            if name.casefold() in lesson.text.casefold() or (lesson.id or "").startswith(name)
        ]
    if len(matches) != 1:
        numbered = "".join(f"\n  {lesson.n}. {lesson.text}" for lesson in matches or known)
        raise OrgosError(
            f"'{name}' fits {len(matches)} of {role.id}'s lessons. Give the number of one.{numbered}"
        )
    return matches[0]


def _make_change(tx: Transaction, role: Role, *, added: str, removed: str = "", reverts: str = "") -> Change:
    if added in _lessons_in_file(tx, role) and not reverts:
        raise OrgosError(f"{role.id} has that lesson already.")
    # The company may be a folder inside a larger repository.
    in_git = any((folder / ".git").exists() for folder in (tx.root, *tx.root.parents))
    change = Change(
        id=f"l{os.urandom(_ID_BYTES).hex()}",
        role=role.id,
        added=added,
        removed=removed,
        reverts=reverts,
        run=text.one_line(os.environ.get("ORGOS_RUN", "")),
        owed_on=tx.clone.machine if in_git else "",
    )
    tx.edit(role.path, partial(_apply_within_cap, change, role.path))
    tx.record(_as_event(change, role.path))
    commit_owed(tx)
    return tx.ledger.get(CHANGES, change.id) or change  # the ledger's has the commit


def _as_event(change: Change, path: str) -> LessonChanged:
    return LessonChanged(
        lesson=change.id,
        role=change.role,
        path=path,
        added=change.added or None,
        removed=change.removed or None,
        reverts=change.reverts or None,
        run=change.run or None,
        owed_on=change.owed_on or None,
    )


def _apply_within_cap(change: Change, path: str, content: str) -> str:
    changed = change.apply(content)
    size_before = len(block_in(content, path) or "")
    size_after = len(block_in(changed, path) or "")
    # A block that was filled by hand may be over the cap already, and must still be allowed to shrink.
    if size_after > max(CAP, size_before) and not change.reverts:
        raise OrgosError(
            f"the lessons would take {size_after:,} characters, over the cap of {CAP:,}. Shorten this one, "
            "or merge it into an old one: orgos lesson list, then orgos lesson replace N TEXT"
        )
    return changed


def _own_role(tx: Transaction, name: str) -> Role:
    """The role whose lessons the actor may change: its own, or for the founder the one that is named."""
    if tx.actor == FOUNDER and not name:
        raise OrgosError("lessons belong to a role. Name it with --role ROLE.")
    role = tx.team.role(name or tx.actor)
    if tx.actor not in (FOUNDER, role.id):
        raise OrgosError(f"a role changes only its own lessons. Send {role.id} a signal instead.")
    if role.error:
        raise OrgosError.from_problem(role.error)
    return role


def _lessons_in_file(snap: Snapshot, role: Role) -> list[str]:
    block = block_in(snap.docs.text(role.path), role.path) or ""
    return [lesson for line in block.splitlines() if (lesson := without_bullet(line))]


def _clean(lesson: str) -> str:
    """The lesson as one line, in which nothing can pass for the comment that ends the block."""
    line = text.printable(" ".join(lesson.split()))
    line = line.encode(errors="replace").decode()  # as it will read back from the file
    line = " ".join(line.split())  # a dropped control character may have left two spaces
    cleaned = without_bullet(line).replace("<!--", "<!- -")
    if not cleaned:
        raise OrgosError("the lesson is empty. Say in one sentence what to do next time, and why.")
    return cleaned
