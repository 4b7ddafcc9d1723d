"""What a command leaves behind for those after it: the folder, variables, and the text of files."""

from collections.abc import Mapping

from orgos.features.gate.shell.command import UNKNOWN, Command, parse_options

# A loop that appends a file to itself must not fill the memory.
_MAX_KEPT_ON_APPEND = 2**18
# Only so much of a command's input is searched for the names of files.
_INPUT_SEARCHED = 1000


def variables_set_by(command: Command, variables: Mapping[str, str]) -> dict[str, str]:
    """What `cd`, `read` and their like assign. The folder is the variable PWD."""
    if command.words[:1] != (command.name,):
        return {}  # `CD` and `/usr/bin/cd` are not the shell's own, and leave it as it was
    if command.name in ("cd", "pushd", "popd"):
        return {"OLDPWD": command.cwd, "PWD": command.path(_destination(command, variables))}
    if command.name == "read":
        lines = (command.stdin or "").splitlines()
        names = parse_options(command.args, "-d -p -n -t -u").operands
        # A loop's body is read only once, so a value is known only if there is a single line.
        value = lines[0] if len(lines) == len(names) == 1 else UNKNOWN
        return dict.fromkeys(names, value)
    return {}


def _destination(command: Command, variables: Mapping[str, str]) -> str:
    operands = parse_options(command.args).operands
    folder = operands[0] if operands else variables["HOME"]
    # No stack of folders is kept, so `popd` goes back one step, as `cd -` does.
    if folder == "-" or command.name == "popd":
        return variables.get("OLDPWD", UNKNOWN)
    return folder


def write_output(command: Command, printed: str, files: dict[str, str]) -> None:
    """Put in `files`, by path, what the command's redirects or `tee` write."""
    tee = parse_options(command.args if command.name == "tee" else ())
    for target in (*command.outputs, *tee.operands):
        path = command.path(target)
        kept = ""
        if target in command.appends or tee.has("-a", "--append"):
            kept = files.get(path, "")[-_MAX_KEPT_ON_APPEND:]
        files[path] = kept + printed


def files_named_by(command: Command, files: Mapping[str, str]) -> tuple[tuple[str, str], ...]:
    """The path and text of each of the files whose name is in the command's arguments or input."""
    mentions = " ".join([*command.args, (command.stdin or "")[:_INPUT_SEARCHED]])
    return tuple((path, text) for path, text in files.items() if path.rpartition("/")[2] in mentions)
