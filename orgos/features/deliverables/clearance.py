"""For the gate: a text that passed its checklist in the last day may be published, once, without the founder."""

import os
import re
from contextlib import suppress

from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.features.deliverables.events import (
    ChecklistCleared,
    ChecklistPassed,
    ChecklistResult,
    ChecklistWaived,
)
from orgos.files import text, times
from orgos.files.errors import OrgosError
from orgos.files.queries import Where

_EXTRA_LETTERS = 200  # that a cleared call may have besides the work's own
_PROSE_ENDINGS = (*text.MARKDOWN, ".txt", ".html", ".eml")  # a second such file would go out unchecked


def use_pass(tx: Transaction, role: str, rule: str, words: list[str], cwd: str) -> str | None:
    """Use up a pass for a call that `rule` would hold, and say why the call may go on. None if no pass covers it.

    `words` are the arguments and input of the held command alone.
    """
    last_day = Where({ChecklistResult.role: role}, since=tx.now - times.DAY, until=tx.now)
    for passed in tx.journal.select((ChecklistPassed, ChecklistWaived), last_day):
        if rule not in (passed.clears or ()) or not _publishes(tx, passed, words, cwd):
            continue
        # By the text's digest, so that passing the same text again earns no second use.
        if not tx.latest(ChecklistCleared, {ChecklistCleared.digest: passed.digest}):
            tx.record(ChecklistCleared(role=role, digest=passed.digest, rule=rule))
            return f"it passed the checklist {passed.checklist}"
    return None


def _publishes(snap: Snapshot, passed: ChecklistResult, words: list[str], cwd: str) -> bool:
    """Whether the words are that text and little else: as its file, unchanged, or written out."""
    own_file = os.path.realpath(snap.root / passed.work) if passed.work else None
    names_own_file = False
    other_letters = ""
    for word in words:
        file = _named_file(word, cwd)
        if file and file == own_file:
            names_own_file = True
        elif file and file.lower().endswith(_PROSE_ENDINGS):
            return False
        else:
            other_letters += _letters(word)
    if names_own_file:
        # The file may have been rewritten since it passed.
        return len(other_letters) <= _EXTRA_LETTERS and _is_unchanged(snap, passed)
    work = _letters(passed.text or "")
    return bool(work) and work in other_letters and len(other_letters) - len(work) <= _EXTRA_LETTERS


def _is_unchanged(snap: Snapshot, passed: ChecklistResult) -> bool:
    with suppress(OrgosError):
        return text.digest(text.read(snap.root, passed.work or "")) == passed.file_digest
    return False


def _named_file(word: str, cwd: str) -> str | None:
    """The file that a word names, as in `post.md`, `--file=post.md` or `text=@post.md`."""
    for name in (word, re.sub(r"^[\w-]*(=[@<]?|@)", "", word)):
        path = os.path.join(cwd, name)  # noqa: PTH118 - a Path would drop a trailing slash
        if os.path.isfile(path):  # noqa: PTH113 - Path's raises for a word as long as a whole post
            return os.path.realpath(path)
    return None


def _letters(words: str) -> str:
    """What is left of a text whichever way a shell or JSON has quoted it."""
    return "".join(filter(str.isalnum, re.sub(r"\\[nt]", "", words)))
