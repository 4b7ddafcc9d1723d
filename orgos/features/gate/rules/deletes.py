"""Tells a wide delete from the clearing away of what can be made again."""

import os
import re

from orgos.features.gate.changes import COPIERS, Change, changes
from orgos.features.gate.place import Place, fixed_part, is_glob, within
from orgos.features.gate.shell.command import UNKNOWN, Command, options

MANY_FILES = 100
_TEMPORARY = ("/tmp", "/var/tmp", "/private/tmp", "/var/folders", "/private/var/folders", "/dev/shm")
_SYSTEM = ("/etc", "/usr", "/bin", "/sbin", "/lib", "/boot", "/var", "/opt", "/srv", "/System", "/Library")
_KEYS = (".ssh", ".gnupg", ".aws", ".kube")
# Made by a tool wherever they are, so they can be made again.
_GENERATED = (
    r"node_modules|__pycache__|\.?venv[\w.-]*|\.\w+[_-]cache|\.cache|caches|.*\.(egg-info|dsym)|\.eggs|htmlcov"
    r"|\.(tox|nox|next|nuxt|turbo|vite|svelte-kit|angular|astro|gradle|terraform|hypothesis|nyc_output|npm"
    r"|docusaurus|dart_tool|expo|build|output|tmp|ipynb_checkpoints|pnpm-store|ds_store|coverage.*)"
    r"|_?build|dist|target|coverage|deriveddata|bower_components|cmakefiles|cmake-build-.*"
)
# Inside a project, these too.
_SCRATCH = (
    r"out|outputs?|bin|obj|pkg|env|deps|vendor|pods|_?site|logs?|gen|artifacts|snapshots|__snapshots__"
    r"|test[_-](results?|reports?|out|outputs?)|\w+-(report|static)"
    r"|(.*[._-])?(tmp|temp|scratch|cache|build|dist|generated|coverage|sandbox)\d*([._-].*)?"
)
_LEFTOVERS = (
    r".*(\.(py[co]|o|a|so|obj|class|log|tmp|temp|bak|orig|rej|swp|pid|lock|map|aux|out|tsbuildinfo)|~)"
)
_VALUABLE = (
    r"src|source|lib|apps?|packages|services|backend|frontend|server|client|tests?|docs?|documents|data\w*|db"
    r"|backups?|archives?|uploads|media|assets|content|photos|storage|migrations|config|secrets|customers?"
    r"|prod\w*|projects?|notes|company|signals|\.github"
)
_RECORDS = r"/(company/(COMPANY-STATE\.md|memory/[^/.]+)|(signals|company/[^/.]+)(/archive)?(/\*(\.md)?)?)"


def wide_delete(command: Command, place: Place) -> str | None:
    for change in changes(command):
        path = command.path(change.word)
        shown = change.word if path.startswith(UNKNOWN) else place.show(path)
        if change.kind == "delete" and (loss := _loss(change, path, command, place)):
            return f"deletes {shown}, {loss}"
        if change.kind == "move" and (loss := _moved_loss(change, path, command, place)):
            return f"moves away {shown}, {loss}"
    return None


def overwrite(command: Command, place: Place) -> str | None:
    """Writing over a database or a key loses as much as deleting it."""
    copies = command.name in COPIERS
    if copies and options(command.args).has("-n", "--no-clobber", "--ignore-existing"):
        return None
    keeps = command.name in ("touch", "mkdir", "chmod", "chown", "chgrp", "git")
    for change in changes(command):
        path = command.path(change.word)
        if change.kind != "write" or (keeps and change.word not in command.outputs):
            continue
        folder, name = os.path.split(path)
        # A copy to a new name is a backup.
        is_new = not (
            os.path.exists(path) or command.remote or UNKNOWN in path or "/dev/null" in command.args
        )
        if _is_database(name) and not (copies and is_new) and not _disposable(change.word, path, place):
            return f"overwrites {place.show(path)}, a database"
        if folder == f"{place.home}/.ssh" and name.startswith("id_") and not is_new:
            return f"overwrites {path}, a key"
    return None


def _moved_loss(change: Change, path: str, command: Command, place: Place) -> str | None:
    """Records are lost wherever they go, and anything else if it goes to a temporary folder."""
    if command.name != "rmdir" and _is_record(path, command, place):
        return "the company's records"
    if command.name != "mv":
        return None
    found = options(command.args, "-t --target-directory")
    target = (found.operands + found.values("-t", "--target-directory"))[-1]
    if target == "/dev/null" or _temporary(target, f"{command.path(target)}/moved", place):
        return _loss(change._replace(recursive=os.path.isdir(path)), path, command, place)
    return None


