"""What a role has learned: the marked block of its own file, with a receipt and a commit for each change."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from orgos.core.state.roles import FOUNDER, Role
from orgos.core.state.snapshot import Snapshot
from orgos.files import blocks, text
from orgos.files.errors import OrgosError, unknown
from orgos.files.journal import Line
from orgos.files.ledger import UntypedTopic

if TYPE_CHECKING:
    from orgos.core.reports.page import Section
    from orgos.core.state.transaction import Transaction
    from orgos.files.queries import Bookmark

BLOCK = "lessons"
CAP = 2000  # characters in the block, which every boot of the role pays for
_DETAILS = ("added", "removed", "reverts", "run", "owed_on")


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
        """A role's file with this change made. Nothing outside the block is touched."""
        lines = (blocks.get(content, BLOCK, self.role) or "").splitlines()
        said = [_said(line) for line in lines]
        new = [f"- {self.added}"] if self.added and self.added not in said else []
        at = said.index(self.removed) if self.removed and self.removed in said else len(lines)
        return blocks.put(content, BLOCK, "\n".join([*lines[:at], *new, *lines[at + 1 :]]), self.role)


class Lesson(NamedTuple):
    role: str
    n: int
    id: str | None  # of the change that wrote it; None for a line typed by hand
    text: str


def _keys(event: Line) -> Iterator[str]:
    yield from (event.data[key] for key in ("lesson", "reverts") if key in event.data)


def _fold(old: Change | None, event: Line, key: str) -> Change | None:
    data = event.data
    if event.name == "lesson.committed":
        return old and old._replace(owed_on="", commit=str(data.get("commit", "")))
    if key != data["lesson"]:
        return old and old._replace(reverted=True)
    details: dict[str, Any] = {name: str(data.get(name, "")) for name in _DETAILS}
    return Change(key, str(data["role"]), **details)


CHANGES = UntypedTopic(
    "lessons", ("lesson.changed", "lesson.committed"), _keys, _fold, lambda change: bool(change.owed_on)
)


def listing(snap: Snapshot, role: str = "") -> list[Lesson]:
    """One role's lessons as its file has them, or every readable role's."""
    ids = {(change.role, change.added): change.id for change in snap.ledger.history(CHANGES).values()}
    roles = [snap.team.role(role)] if role else [role for role in snap.team.roles.values() if not role.error]
    return [
        Lesson(one.id, n, ids.get((one.id, said)), said)
        for one in roles
        for n, said in enumerate(_lessons(snap, one), 1)
    ]


def add(tx: "Transaction", lesson: str, role: str = "") -> Change:
    return _make(tx, _own(tx, role), _clean(lesson), "")


def replace(tx: "Transaction", old: str, lesson: str, role: str = "") -> Change:
    """`old` is a lesson's number, its id, or words that only it has. An empty `lesson` drops it."""
    owner = _own(tx, role)
    known = listing(tx, owner.id)
    found = [one for one in known if old in (str(one.n), one.id, one.text)]
    if not found and old.strip() and not old.isdigit():
        found = [
            one for one in known if old.casefold() in one.text.casefold() or (one.id or "").startswith(old)
        ]
    if len(found) != 1:
        numbered = "".join(f"\n  {one.n}. {one.text}" for one in found or known)
        raise OrgosError(
            f"'{old}' fits {len(found)} of {owner.id}'s lessons. Give the number of one.{numbered}"
        )
    return _make(tx, owner, lesson.strip() and _clean(lesson), found[0].text)


def revert(tx: "Transaction", name: str) -> Change:
    """Undo one change, whatever has been learned since."""
    known = tx.ledger.history(CHANGES)
    found = [change for key, change in known.items() if key.startswith(name)]
    if len(found) != 1 or not name:
        raise OrgosError(f"{unknown('lesson', name, known)} See: orgos lesson list")
    change = found[0]
    owner = _own(tx, change.role)
    if change.reverted:
        raise OrgosError(f"{change.id} has been reverted already.")
    if change.added and change.added not in _lessons(tx, owner):
        raise OrgosError(f"{change.id} has been replaced or edited since. See: orgos lesson list {owner.id}")
    return _make(tx, owner, change.removed, change.added, change.id)


def commit_owed(tx: "Transaction") -> None:
    """Make the commits that are owed. What fails, as in a sandbox, is tried again by each later command."""
    owed = [change for change in tx.ledger.live(CHANGES).values() if change.owed_on == tx.journal_name()]
    for role in dict.fromkeys(change.role for change in owed):
        with suppress(OrgosError):
            _commit(tx, tx.team.role(role), [change for change in owed if change.role == role])


