"""Which paths a command writes or deletes."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from orgos.features.gate import repository
from orgos.features.gate.shell.command import Command, parse_options

ChangeKind = Literal["write", "move", "delete"]  # a move is away from the path

COPIERS = ("cp", "mv", "ln", "install", "rsync", "scp")
PERMISSION_CHANGERS = ("chmod", "chown", "chgrp")
_DELETERS = ("rm", "unlink", "rmdir", "shred", "rimraf", "trash", "trash-put")
# The options that take a value, which must not be mistaken for a path to copy.
_COPIER_OPTIONS = {
    "rsync": "-e -f --exclude --include --filter",
    "scp": "-i -P -o",
    "install": "-m -o -g -t",
}
# The options whose values are the files or folders that a program writes.
_OUTPUT_OPTIONS = {
    "curl": "-o --output",
    "wget": "-O -P --output-document --directory-prefix",
    "sort": "-o --output",
    "pandoc": "-o --output",
    "unzip": "-d",
}


class Change(NamedTuple):
    word: str  # the path, as it was written
    kind: ChangeKind
    recursive: bool = False


def changes_of(command: Command) -> Iterator[Change]:
    yield from _each(command.outputs, "write")
    if command.name in _DELETERS:
        yield from _deletions(command)
    elif command.name in COPIERS:
        yield from _copies(command)
    elif command.name in PERMISSION_CHANGERS:
        options = parse_options(command.args)
        yield from _each(options.operands, "write", recursive=options.has("-R"))
    elif command.name == "git":
        yield from _git_changes(command)
    else:
        yield from _each(_written_files(command), "write")


def patched_files(patch: str) -> list[str]:
    """The files that a unified diff, or a patch in Codex's format, changes."""
    if "*** Begin Patch" in patch or not re.search(r"(?m)^\+\+\+ ", patch):
        names = re.findall(r"(?m)^[ \t]*\*\*\* (?:(?:Add|Update|Delete) File|Move to):(.+)", patch)
    else:
        names = re.findall(r"(?m)^(?:\+\+\+|---) (?:[ab]/)?([^\t\n]+)", patch)
    return [name.strip() for name in names]


def copy_operands(command: Command) -> list[str]:
    """What one of the COPIERS copies, and last of all where to."""
    options = parse_options(command.args, _COPIER_OPTIONS.get(command.name, "-t --target-directory"))
    return options.operands + options.values_of("-t", "--target-directory")


def _each(words: Iterable[str], kind: ChangeKind, *, recursive: bool = False) -> list[Change]:
    return [Change(word=word, kind=kind, recursive=recursive) for word in words]


def _deletions(command: Command) -> list[Change]:
    options = parse_options(command.args)
    recursive = command.name == "rimraf" or options.has("-r", "-R", "--recursive")
    # The trash gives files back, and rmdir takes only empty folders.
    loses_nothing = command.name in ("trash", "trash-put", "rmdir")
    kind: ChangeKind = "move" if loses_nothing else "delete"
    paths = [operand for operand in options.operands if operand]  # "" would resolve to the folder itself
    return _each(paths, kind, recursive=recursive)


def _written_files(command: Command) -> list[str]:
    args = command.args
    match command.name:
        case "tee" | "mkdir" | "sponge" | "vi" | "vim" | "nano" | "ed" | "ex" | "dos2unix":
            files = parse_options(args).operands
        case "touch" | "truncate":
            files = parse_options(args, "-r --reference").operands
        case "sed" | "gsed" | "perl" | "ruby":
            files = _edited_by_script(args)
        case "yq" | "prettier" | "awk" | "gawk":
            options = parse_options(args)
            in_place = options.has("-i", "--inplace", "--in-place", "--write", "-w")
            files = options.operands if in_place else []
        case "dd":
            files = [word.removeprefix("of=") for word in args if word.startswith("of=")]
        case "tar" if args and re.match(r"-?\w*x|--extract", args[0]):
            files = parse_options(args, "-C -f --directory").values_of("-C", "--directory")
        case "patch":
            files = parse_options(args, "-i -p -d").operands[:1] or patched_files(command.stdin or "")
        case "apply_patch" | "applypatch":
            files = patched_files("\n".join([*args, command.stdin or ""]))
        case name:
            output_options = _OUTPUT_OPTIONS.get(name, "")
            files = parse_options(args, output_options).values_of(*output_options.split())
    return files


def _edited_by_script(args: Sequence[str]) -> list[str]:
    options = parse_options(args, "-e -f -M -I --expression --file")
    if not options.has("-i", "--in-place"):
        return []
    # Unless an option gives the script, the first operand is it.
    files = options.operands if options.has("-e", "-f", "--expression") else options.operands[1:]
    return [file for file in files if file]  # macOS's sed takes `-i ''`


def _copies(command: Command) -> Iterator[Change]:
    is_rsync = command.name == "rsync"
    rsync_options = parse_options(command.args if is_rsync else (), _COPIER_OPTIONS["rsync"])
    *sources, target = copy_operands(command) or [""]
    if not sources or rsync_options.has("-n", "--dry-run"):
        return
    if command.name == "mv":
        yield from _each(sources, "move", recursive=True)
    yield Change(word=target, kind="write")
    if target.endswith("/") or os.path.isdir(command.path(target)):
        for source in sources:
            # rsync copies what is in `folder/`; the others copy the folder.
            name = os.path.basename(source if is_rsync else source.rstrip("/"))
            if name.strip(".*"):  # `.` and `*` do not tell which names arrive
                yield Change(word=os.path.join(target, name), kind="write", recursive=True)
    if rsync_options.has_prefix("--del"):  # --del, --delete, --delete-after and so on
        yield Change(word=target, kind="delete", recursive=True)


def _git_changes(command: Command) -> list[Change]:
    verb, args = repository.verb_and_args(command)
    options = parse_options(args, "-b -B -s --source")
    if options.has("--cached", "--dry-run", "--check") or repository.is_index_only(options):
        return []
    folder = repository.working_folder(command)
    paths = [os.path.join(folder, operand) for operand in options.operands]
    if verb == "rm":  # history keeps the files, so it counts as a move
        return _each(paths, "move", recursive=True)
    if verb == "mv":
        return _each(paths[:-1], "move", recursive=True) + _each(paths, "write")
    if verb == "restore" or (verb == "checkout" and "--" in args):
        return _each(paths, "write", recursive=True)
    if verb == "checkout" and not options.has("-b", "-B"):
        if paths and not repository.checks_out_path(command, options.first_operand):
            paths = paths[1:]  # the first is a branch or a commit
        return _each(paths, "write", recursive=True)
    if verb == "apply":
        return _each((os.path.join(folder, file) for file in patched_files(command.stdin or "")), "write")
    return []
