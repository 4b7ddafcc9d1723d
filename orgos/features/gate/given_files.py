"""The files that a held call is given. An approval covers them only as they were when the founder was asked."""

import hashlib
import os
import re
from collections.abc import Iterator
from glob import iglob
from itertools import islice
from typing import NamedTuple

from orgos.features.gate.call_site import CallSite, is_glob, within
from orgos.features.gate.calls import ToolCall
from orgos.features.gate.held_arguments import strings_in
from orgos.features.gate.judge import Verdict
from orgos.features.gate.policy import Step
from orgos.features.gate.rules.deletes import DATABASE_ENDINGS
from orgos.features.gate.shell import wrappers
from orgos.files import text

MAX_FILES = 1000  # of one folder or glob
_MAX_READ = 32 * text.MIB  # a larger file is known by its size and time
_MAX_PATH = 1024  # characters; a longer word is prose
_DIGEST_LENGTH = 16
# They name paths without reading what is in them.
_NOT_READING = ("cd", "pushd", "ls", "find", "test", "echo", "printf", "du", "stat")
# What may stand before a path in a word: `--file=`, `text=@`, `@`, `-f` or `file://`.
_BEFORE_PATH = r"^(-\w(?!=)|[\w.\[\]-]*=[@<]?|@)?(fileb?://)?"
UNCOVERED = "uncovered"  # in place of the digest of what has too many files to follow


class GivenFile(NamedTuple):
    """A file, a folder or a glob."""

    path: str  # absolute
    name: str  # from the company's root
    digest: str


def given_files(call: ToolCall, site: CallSite, verdict: Verdict) -> list[GivenFile]:
    """Those of all its commands, since a file may reach the held one through a pipe or a copy."""
    paths = [path for step in verdict.steps for path in _paths_read_by(step, call)]
    given = []
    for path in dict.fromkeys(paths):
        # A live database changes by itself, and so does a folder in which the agent or orgos is at work.
        is_restless = any(within(busy, path) for busy in (site.cwd, f"{site.root}/company/journal"))
        if not is_restless and not path.endswith(DATABASE_ENDINGS) and (digest := _digest(path)):
            given.append(GivenFile(path=path, name=os.path.relpath(path, site.root), digest=digest))
    return given


def _paths_read_by(step: Step, call: ToolCall) -> Iterator[str]:
    command = step.command
    yield from command.inputs
    if command.remote or command.name in _NOT_READING:
        return
    # What it only writes or deletes is no content that the founder judges.
    targets = step.paths("write") + step.paths("delete")
    for word in _own_words(step, call):
        for spelling in (word, re.sub(_BEFORE_PATH, "", word)):
            path = command.path(os.path.expanduser(spelling))
            # To git, a word that is also a folder's name is mostly a branch or a remote.
            is_ref = command.name == "git" and os.path.isdir(path)
            if spelling and path not in targets and not is_ref:
                yield path


def _own_words(step: Step, call: ToolCall) -> list[str]:
    """Its arguments, less those that it hands to a command which is a step of its own."""
    command = step.command
    if not command.words:
        words = list(strings_in(call.input))
    elif "/" in command.words[0] and not os.path.isabs(command.words[0]):
        words = list(command.words)  # a script of the project, as in ./send.sh
    else:
        words = list(command.args)
    handed_on = {word for inner in wrappers.started_by(command) for word in inner.words}
    return [word for word in words if word not in handed_on and len(word) <= _MAX_PATH and word.isprintable()]


def _digest(path: str) -> str:
    """Of the file, or of all that the folder or glob has. "" where there is nothing."""
    if os.path.isfile(path):
        return _file_digest(path)
    files = sorted(islice(_files_in(path), MAX_FILES + 1))
    if len(files) > MAX_FILES:
        return UNCOVERED
    listing = "".join(f"{os.path.relpath(file, path)} {_file_digest(file)}\n" for file in files)
    return text.digest(listing) if files else ""


def _files_in(path: str) -> Iterator[str]:
    is_pattern = is_glob(path) and not os.path.exists(path)
    for match in iglob(path) if is_pattern else [path]:
        if os.path.isfile(match):
            yield match
        for folder, subfolders, names in os.walk(match):
            subfolders[:] = [name for name in subfolders if name != ".git"]
            # Only plain files, since opening a named pipe would wait for ever.
            yield from filter(os.path.isfile, (os.path.join(folder, name) for name in names))


def _file_digest(path: str) -> str:
    try:
        status = os.stat(path)
        if status.st_size > _MAX_READ:
            return text.digest(f"{status.st_size} {status.st_mtime_ns}")
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:_DIGEST_LENGTH]
    except OSError:
        return "unreadable"
