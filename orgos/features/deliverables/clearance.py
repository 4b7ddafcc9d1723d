"""Publishing a text that passed."""

import os
import re
from contextlib import suppress
from typing import Any

from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.files import text, times
from orgos.files.errors import OrgosError

_AROUND = 200
_PROSE = (*text.MARKDOWN, ".txt", ".html", ".eml")


def use_pass(tx: Transaction, role: str, rule: str, words: list[str], cwd: str) -> str | None:
    """For the gate: a text that passed in the last day may be published, once.

    `words` are the arguments and input of the held command alone.
    """
    where = "event IN ('checklist.passed', 'checklist.waived') AND at BETWEEN ? AND ?"
    for event in tx.journal.untyped_select(where, tx.now - times.DAY, tx.now):
        data, digest = event.data, str(event.data.get("digest"))
        declared = data.get("role") == role and rule in data.get("clears", ())
        if (
            declared
            and _publishes(tx, data, words, cwd)
            and not tx.untyped_latest("checklist.cleared", digest=digest)
        ):
            tx.untyped_record("checklist.cleared", role=role, digest=digest, rule=rule)
            return f"it passed the checklist {data.get('checklist')}"
    return None


def _publishes(snap: Snapshot, passed: dict[str, Any], words: list[str], cwd: str) -> bool:
    """Whether they are that text and little else, as a file that is unchanged or in so many words."""
    path, work = str(passed.get("work", "")), _letters(str(passed.get("text", "")))
    files = {word: file for word in words if (file := _file(word, cwd))}
    own = [word for word, file in files.items() if path and file == os.path.realpath(snap.root / path)]
    if any(word not in own and file.lower().endswith(_PROSE) for word, file in files.items()):
        return False
    said = "".join(_letters(word) for word in words if word not in own)
    if not own:
        return bool(work) and work in said and len(said) - len(work) <= _AROUND
    with suppress(OrgosError):
        return len(said) <= _AROUND and text.digest(text.read(snap.root, path)) == passed.get("file_digest")
    return False


def _file(word: str, cwd: str) -> str | None:
    """The file that a word names, as in `post.md`, `--file=post.md` or `text=@post.md`."""
    paths = (os.path.join(cwd, name) for name in (word, re.sub(r"^[\w-]*(=[@<]?|@)", "", word)))
    return next(map(os.path.realpath, filter(os.path.isfile, paths)), None)


def _letters(words: str) -> str:
    """What is left of a text whichever way a shell or JSON has quoted it."""
    return "".join(filter(str.isalnum, re.sub(r"\\[nt]", "", words)))
