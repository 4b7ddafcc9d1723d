"""git commands that discard work or rewrite what others have."""

import re

from orgos.features.gate.repository import (
    checks_out_path,
    has_branch,
    is_index_only,
    names_revision,
    verb_and_args,
)
from orgos.features.gate.shell.command import UNKNOWN, Command, Options, parse_options

_LOOKS_LIKE_A_FILE = (
    r"^\.|/$|\*|\.(py|[jt]sx?|md|txt|json|ya?ml|toml|lock|go|rs|rb|java|[ch]|cpp|css|html|sh|sql)$"
)
# The same call may fetch or make such a branch, so that the repository does not have it yet.
_LOOKS_LIKE_A_BRANCH = (
    r"(feature|feat|fix|bugfix|hotfix|release|chore|refactor|dependabot|renovate|origin|upstream)/[^*]*\w$"
)
# git takes any clear beginning of a long option for the whole. No harmless option is a beginning of these.
_DANGEROUS_OPTIONS = (
    "--hard --merge --force --delete --mirror --discard-changes --pathspec-from-file --patch".split()
)
_SHORTEST_BEGINNING = len("--ha")


def force_push(command: Command) -> str | None:
    verb, args = _spelt_out(command)
    options = parse_options(args, "-o --push-option --repo")
    if verb != "push" or options.has("-n", "--dry-run"):
        return None
    forced = options.has("-f", "--mirror") or options.has_prefix("--force")
    # `+main` forces that one branch, and `:main` deletes it.
    if forced or any(ref.startswith("+") for ref in options.operands):
        return "overwrites history on the remote"
    if options.has("-d", "--delete", "--prune") or any(re.match(":.", ref) for ref in options.operands):
        return "deletes a branch or tag on the remote"
    return None


def discard(command: Command) -> str | None:
    verb, args = _spelt_out(command)
    options = parse_options(args, "-b -B -c -C -e -m -s --exclude --source --pathspec-from-file")
    if options.has("-n", "--dry-run"):
        return None
    if _overwrites_files(verb, options) or (verb == "checkout" and _checks_out_files(args, options, command)):
        return "discards uncommitted changes"
    if _moves_branch(verb, args, command):
        return "moves a branch, even if that strands its commits"
    if _prunes(verb, options):
        return "removes the means of getting lost commits back"
    return _deletes_work(verb, options)


def unknown_verb(command: Command) -> str | None:
    verb, _ = verb_and_args(command)
    return (
        "cannot be judged, because what git is to do is only known once it runs" if UNKNOWN in verb else None
    )


def _spelt_out(command: Command) -> tuple[str, list[str]]:
    """Its verb and arguments, with `--har` as `--hard`."""
    verb, args = verb_and_args(command)
    return verb, [_whole_option(word) for word in args]


def _whole_option(word: str) -> str:
    name, equals, value = word.partition("=")
    if len(name) < _SHORTEST_BEGINNING:
        return word
    whole = next((option for option in _DANGEROUS_OPTIONS if option.startswith(name)), name)
    return whole + equals + value


def _is_forced(options: Options) -> bool:
    return options.has("-f", "--force")


def _overwrites_files(verb: str, options: Options) -> bool:
    match verb:
        case "reset":  # --merge drops what is staged, and --keep stops rather than lose a change
            return options.has("--hard", "--merge")
        case "restore":  # to take one side of a conflict is ordinary work
            return not is_index_only(options) and not options.has("--ours", "--theirs")
        case "read-tree":
            return options.has("--reset") and options.has("-u")
        case "rm":
            return (
                _is_forced(options)
                and options.has("-r", "--pathspec-from-file")
                and not options.has("--cached")
            )
        case "worktree" | "submodule":
            return _is_forced(options) and options.first_operand in ("remove", "deinit")
        case "checkout" | "switch" | "checkout-index":
            return _is_forced(options) or options.has("--discard-changes")
    return False


def _checks_out_files(args: list[str], options: Options, command: Command) -> bool:
    """Whether a checkout is of files, and not of a branch."""
    if options.has("-b", "-B", "--orphan", "--ours", "--theirs", "-t", "--track", "--detach"):
        return False
    # Words after `--` are paths, and so is a second operand.
    if "--" in args[:-1] or len(options.operands) > 1 or options.has("--pathspec-from-file", "-p", "--patch"):
        return True
    if "--" in args:  # and a word before it is a revision
        return False
    return any(_is_path(command, operand) for operand in options.operands)


def _is_path(command: Command, word: str) -> bool:
    """By the repository and the disk where they can tell, and else by its look."""
    if checks_out_path(command, word):
        return True
    is_branch = re.match(_LOOKS_LIKE_A_BRANCH, word)
    return bool(re.search(_LOOKS_LIKE_A_FILE, word)) and not is_branch and not names_revision(command, word)


def _moves_branch(verb: str, args: list[str], command: Command) -> bool:
    if verb in ("checkout", "switch"):
        options = parse_options(args, "-b -c -B -C --force-create")
        branches = options.values_of("-B", "-C", "--force-create")
        # These options reset a branch that exists, and only create one that does not.
        has_start_point = bool(options.operands)
        return any(has_start_point or has_branch(command, branch) for branch in branches)
    options = parse_options(args)
    names = options.operands
    if verb == "update-ref":
        return len(names) > 1 and names[0].startswith(("refs/heads/", "HEAD"))
    if verb != "branch" or not names or options.has("-d", "--delete"):
        return False
    if options.has("-M", "-C"):  # with one name it is the usual `git branch -M main`
        return len(names) > 1 and has_branch(command, names[1])
    return _is_forced(options) and (len(names) > 1 or has_branch(command, names[0]))


def _prunes(verb: str, options: Options) -> bool:
    if verb == "reflog":
        return options.first_operand in ("expire", "delete")
    if verb == "update-ref":
        return options.has("-d")
    if verb == "gc":
        return any(age in ("now", "all") for age in options.values_of("--prune"))
    return verb == "prune"


def _deletes_work(verb: str, options: Options) -> str | None:
    if verb == "clean" and not options.has("-i"):  # with -i it asks first
        return "deletes untracked files"
    if verb == "stash" and options.first_operand in ("drop", "clear"):
        return "deletes stashed work"
    if verb == "branch" and (options.has("-D") or (_is_forced(options) and options.has("-d", "--delete"))):
        return "deletes a branch even if it is not merged"
    if verb in ("filter-branch", "filter-repo") and not options.has("--analyze"):
        return "rewrites the repository's history"
    return None
