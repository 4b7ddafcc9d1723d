"""Tells a wide delete from the clearing away of what can be made again."""

import os
import re

from orgos.features.gate.call_site import CallSite, glob_base, is_glob, within
from orgos.features.gate.changes import COPIERS, PERMISSION_CHANGERS, Change, changes_of, copy_operands
from orgos.features.gate.shell.command import UNKNOWN, Command, parse_options

MANY_FILES = 100
DATABASE_ENDINGS = (".db", ".sqlite", ".sqlite3", ".duckdb")
_TEMPORARY = ("/tmp", "/var/tmp", "/private/tmp", "/var/folders", "/private/var/folders", "/dev/shm")
_SYSTEM = ("/etc", "/usr", "/bin", "/sbin", "/lib", "/boot", "/var", "/opt", "/srv", "/System", "/Library")
_KEY_FOLDERS = (".ssh", ".gnupg", ".aws", ".kube")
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
# Files that tools leave behind.
_LEFTOVERS = (
    r".*(\.(py[co]|o|a|so|obj|class|log|tmp|temp|bak|orig|rej|swp|pid|lock|map|aux|out|tsbuildinfo)|~)"
)
# Folders that by their names hold work or data.
_VALUABLE = (
    r"src|source|lib|apps?|packages|services|backend|frontend|server|client|tests?|docs?|documents|data\w*|db"
    r"|backups?|archives?|uploads|media|assets|content|photos|storage|migrations|config|secrets|customers?"
    r"|prod\w*|projects?|notes|company|signals|\.github"
)
# Under the root: the board, a memory, or a whole folder of signals or of the company.
_RECORDS = r"/(company/(COMPANY-STATE\.md|memory/[^/.]+)|(signals|company/[^/.]+)(/archive)?(/\*(\.md)?)?)"
# They change a file without replacing what is in it, or have rules of their own.
_KEEP_CONTENT = ("touch", "mkdir", "git", *PERMISSION_CHANGERS)


def wide_delete(command: Command, site: CallSite) -> str | None:
    for change in changes_of(command):
        path = command.path(change.word)
        shown = change.word if path.startswith(UNKNOWN) else site.shorten(path)
        if change.kind == "delete" and (loss := _loss_by_delete(change, command, site)):
            return f"deletes {shown}, {loss}"
        if change.kind == "move" and (loss := _loss_by_move(change, command, site)):
            return f"moves away {shown}, {loss}"
    return None


def overwrite(command: Command, site: CallSite) -> str | None:
    """Writing over a database or a key loses as much as deleting it."""
    copies = command.name in COPIERS
    if copies and parse_options(command.args).has("-n", "--no-clobber", "--ignore-existing"):
        return None
    for change in changes_of(command):
        # A redirect replaces its file, whichever program it belongs to.
        keeps_content = command.name in _KEEP_CONTENT and change.word not in command.outputs
        if change.kind != "write" or keeps_content:
            continue
        path = command.path(change.word)
        folder, name = os.path.split(path)
        is_new = _is_new_file(path, command)
        is_backup = copies and is_new
        if _is_database(name) and not is_backup and not _is_disposable(change.word, path, site):
            return f"overwrites {site.shorten(path)}, a database"
        if folder == f"{site.home}/.ssh" and name.startswith("id_") and not is_new:
            return f"overwrites {path}, a key"
    return None


def _is_new_file(path: str, command: Command) -> bool:
    if command.remote or UNKNOWN in path:
        return False  # the gate cannot look
    # A copy of /dev/null is only ever meant to empty a file.
    return not os.path.exists(path) and "/dev/null" not in command.args


# Each `_loss` function ends the sentence "deletes PATH, ...", or returns None if little would be lost.


def _loss_by_move(change: Change, command: Command, site: CallSite) -> str | None:
    """Records are lost wherever they go, and anything else if it goes to a temporary folder."""
    path = command.path(change.word)
    if command.name != "rmdir" and _is_record(path, command, site):
        return "the company's records"
    if command.name != "mv":
        return None
    target = copy_operands(command)[-1]
    # A made-up name inside the target is tested, because /tmp itself does not count as temporary.
    if target == "/dev/null" or _is_temporary(target, f"{command.path(target)}/moved", site):
        return _loss_by_delete(change._replace(recursive=os.path.isdir(path)), command, site)
    return None


def _loss_by_delete(change: Change, command: Command, site: CallSite) -> str | None:
    path = command.path(change.word)
    if _is_record(path, command, site):
        return "the company's records"
    # Even without -r, `rm folder/*` and `find -delete` empty a folder.
    takes_every_name = os.path.basename(path) in ("*", ".*", "*.*", f"{UNKNOWN}*")
    if change.recursive or "/**/" in path or takes_every_name:
        return _loss_of_tree(change.word, command, site)
    if _is_disposable(change.word, path, site):
        return None
    return _loss_of_file(path, site)


