"""Programs that run other programs: what `sudo`, `xargs`, `ssh` or `uv run` would start."""

import re
from collections.abc import Iterator, Sequence

from orgos.features.gate.shell.command import ALL_VARIABLES, UNKNOWN, Command, Options, parse_options

SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "ash", "fish")

# Programs whose arguments end in a command.
# For each: its options that take a value, and how many operands come before the command.
_WRAPPERS = {
    "sudo": ("-u -g -h -p -C -D -R -T -U --user --group --chdir", 0),
    "doas": ("-u -C", 0),
    "env": ("-u -C -S --unset --chdir --split-string", 0),
    "command": ("", 0),
    "builtin": ("", 0),
    "exec": ("-a", 0),
    "coproc": ("", 0),
    "nohup": ("", 0),
    "setsid": ("", 0),
    "busybox": ("", 0),
    "unbuffer": ("", 0),
    "chronic": ("", 0),
    "caffeinate": ("-t -w", 0),
    "time": ("-f -o --format --output", 0),
    "nice": ("-n --adjustment", 0),
    "ionice": ("-c -n", 0),
    "stdbuf": ("-i -o -e", 0),
    "strace": ("-e -o -p -s", 0),
    "xvfb-run": ("-n -s", 0),
    "timeout": ("-s -k --signal --kill-after", 1),
    "gtimeout": ("-s -k --signal --kill-after", 1),
    "flock": ("-w -E --timeout", 1),
    "taskset": ("", 1),
    "chroot": ("", 1),
    "npx": ("-p --package", 0),
    "bunx": ("-p --package", 0),
    "uvx": ("-p --python --from --with", 0),
    "dotenv": ("-e -f", 0),
    "cross-env": ("", 0),
    "corepack": ("", 0),
    "uv run": ("-p --python --with --project --directory --extra --group --package --env-file", 0),
    "conda run": ("-n -p --name --wrapper_name", 0),
    "direnv exec": ("", 1),
    "aws-vault exec": ("", 1),
    **{f"{tool} run": ("", 0) for tool in ("poetry", "pipenv", "pdm", "hatch", "pipx", "op", "doppler")},
    **{f"{tool} exec": ("", 0) for tool in ("npm", "pnpm", "yarn", "bundle")},
    **{f"{tool} dlx": ("", 0) for tool in ("pnpm", "yarn")},
}
_CONTAINER_TOOL_OPTIONS = "-f -p -n -H --file --project-name --namespace --context --profile --env-file"
_CONTAINER_OPTIONS = (
    "-e -u -w -v -p -c -n -a --env --user --workdir --volume --publish --name --network --env-file "
    "--entrypoint --mount --platform --container --namespace --context --app"
)
_CONTAINER_TOOLS = ("docker", "podman", "docker-compose", "kubectl", "oc")
_XARGS_OPTIONS = "-I -J -n -P -L -d -a -s -E -j --max-args --max-procs --delimiter --arg-file --jobs"


def started_by(command: Command) -> Iterator[Command]:
    """The commands that this one starts directly. Shell text comes back as `sh -c TEXT`."""
    name = command.name
    args = command.args
    # The redirects and variables are judged with the wrapper. Its input passes on to what it starts.
    wrapper = command._replace(outputs=(), env=())
    if args and f"{name} {args[0]}" in _WRAPPERS:
        yield from _wrapped_command(f"{name} {args[0]}", args[1:], wrapper)
    elif name in _WRAPPERS:
        yield from _wrapped_command(name, args, wrapper)
    elif re.fullmatch(r"python[\d.]*|py", name):
        yield from _python_module(wrapper)
    elif name in ("xargs", "parallel"):
        yield from _for_each_input(wrapper)
    elif name in _CONTAINER_TOOLS:
        yield from _in_container(wrapper)
    elif name == "ssh":
        yield from _over_ssh(wrapper)
    else:
        yield from (_as_shell(wrapper, [text]) for text in _shell_arguments(wrapper))


def _as_shell(command: Command, line: Sequence[str]) -> Command:
    """A shell that runs the line or, without one, its input."""
    if line:
        return command._replace(words=("sh", "-c", " ".join(line)))
    return command._replace(words=("sh",))


def _operands(args: Sequence[str], valued: str = "") -> list[str]:
    """What follows the leading options."""
    return parse_options(args, valued, leading=True).operands