def _is_record(path: str, command: Command, place: Place) -> bool:
    return not command.remote and re.fullmatch(re.escape(place.root) + _RECORDS, path) is not None


def _is_database(name: str) -> bool:
    return name.endswith((".db", ".sqlite", ".sqlite3", ".duckdb")) and not re.search(
        "test|dev|te?mp|cache|thumbs", name.lower()
    )


def _loss(change: Change, path: str, command: Command, place: Place) -> str | None:
    folder, name = os.path.split(path)
    if _is_record(path, command, place):
        return "the company's records"
    if change.recursive or "/**/" in path or name in ("*", ".*", "*.*", f"{UNKNOWN}*"):
        return _tree_loss(change.word, path, command, place)
    if _disposable(change.word, path, place):
        return None
    if _is_database(name):
        return "a database"
    if any(within(path, os.path.join(place.home, keys)) for keys in _KEYS):
        return "which holds keys"
    if not within(path, place.project) and not _named(name, _LEFTOVERS):
        if any(within(path, system) for system in _SYSTEM):
            return "a file of the system"
        if is_glob(name) and not folder.startswith(UNKNOWN):
            return "outside the project"
    return "part of the repository's history" if "/.git/" in path and not name.endswith(".lock") else None


def _tree_loss(word: str, path: str, command: Command, place: Place) -> str | None:
    start = fixed_part(path)
    glob = path[len(start) :].strip("/")
    everything = not glob.strip("*./[!]?")
    if everything and not command.remote and any(within(each, start) for each in (place.cwd, place.root)):
        return "which holds the whole project"
    if _disposable(word, path, place):
        return None
    if UNKNOWN in start or not start:
        return "a path that is only known once it runs"
    project = place.project
    if command.remote or not within(start, project) or within(place.home, project):
        return "outside the project"
    if ".git" in path.split("/"):
        return None if path.endswith(".lock") or "/rebase-" in path else "the repository's history"
    if start == project and "**" in glob:
        return "throughout the project" if is_glob(os.path.basename(glob)) else None
    return _contents_loss(path, start if everything or "**" in glob else path, place)


def _contents_loss(path: str, folder: str, place: Place) -> str | None:
    from glob import iglob

    if os.path.islink(path):
        return None
    top = os.path.dirname(folder) == place.project
    if (top or os.path.dirname(folder) == place.cwd) and _named(os.path.basename(folder), _VALUABLE):
        return "which by its name holds work or data"
    count = 0
    for match in iglob(folder) if is_glob(folder) else [folder]:
        count += os.path.isfile(match)
        for _, folders, names in os.walk(match):
            if ".git" in folders:
                return "which holds a repository"
            if top and names:
                return "a whole folder at the top of the project"
            folders[:] = [name for name in folders if not _named(name, _GENERATED)]
            count += len(names)
            if count > MANY_FILES:
                break
        if count > MANY_FILES:
            return f"which holds more than {MANY_FILES} files"
    return None


def _disposable(word: str, path: str, place: Place) -> bool:
    project, start = place.project, fixed_part(path)
    if within(start, project) and not within(place.home, project):
        names = path[len(project) :].split("/")
        return ".git" not in names and (
            any(_named(name, f"{_GENERATED}|{_SCRATCH}") for name in names) or _named(names[-1], _LEFTOVERS)
        )
    if _temporary(word, path, place):
        return True
    below_home = path.removeprefix(place.home).split("/")
    generated = any(_named(name, _GENERATED) for name in below_home)
    if path.startswith(UNKNOWN):
        return generated or _named(below_home[-1], _LEFTOVERS)
    return within(path, "/var/lib/apt/lists") or (generated and "**" not in path and len(below_home) > 1)


def _temporary(word: str, path: str, place: Place) -> bool:
    # A company that lives in /tmp does not make its neighbours, or a home there, temporary.
    if word.startswith("..") or within(path, place.home) or within(path, place.root):
        return False
    for folder in _TEMPORARY:
        if path.startswith(folder + "/"):
            top = f"{folder}/{path[len(folder) + 1 :].partition('/')[0]}"
            lived_in = any(within(each, top) for each in (place.home, place.root))
            return not lived_in and bool(path[len(folder) :].strip(f"/*.{UNKNOWN}"))
    return False


def _named(name: str, pattern: str) -> bool:
    return re.fullmatch(pattern, name.lower()) is not None
