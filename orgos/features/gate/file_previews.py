"""A held call's files, as its decision shows them. The decision goes into git, so only plain writing is quoted."""

import os
import re
from contextlib import suppress
from pathlib import Path

from orgos.core.boot.feature import BootFeature
from orgos.core.runner import logs
from orgos.core.state.snapshot import Snapshot
from orgos.features.decisions import asking
from orgos.features.gate.given_files import MAX_FILES, UNCOVERED, GivenFile
from orgos.files import text
from orgos.files.errors import OrgosError

_QUOTED_ENDINGS = (*text.MARKDOWN, ".txt", ".html", ".eml", ".sql", ".sh")
_MAY_HOLD_SECRETS = r"(?i)(^|/)\.(?!\./|worktrees/)|secret|credential|password|token|(\b|_)(keys?|env)(\b|_)"
_FILES_LISTED = 20
_FILES_QUOTED = 3
_CHARACTERS_QUOTED = 8000  # of each


def describe(snap: Snapshot, files: list[GivenFile]) -> str:
    """Markdown for the decision's body, or "" where there are no files."""
    if not files:
        return ""
    lines = [_entry(file) for file in files[:_FILES_LISTED]]
    if len(files) > _FILES_LISTED:
        lines.append(f"- and {len(files) - _FILES_LISTED} more")
    quotable = [file for file in files if _may_be_quoted(snap, file)]
    paragraphs = [
        "The command is given these files. An approval covers them only as they are now. "
        "A standing rule (always) covers any content.",
        "\n".join(lines),
        *(_quotation(file) for file in quotable[:_FILES_QUOTED]),
    ]
    return "\n\n".join(filter(None, paragraphs))


def _entry(file: GivenFile) -> str:
    name = text.inline(file.name, limit=300)
    if file.digest == UNCOVERED:
        return f"- {name}: over {MAX_FILES:,} files, so a change in them is not noticed"
    with suppress(OSError):
        if Path(file.path).is_file():
            size = Path(file.path).stat().st_size
            return f"- {name}: {size:,} bytes"
    return f"- {name}: all the files there"


def _may_be_quoted(snap: Snapshot, file: GivenFile) -> bool:
    # By where it really is, since a link may have a harmless name.
    name = os.path.relpath(os.path.realpath(file.path), snap.root)
    features = snap.features.applicable(BootFeature)
    private = tuple(folder for feature in features for folder in feature.private_folders())
    is_private = name.lower().startswith(private) or re.search(_MAY_HOLD_SECRETS, name)
    return name.lower().endswith(_QUOTED_ENDINGS) and not is_private


def _quotation(file: GivenFile) -> str:
    try:
        content = text.printable(logs.redacted(text.read(Path(), file.path))).strip()
    except OrgosError:
        return ""  # it is listed all the same
    name = text.inline(file.name, limit=300)
    heading = f"{name}:"
    if len(content) > _CHARACTERS_QUOTED:
        heading = f"{name}, the first {_CHARACTERS_QUOTED:,} of {len(content):,} characters:"
    return f"{heading}\n\n{asking.fenced(content[:_CHARACTERS_QUOTED])}"
