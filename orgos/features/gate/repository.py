"""What a git command says, and which branches its repository has.

The files in `.git` are read directly, because starting git would double the hook's time.
"""

import os
from contextlib import suppress

from orgos.features.gate.shell.command import Command, Options, parse_options

_GIT_OPTIONS = "-C -c --git-dir --work-tree --namespace"


def verb_and_args(command: Command) -> tuple[str, list[str]]:
    verb, *args = parse_options(command.args, _GIT_OPTIONS, leading=True).operands or [""]
    return verb, args


def working_folder(command: Command) -> str:
    """Where `-C` sends the command, as written."""
    # Each `-C` is relative to the one before.
    return os.path.join("", *parse_options(command.args, _GIT_OPTIONS, leading=True).values_of("-C"))


def is_index_only(options: Options) -> bool:
    """Whether a `git restore` with these options leaves the files as they are."""
    return options.has("-S", "--staged") and not options.has("-W", "--worktree")


def checks_out_path(command: Command, word: str) -> bool:
    """Whether `git checkout WORD` means a file or folder. A branch of that name comes first."""
    folder = command.path(working_folder(command))
    return os.path.lexists(os.path.join(folder, word)) and not names_revision(command, word)


def names_revision(command: Command, name: str) -> bool:
    """Whether it is a branch, a tag, or a remote's branch such as `origin/main`."""
    return has_branch(command, name) or _has_ref(command, (f"refs/tags/{name}", f"refs/remotes/{name}"))


def has_branch(command: Command, name: str) -> bool:
    """Whether the command's repository has the branch, or has it on origin, from where a checkout would make it."""
    return _has_ref(command, (f"refs/heads/{name}", f"refs/remotes/origin/{name}"))


def _has_ref(command: Command, refs: tuple[str, ...]) -> bool:
    git_folder = _common_git_folder(command.path(working_folder(command)))
    if not git_folder:
        return False
    packed_refs = _text_or_nothing(f"{git_folder}/packed-refs")
    return any(os.path.isfile(f"{git_folder}/{ref}") or f" {ref}\n" in packed_refs for ref in refs)


def _common_git_folder(folder: str) -> str | None:
    while not os.path.exists(git_folder := os.path.join(folder, ".git")):
        if folder == os.path.dirname(folder):
            return None
        folder = os.path.dirname(folder)
    if os.path.isfile(git_folder):  # a worktree or a submodule
        git_folder = os.path.join(folder, _text_or_nothing(git_folder).removeprefix("gitdir:").strip())
    # A worktree's branches are in the main repository, which its `commondir` file names.
    return os.path.join(git_folder, _text_or_nothing(f"{git_folder}/commondir").strip())


def _text_or_nothing(path: str) -> str:
    with suppress(OSError, ValueError), open(path, encoding="utf-8") as file:
        return file.read()
    return ""
