"""git commands that discard work or rewrite what others have."""

import re

from orgos.features.gate.branches import has_branch
from orgos.features.gate.changes import checks_out_path, git_folder, git_words, is_index_only
from orgos.features.gate.shell.command import Command, Options, options

_UNCOMMITTED = "discards uncommitted changes"
_FILE = r"^\.|/$|\*|\.(py|[jt]sx?|md|txt|json|ya?ml|toml|lock|go|rs|rb|java|[ch]|cpp|css|html|sh|sql)$"


def force_push(command: Command) -> str | None:
    verb, rest = git_words(command)
    found = options(rest, "-o --push-option --repo")
    if verb != "push" or found.has("-n", "--dry-run"):
        return None
    forced = found.has("-f", "--mirror") or any(flag.startswith("--force") for flag in found.flags)
    if forced or any(ref.startswith("+") for ref in found.operands):
        return "overwrites history on the remote"
    if found.has("-d", "--delete", "--prune") or any(re.match(":.", ref) for ref in found.operands):
        return "deletes a branch or tag on the remote"
    return None


def discard(command: Command) -> str | None:
    verb, rest = git_words(command)
    found = options(rest, "-b -B -c -C -e -m -s --exclude --source")
    forced, first = found.has("-f", "--force"), "".join(found.operands[:1])
    if found.has("-n", "--dry-run"):
        return None
    if _overwrites_files(verb, found, forced) or (verb == "checkout" and _names_files(rest, found, command)):
        return _UNCOMMITTED
    if _resets_branch(verb, rest, command):
        return "moves a branch, even if that strands its commits"
    if verb == "clean" and not found.has("-i"):
        return "deletes untracked files"
    if verb == "stash" and first in ("drop", "clear"):
        return "deletes stashed work"
    if verb == "branch" and (found.has("-D") or (forced and found.has("-d", "--delete"))):
        return "deletes a branch even if it is not merged"
    if verb in ("filter-branch", "filter-repo") and not found.has("--analyze"):
        return "rewrites the repository's history"
    if (
        verb == "prune"
        or (verb == "reflog" and first in ("expire", "delete"))
        or (verb == "update-ref" and found.has("-d"))
        or (verb == "gc" and {"now", "all"} & set(found.values("--prune")))
    ):
        return "removes the means of getting lost commits back"
    return None


def _resets_branch(verb: str, rest: list[str], command: Command) -> bool:
    folder = command.path(git_folder(command))
    if verb in ("checkout", "switch"):
        found = options(rest, "-b -c -B -C --force-create")
        names = found.values("-B", "-C", "--force-create")
        return any(found.operands or has_branch(folder, name) for name in names)
    found = options(rest)
    if verb == "update-ref":
        return len(found.operands) > 1 and found.operands[0].startswith(("refs/heads/", "HEAD"))
    if verb != "branch" or not found.operands or found.has("-d", "--delete"):
        return False
    if found.has("-M", "-C"):  # with one name it is the usual `git branch -M main`
        return len(found.operands) > 1 and has_branch(folder, found.operands[1])
    return found.has("-f", "--force") and (len(found.operands) > 1 or has_branch(folder, found.operands[0]))


def _overwrites_files(verb: str, found: Options, forced: bool) -> bool:
    if verb == "reset":
        return found.has("--hard")
    if verb == "restore":
        return not is_index_only(found) and not found.has("--ours", "--theirs")
    if verb == "read-tree":
        return found.has("--reset") and found.has("-u")
    if verb == "rm":
        return forced and found.has("-r") and not found.has("--cached")
    if verb in ("worktree", "submodule"):
        return forced and found.operands[:1] in (["remove"], ["deinit"])
    return verb in ("checkout", "switch", "checkout-index") and (forced or found.has("--discard-changes"))


def _names_files(rest: list[str], found: Options, command: Command) -> bool:
    """Whether a checkout is of files, and not of a branch."""
    if found.has("-b", "-B", "--orphan", "--ours", "--theirs", "-t", "--track", "--detach"):
        return False
    if "--" in rest[:-1] or len(found.operands) > 1:
        return True
    return any(re.search(_FILE, word) or checks_out_path(command, word) for word in found.operands)
