"""Programs that run other programs: what `sudo`, `xargs`, `ssh` or `uv run` would start."""

import re
from collections.abc import Iterator, Sequence

from orgos.features.gate.shell import batches
from orgos.features.gate.shell.command import ALL_VARIABLES, UNKNOWN, Command, Options, parse_options

SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "ash", "fish")
# The options of package managers that take a value, and may come before the subcommand.
_MANAGER_OPTIONS = "-C -F --dir --filter --cwd --prefix --workspace --directory --project --package"
# Those of GNU's and BSD's `env` that take one.
_ENV_OPTIONS = "-u -C -S -P -L -U -a --unset --chdir --split-string --argv0"
_ENV_SPLITS = ("-S", "--split-string")

# Programs whose arguments end in a command.
# For each: its options that take a value, and how many operands come before the command.
_WRAPPERS = {
    "sudo": ("-u -g -h -p -C -D -R -T -U -r -t --user --group --chdir --host --prompt --role --type", 0),
    "doas": ("-u -C", 0),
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
    **dict.fromkeys(("npx", "pnpx", "bunx", "bun x"), ("-p -c -w --package --call --workspace", 0)),
    **dict.fromkeys(("npm exec", "npm x"), ("-p -c -w --package --call --workspace --prefix", 0)),
    **dict.fromkeys(("uvx", "uv tool"), ("-p --python --from --with", 0)),
    "dotenv": ("-e -f", 0),
    "cross-env": ("", 0),
    "corepack": ("", 0),
    "uv run": ("-p --python --with --project --directory --extra --group --package --env-file", 0),
    "conda run": ("-n -p --name --wrapper_name", 0),
    "direnv exec": ("", 1),
    "aws-vault exec": ("", 1),
    **{f"{tool} run": ("", 0) for tool in ("poetry", "pipenv", "pdm", "hatch", "pipx", "op", "doppler")},
    **{f"{tool} run": ("-e -s --environment --service", 0) for tool in ("rye", "pixi", "railway")},
    **{f"{tool} exec": (_MANAGER_OPTIONS, 0) for tool in ("pnpm", "yarn", "bundle", "composer", "asdf")},
    **{f"{tool} dlx": ("-p --package", 0) for tool in ("pnpm", "yarn")},
}
_CONTAINER_TOOL_OPTIONS = "-f -p -n -H --file --project-name --namespace --context --profile --env-file"
_CONTAINER_OPTIONS = (
    "-e -u -w -v -p -c -n -a --env --user --workdir --volume --publish --name --network --env-file "
    "--entrypoint --mount --platform --container --namespace --context --app"
)
_CONTAINER_TOOLS = ("docker", "podman", "docker-compose", "kubectl", "oc")
# pnpm, yarn and bun run any word that is no command of their own. These of their own are also programs that matter.
_IMPLICIT_RUNNERS = ("pnpm", "yarn", "bun")
_OWN_COMMANDS = ("install", "rm", "unlink", "patch", "env", "ln", "exec", "dlx", "x")


def started_by(command: Command) -> Iterator[Command]:
    """The commands that this one starts directly. Shell text comes back as `sh -c TEXT`."""
    name = command.name
    args = command.args
    # The redirects and variables are judged with the wrapper. Its input passes on to what it starts.
    wrapper = command._replace(outputs=(), env=())
    # npm's -w takes a workspace's name, and pnpm's takes none.
    subcommand = _operands(args, f"{_MANAGER_OPTIONS} -w" if name == "npm" else _MANAGER_OPTIONS)
    if subcommand and f"{name} {subcommand[0]}" in _WRAPPERS:
        yield from _wrapped_command(f"{name} {subcommand[0]}", subcommand[1:], wrapper)
    elif name in _IMPLICIT_RUNNERS or (name, *subcommand[:1]) == ("deno", "run"):
        yield from _package_program(subcommand, wrapper)
    elif name in ("env", "genv"):
        yield from _under_env(args, wrapper)
    elif name in _WRAPPERS:
        yield from _wrapped_command(name, args, wrapper)
    elif re.fullmatch(r"python[\d.]*|py", name):
        yield from _python_module(wrapper)
    elif name in ("xargs", "gxargs"):
        yield from batches.started_by_xargs(wrapper)
    elif name == "parallel":
        yield from batches.started_by_parallel(wrapper)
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
    for folder in options.values_of("--chdir", "--directory"):
        command = command._replace(cwd=command.path(folder))
    if wrapper_name == "uv tool":
        words = _operands(words[1:], valued) if words[:1] == ["run"] else []
    if "--call" in valued and (texts := options.values_of("-c", "--call")):
        words = ["-c", *texts]
    yield from _with_variables(words, command)


def _under_env(args: Sequence[str], command: Command) -> Iterator[Command]:
    # A lone `-` is `-i`, and more options may follow it.
    words = ["-i" if word == "-" else word for word in args[:1]] + list(args[1:])
    options = parse_options(words, _ENV_OPTIONS, leading=True, last=_ENV_SPLITS)
    for folder in options.values_of("-C", "--chdir"):
        command = command._replace(cwd=command.path(folder))
    unset = [(variable, "") for variable in _unset_by_env(options)]
    command = command._replace(env=(*command.env, *unset))
    if lines := options.values_of(*_ENV_SPLITS):  # its words may be options again
        yield from _under_env([*batches.split_words(lines[0]), *options.operands], command)
    else:
        yield from _with_variables(options.operands, command)


def _package_program(words: list[str], command: Command) -> Iterator[Command]:
    """`pnpm prisma`, `yarn run prisma` and `yarn workspace api prisma` all run prisma."""
    if UNKNOWN in " ".join(words[:2]) and words[0] == "run":
        return  # mostly one of the project's scripts, which the gate does not read in any case
    match words:
        case ["workspace", _, *rest]:
            yield command._replace(words=(command.name, *rest))
        case ["run", *rest]:
            yield from _with_variables(_operands(rest, _MANAGER_OPTIONS), command)
        case [program, *_] if program not in _OWN_COMMANDS:
            yield from _with_variables(words, command)


def _with_variables(operands: list[str], command: Command) -> Iterator[Command]:
    """The command that follows any `NAME=value` words."""
    words = list(operands)
    env = list(command.env)
    while words and (words[0] in ("-", "--") or re.match(r"[\w.-]+=", words[0])):
        variable, _, value = words.pop(0).partition("=")
        env.append((ALL_VARIABLES if variable == "-" else variable, value))
    command = command._replace(env=tuple(env))
    if words[:1] == ["-c"]:  # as in `flock FILE -c TEXT`
        yield _as_shell(command, words[1:])
    elif words:
        program = re.sub(r"^npm:|(?<=\w)@[\w.^~-]+$", "", words[0])  # as in `npx vercel@latest`
        yield command._replace(words=(program, *words[1:]))


def _unset_by_env(options: Options) -> list[str]:
    if options.has("-i", "--ignore-environment"):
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