def _wrapped_command(wrapper_name: str, args: Sequence[str], command: Command) -> Iterator[Command]:
    valued, own_operands = _WRAPPERS[wrapper_name]
    options = parse_options(args, valued, leading=True)
    if wrapper_name == "command" and options.has("-v", "-V"):
        return  # it only looks the program up
    words = options.operands[own_operands:]
    folders = options.values_of("--chdir", "--directory")
    env = []
    if wrapper_name == "env":
        words = " ".join(options.values_of("-S", "--split-string")).split() + words
        folders += options.values_of("-C")
        env = [(variable, "") for variable in _unset_by_env(options, words)]
    for folder in folders:
        command = command._replace(cwd=command.path(folder))
    while words and (words[0] in ("-", "--") or re.match(r"\w+=", words[0])):
        variable, _, value = words.pop(0).partition("=")
        env.append((variable, value))
    command = command._replace(env=tuple(env))
    if words[:1] == ["-c"]:  # as in `flock FILE -c TEXT`
        yield _as_shell(command, words[1:])
    elif words:
        program = re.sub(r"(?<=\w)@[\w.^~-]+$", "", words[0])  # as in `npx vercel@latest`
        yield command._replace(words=(program, *words[1:]))


def _unset_by_env(options: Options, words: list[str]) -> list[str]:
    if options.has("-i", "--ignore-environment") or words[:1] == ["-"]:
        return [ALL_VARIABLES]
    return options.values_of("-u", "--unset")


def _python_module(command: Command) -> Iterator[Command]:
    """`python -m twine upload` is `twine upload`."""
    args = command.args
    options = parse_options(args, "-m -c -W -X", leading=True)
    if not options.has("-m"):
        return
    module = options.values_of("-m")[:1]
    # In `-mtwine` the module is joined to its option, which is then taken to be the first argument.
    module_at = args.index(module[0]) if module and module[0] in args else 0
    yield command._replace(words=(*module, *args[module_at + 1 :]))


def _for_each_input(command: Command) -> Iterator[Command]:
    options = parse_options(command.args, _XARGS_OPTIONS, leading=True)
    template = options.operands
    if ":::" in template:
        separator = template.index(":::")
        inputs = template[separator + 1 :]
        template = template[:separator]
    else:
        inputs = [_as_input(word) for word in (command.stdin or UNKNOWN).split()]
    if command.name == "parallel":  # it also takes its command as one quoted word
        template = " ".join(template).split()
    placeholder = (options.values_of("-I", "-J", "--replace") or ["{}"])[0]
    if placeholder and any(placeholder in word for word in template):
        for value in inputs:
            yield command.child(*(word.replace(placeholder, value) for word in template))
    elif template:
        yield command.child(*template, *inputs)


def _as_input(word: str) -> str:
    """Output that is not known, or a file that was not read, may list any number of paths."""
    if word.startswith(UNKNOWN) and word.endswith((UNKNOWN, ">")):
        return f"{UNKNOWN}*"
    return word


def _in_container(command: Command) -> Iterator[Command]:
    words = _operands(command.args, _CONTAINER_TOOL_OPTIONS)
    if words[:1] in (["compose"], ["container"]):
        words = _operands(words[1:], _CONTAINER_TOOL_OPTIONS)
    if words[:1] in (["exec"], ["run"]):
        after_container = _operands(words[1:], _CONTAINER_OPTIONS)[1:]
        if inner := _operands(after_container, _CONTAINER_OPTIONS):
            yield command._replace(words=tuple(inner), cwd=UNKNOWN, remote=True)


def _over_ssh(command: Command) -> Iterator[Command]:
    after_host = _operands(command.args, "-b -c -D -E -F -i -J -L -l -m -O -o -p -R -S -W")[1:]
    # ssh takes options after the host too.
    line = _operands(after_host, "-i -l -o -p")
    if line or command.stdin is not None:
        yield _as_shell(command._replace(cwd=UNKNOWN, remote=True), line)


def _shell_arguments(command: Command) -> list[str]:
    """Shell text that a program takes as an argument."""
    match command.name, *command.args:
        case "su" | "runuser" | "script" | "nix-shell", *args:
            return parse_options(args, "-c --command --run").values_of("-c", "--command", "--run")
        case "watch", *args:
            return [" ".join(_operands(args, "-n --interval"))]
        case "trap", *args:
            return _operands(args)[:1]
        case "tmux", "new" | "new-session" | "new-window", *args:
            return [" ".join(_operands(args, "-s -n -c -t -x -y"))]
        case "git", "submodule", "foreach", *args:
            return [" ".join(_operands(args))]
        case "git", "rebase", *args:
            return parse_options(args, "-x --exec").values_of("-x", "--exec")
    return []
