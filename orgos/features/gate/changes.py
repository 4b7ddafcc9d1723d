"""Which paths a command writes or deletes."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from orgos.features.gate.branches import has_branch
from orgos.features.gate.shell.command import Command, Options, options

COPIERS = ("cp", "mv", "ln", "install", "rsync", "scp")
_WRITE_ALL = ("tee", "touch", "mkdir", "truncate", "sponge", "vi", "vim", "nano", "ed", "ex", "dos2unix")
_DELETE_ALL = ("rm", "unlink", "rmdir", "shred", "rimraf", "trash", "trash-put")
_OUTPUT_OPTIONS = {
    "curl": "-o --output",
    "wget": "-O -P --output-document --directory-prefix",
    "sort": "-o --output",
    "pandoc": "-o --output",
    "unzip": "-d",
}
_GIT_OPTIONS = "-C -c --git-dir --work-tree --namespace"


class Change(NamedTuple):
    word: str  # as it was written
    kind: str  # write, move (away from here) or delete
    recursive: bool = False


def changes(command: Command) -> Iterator[Change]:
    yield from (Change(word, "write") for word in command.outputs)
    name, found = command.name, options(command.args)
    if name in _DELETE_ALL:
        recursive = name == "rimraf" or found.has("-r", "-R", "--recursive")
        kind = "move" if name.startswith("trash") or name == "rmdir" else "delete"
        yield from (Change(word, kind, recursive) for word in found.operands if word)
    elif name in COPIERS:
        yield from _copies(command)
    elif name in ("chmod", "chown", "chgrp"):
        yield from (Change(word, "write", found.has("-R")) for word in found.operands)
    elif name == "git":
        yield from _git(command)
    else:
        yield from (Change(word, "write") for word in _written(command))


def _written(command: Command) -> list[str]:
    name, args = command.name, command.args
    if name in _WRITE_ALL:
        return options(args, "-r --reference" if name in ("touch", "truncate") else "").operands
    if name in ("sed", "gsed", "perl", "ruby"):
        found = options(args, "-e -f -M -I --expression --file")
        files = found.operands if found.has("-e", "-f", "--expression") else found.operands[1:]
        return [word for word in files if word] if found.has("-i", "--in-place") else []
    if name in ("yq", "prettier", "awk", "gawk"):
        found = options(args)
        in_place = found.has("-i", "--inplace", "--in-place", "--write", "-w")
        return found.operands if in_place else []
    if name == "dd":
        return [word[3:] for word in args if word.startswith("of=")]
    if name == "tar" and args and re.match(r"-?\w*x|--extract", args[0]):
        return options(args, "-C -f --directory").values("-C", "--directory")
    if name == "patch":
        return options(args, "-i -p -d").operands[:1] or patched(command.stdin or "")
    if name in ("apply_patch", "applypatch"):
        return patched("\n".join([*args, command.stdin or ""]))
    valued = _OUTPUT_OPTIONS.get(name, "")
    return options(args, valued).values(*valued.split())


def patched(patch: str) -> list[str]:
    """The files that a unified diff, or a patch in Codex's format, changes."""
    if "*** Begin Patch" in patch or not re.search(r"(?m)^\+\+\+ ", patch):
        names = re.findall(r"(?m)^[ \t]*\*\*\* (?:(?:Add|Update|Delete) File|Move to):(.+)", patch)
    else:
        names = re.findall(r"(?m)^(?:\+\+\+|---) (?:[ab]/)?([^\t\n]+)", patch)
    return [name.strip() for name in names]


def _copies(command: Command) -> Iterator[Change]:
    valued = {"rsync": "-e -f --exclude --include --filter", "scp": "-i -P -o", "install": "-m -o -g -t"}
    found = options(command.args, valued.get(command.name, "-t --target-directory"))
    words = found.operands + found.values("-t", "--target-directory")
    if len(words) < 2 or (command.name == "rsync" and found.has("-n", "--dry-run")):
        return
    *sources, target = words
    if command.name == "mv":
        yield from (Change(word, "move", recursive=True) for word in sources)
    yield Change(target, "write")
    if target.endswith("/") or os.path.isdir(command.path(target)):
        for word in sources:
            # rsync copies what is in `folder/`; the others copy the folder.
            name = os.path.basename(word if command.name == "rsync" else word.rstrip("/"))
            if name.strip(".*"):
                yield Change(os.path.join(target, name), "write", recursive=True)
    if command.name == "rsync" and any(flag.startswith("--del") for flag in found.flags):
        yield Change(target, "delete", recursive=True)


def git_words(command: Command) -> tuple[str, list[str]]:
    """A git command's verb and the arguments after it."""
    verb, *rest = options(command.args, _GIT_OPTIONS, leading=True).operands or [""]
    return verb, rest


def git_folder(command: Command) -> str:
    """Where `-C` sends it, as written."""
    return os.path.join("", *options(command.args, _GIT_OPTIONS, leading=True).values("-C"))


def checks_out_path(command: Command, word: str) -> bool:
    """Whether `git checkout WORD` means a file or folder. A branch of that name comes first."""
    folder = command.path(git_folder(command))
    return os.path.lexists(os.path.join(folder, word)) and not has_branch(folder, word)


def is_index_only(found: Options) -> bool:
    """Whether a `git restore` with these options leaves the files as they are."""
    return found.has("-S", "--staged") and not found.has("-W", "--worktree")


def _git(command: Command) -> Iterator[Change]:
    verb, rest = git_words(command)
    folder = git_folder(command)
    found = options(rest, "-b -B -s --source")
    if found.has("--cached", "--dry-run", "--check") or is_index_only(found):
        return
    words = [os.path.join(folder, word) for word in found.operands]
    if verb in ("rm", "mv"):
        yield from (Change(word, "move", recursive=True) for word in (words if verb == "rm" else words[:-1]))
    if verb in ("mv", "restore") or (verb == "checkout" and "--" in rest):
        yield from (Change(word, "write", recursive=verb != "mv") for word in words)
    elif verb == "checkout" and not found.has("-b", "-B"):
        paths = words if words and checks_out_path(command, found.operands[0]) else words[1:]
        yield from (Change(word, "write", recursive=True) for word in paths)
    if verb == "apply":
        yield from (Change(os.path.join(folder, word), "write") for word in patched(command.stdin or ""))
