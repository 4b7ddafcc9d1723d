"""Whether a repository has a branch, read from its files: starting git would double the hook's time."""

import os
from contextlib import suppress


def has_branch(folder: str, name: str) -> bool:
    """Here or, since a checkout would make it from there, on origin."""
    store, refs = _store(folder), (f"refs/heads/{name}", f"refs/remotes/origin/{name}")
    if not store:
        return False
    packed = _text(f"{store}/packed-refs")
    return any(os.path.isfile(f"{store}/{ref}") or f" {ref}\n" in packed for ref in refs)


def _store(folder: str) -> str | None:
    while not os.path.exists(store := os.path.join(folder, ".git")):
        if folder == os.path.dirname(folder):
            return None
        folder = os.path.dirname(folder)
    if os.path.isfile(store):  # a worktree or a submodule
        store = os.path.join(folder, _text(store).removeprefix("gitdir:").strip())
    return os.path.join(store, _text(f"{store}/commondir").strip())


def _text(path: str) -> str:
    with suppress(OSError, ValueError), open(path, encoding="utf-8") as file:
        return file.read()
    return ""