def _loss_of_file(path: str, site: CallSite) -> str | None:
    folder, name = os.path.split(path)
    if _is_database(name):
        return "a database"
    if any(within(path, os.path.join(site.home, keys)) for keys in _KEY_FOLDERS):
        return "which holds keys"
    if not within(path, site.project) and not _is_named(name, _LEFTOVERS):
        if any(within(path, system) for system in _SYSTEM):
            return "a file of the system"
        if is_glob(name) and not folder.startswith(UNKNOWN):
            return "outside the project"
    if "/.git/" in path and not name.endswith(".lock"):
        return "part of the repository's history"
    return None


def _loss_of_tree(word: str, command: Command, site: CallSite) -> str | None:
    path = command.path(word)
    base = glob_base(path)
    # This comes before the disposable names, since the project may itself be in /tmp or be called `build`.
    holds_agent = within(site.cwd, base) or within(site.root, base)
    if holds_agent and _takes_everything(path) and not command.remote:
        return "which holds the whole project"
    if _is_disposable(word, path, site):
        return None
    if UNKNOWN in base or not base:
        return "a path that is only known once it runs"
    if command.remote or not site.is_in_project(base):
        return "outside the project"
    return _loss_in_project(path, site)


def _loss_in_project(path: str, site: CallSite) -> str | None:
    if ".git" in path.split("/"):
        left_by_a_crash = path.endswith(".lock") or "/rebase-" in path
        return None if left_by_a_crash else "the repository's history"
    base = glob_base(path)
    at_any_depth = "**" in path
    if base == site.project and at_any_depth:
        # One exact name at any depth, as from `find . -name core -delete`, is no wide delete.
        return "throughout the project" if is_glob(os.path.basename(path)) else None
    if os.path.islink(path):
        return None  # only the link goes
    if at_any_depth or _takes_everything(path):
        return _loss_of_folder(base, site)
    return _loss_of_folder(path, site)


def _loss_of_folder(folder: str, site: CallSite) -> str | None:
    """Judge a folder, or a glob, by its name and by what is in it now."""
    from glob import iglob

    parent, name = os.path.split(folder)
    at_top = parent == site.project
    if (at_top or parent == site.cwd) and _is_named(name, _VALUABLE):
        return "which by its name holds work or data"
    count = 0
    for match in iglob(folder) if is_glob(folder) else [folder]:
        if os.path.isfile(match):
            count += 1
        for _, subfolders, files in os.walk(match):
            if ".git" in subfolders:
                return "which holds a repository"
            if at_top and files:
                return "a whole folder at the top of the project"
            # What a tool can make again does not count towards the limit.
            subfolders[:] = [subfolder for subfolder in subfolders if not _is_named(subfolder, _GENERATED)]
            count += len(files)
            if count > MANY_FILES:
                break  # the hook has no time to walk a large tree to its end
        if count > MANY_FILES:
            return f"which holds more than {MANY_FILES} files"
    return None


def _takes_everything(path: str) -> bool:
    """Whether it is a plain path, or a glob such as `folder/*` or `folder/.[!.]*` that spares no name."""
    glob = path[len(glob_base(path)) :]
    return not glob.strip("*./[!]?")


def _is_record(path: str, command: Command, site: CallSite) -> bool:
    return not command.remote and re.fullmatch(re.escape(site.root) + _RECORDS, path) is not None


def _is_database(name: str) -> bool:
    if not name.endswith(DATABASE_ENDINGS):
        return False
    is_throwaway = re.search("test|dev|te?mp|cache|thumbs", name.lower())
    return not is_throwaway


def _is_disposable(word: str, path: str, site: CallSite) -> bool:
    """Whether it is temporary or can be made again. `word` is the path as it was written."""
    if site.is_in_project(glob_base(path)):
        # Only the names below the project count, or all of a project in `build/` would be disposable.
        names = path[len(site.project) :].split("/")
        scratch = any(_is_named(name, f"{_GENERATED}|{_SCRATCH}") for name in names)
        return ".git" not in names and (scratch or _is_named(names[-1], _LEFTOVERS))
    if _is_temporary(word, path, site):
        return True
    names = path.removeprefix(site.home).split("/")
    generated = any(_is_named(name, _GENERATED) for name in names)
    if path.startswith(UNKNOWN):
        return generated or _is_named(names[-1], _LEFTOVERS)
    if within(path, "/var/lib/apt/lists"):  # `apt-get update` fetches them again
        return True
    return generated and "**" not in path and len(names) > 1


def _is_temporary(word: str, path: str, site: CallSite) -> bool:
    # A company that lives in /tmp does not make its neighbours, or a home there, temporary.
    if word.startswith("..") or within(path, site.home) or within(path, site.root):
        return False
    for folder in _TEMPORARY:
        if path.startswith(folder + "/"):
            below = path.removeprefix(folder + "/")
            top = os.path.join(folder, below.partition("/")[0])
            lived_in = within(site.home, top) or within(site.root, top)
            is_all_of_it = not below.strip(f"/*.{UNKNOWN}")  # as in /tmp/*, which holds other people's files
            return not lived_in and not is_all_of_it
    return False


def _is_named(name: str, pattern: str) -> bool:
    return re.fullmatch(pattern, name.lower()) is not None