def for_brief(snap: Snapshot, since: "Bookmark") -> Iterator["Section"]:
    from orgos.core.reports.page import Rank, Section

    entries = []
    for event in reversed(
        snap.journal.untyped_select(
            "event = 'lesson.changed' AND (n > ? OR at > ?) AND json_extract(line, '$.reverts') IS NULL "
            "ORDER BY +n DESC LIMIT 500",
            *since,
        )
    ):
        change = snap.ledger.get(CHANGES, str(event.data.get("lesson")))
        if change and not change.reverted:
            was = change.removed and f"{'in place of' if change.added else 'dropped'}: {change.removed}"
            said = text.inline(" ".join(filter(None, (change.added, was and f"({was})"))), 300)
            entries.append(
                f"**{text.inline(change.role)}**: {said} `orgos lesson revert {text.slug(change.id)}`"
            )
    yield Section("New lessons", entries, "orgos lesson list", Rank.LEARNED)


def _commit(tx: "Transaction", role: Role, changes: list[Change]) -> None:
    from orgos.features.knowledge.commits import Repository

    repository = Repository(tx.root / role.path)
    head, now = repository.committed(), tx.docs.text(role.path)
    taken = head is not None and blocks.get(head, BLOCK, role.path) == blocks.get(now, BLOCK, role.path)
    for change in changes:
        made = None
        if not (taken or repository.ignores()):  # someone else's commit may have taken it along
            made = repository.commit(change.apply, _message(change), role.id)
        tx.untyped_append(
            [{"event": "lesson.committed", "lesson": change.id, "role": role.id, "commit": made}]
        )


def _message(change: Change) -> str:
    verb = (
        "Revert" if change.reverts else "Add" if not change.removed else "Replace" if change.added else "Drop"
    )
    subject = f"{verb} a lesson of {change.role}" + (f" (run {change.run})" if change.run else "")
    lines = [f"{name}: {said}\n" for name, said in (("Was", change.removed), ("Now", change.added)) if said]
    return f"{subject}\n\n{''.join(lines)}\nRole: {change.role}\nRun: {change.run or 'none'}\nLesson: {change.id}\n"


def _make(tx: "Transaction", role: Role, added: str, removed: str, reverts: str = "") -> Change:
    if added in _lessons(tx, role) and not reverts:
        raise OrgosError(f"{role.id} has that lesson already.")
    in_git = any(os.path.exists(folder / ".git") for folder in (tx.root, *tx.root.parents))
    run, machine = text.one_line(os.environ.get("ORGOS_RUN", "")), tx.clone.machine if in_git else ""
    change = Change(f"l{os.urandom(3).hex()}", role.id, added, removed, reverts, run, machine)
    tx.edit(role.path, partial(_within_cap, change, role.path))
    fields = {name: getattr(change, name) or None for name in _DETAILS}
    tx.untyped_record("lesson.changed", (), lesson=change.id, role=role.id, path=role.path, **fields)
    commit_owed(tx)
    return tx.ledger.get(CHANGES, change.id) or change


def _within_cap(change: Change, path: str, content: str) -> str:
    changed = change.apply(content)
    before, after = (len(blocks.get(version, BLOCK, path) or "") for version in (content, changed))
    if after > max(CAP, before) and not change.reverts:
        raise OrgosError(
            f"the lessons would take {after:,} characters, over the cap of {CAP:,}. Shorten this one, or merge "
            "it into an old one: orgos lesson list, then orgos lesson replace N TEXT"
        )
    return changed


def _own(tx: "Transaction", name: str) -> Role:
    if tx.actor == FOUNDER and not name:
        raise OrgosError("lessons belong to a role. Name it with --role ROLE.")
    role = tx.team.role(name or tx.actor)
    if tx.actor not in (FOUNDER, role.id):
        raise OrgosError(f"a role changes only its own lessons. Send {role.id} a signal instead.")
    if role.error:
        raise OrgosError.from_problem(role.error)
    return role


def _lessons(snap: Snapshot, role: Role) -> list[str]:
    block = blocks.get(snap.docs.text(role.path), BLOCK, role.path) or ""
    return [said for line in block.splitlines() if (said := _said(line))]


def _said(line: str) -> str:
    return re.sub(r"^\s*[-*+] +", "", line).strip()


def _clean(lesson: str) -> str:
    """One line, in which nothing can pass for a marker."""
    line = " ".join(text.printable(" ".join(lesson.split())).encode(errors="replace").decode().split())
    if not (said := _said(line).replace("<!--", "<!- -")):
        raise OrgosError("the lesson is empty. Say in one sentence what to do next time, and why.")
    return said
