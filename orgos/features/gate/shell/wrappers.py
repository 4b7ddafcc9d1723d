"""Programs that run other programs: what `sudo`, `xargs`, `bash -c`, `ssh` or `uv run` would start."""

import re
from collections.abc import Iterator, Sequence

from orgos.features.gate.shell.command import UNKNOWN, Command, options

SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "ash", "fish")

# For each: its options that take a value, and how many operands come before the command.
_PREFIXES = {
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
    "conda run": ("-n -p --name --prefix", 0),
    "direnv exec": ("", 1),
    "aws-vault exec": ("", 1),
    **{f"{tool} run": ("", 0) for tool in ("poetry", "pipenv", "pdm", "hatch", "pipx", "op", "doppler")},
    **{f"{tool} exec": ("", 0) for tool in ("npm", "pnpm", "yarn", "bundle")},
    **{f"{tool} dlx": ("", 0) for tool in ("pnpm", "yarn")},
}
_CONTAINER_OPTIONS = (
    "-e -u -w -v -p -c -n -a --env --user --workdir --volume --publish --name --network --env-file "
    "--entrypoint --mount --platform --container --namespace --context --app"
)
_CONTAINER_TOOLS = ("docker", "podman", "docker-compose", "kubectl", "oc")


def started_by(command: Command) -> Iterator[Command]:
    """The commands that this one starts directly. Shell text comes back as `sh -c TEXT`."""
    name, args = command.name, command.args
    bare = command._replace(outputs=(), env=())
    if args and f"{name} {args[0]}" in _PREFIXES:
        yield from _prefixed(f"{name} {args[0]}", args[1:], bare)
    elif name in _PREFIXES:
        yield from _prefixed(name, args, bare)
    elif re.fullmatch(r"python[\d.]*|py", name):
        found = options(args, "-m -c -W -X", leading=True)
        if found.has("-m"):
            module = found.values("-m")[:1]
            after = args.index(module[0]) + 1 if module and module[0] in args else 1
            yield bare._replace(words=(*module, *args[after:]))
    elif name in ("xargs", "parallel"):
        yield from _each_input(bare)
    elif name in _CONTAINER_TOOLS:
        yield from _in_container(bare)
    elif name == "ssh":
        login = options(args, "-b -c -D -E -F -i -J -L -l -m -O -o -p -R -S -W", leading=True)
        line = options(login.operands[1:], "-i -l -o -p", leading=True).operands
        if line or command.stdin is not None:
            yield _shell(bare._replace(cwd=UNKNOWN, remote=True), line)
    else:
        yield from (_shell(bare, [text]) for text in _scripts(command))


def _shell(command: Command, line: Sequence[str]) -> Command:
    return command._replace(words=("sh", "-c", " ".join(line)) if line else ("sh",))


def _prefixed(name: str, args: Sequence[str], command: Command) -> Iterator[Command]:
    valued, skipped = _PREFIXES[name]
    found = options(args, valued, leading=True)
    words = found.operands[skipped:]
    if name == "command" and found.has("-v", "-V"):
        return
    if name == "env":
        words = [*" ".join(found.values("-S", "--split-string")).split(), *words]
        cleared = found.has("-i", "--ignore-environment") or words[:1] == ["-"]
        unset = ["*"] if cleared else found.values("-u", "--unset")
        command = command._replace(env=tuple((variable, "") for variable in unset))
    for folder in found.values("--chdir", "--directory", *(["-C"] if name == "env" else [])):
        command = command._replace(cwd=command.path(folder))
    while words and (words[0] in ("-", "--") or re.match(r"\w+=", words[0])):
        variable, _, value = words.pop(0).partition("=")
        command = command._replace(env=(*command.env, (variable, value)))
    if words[:1] == ["-c"]:
        yield _shell(command, words[1:])
    elif words:
        yield command._replace(words=(re.sub(r"(?<=\w)@[\w.^~-]+$", "", words[0]), *words[1:]))


def _each_input(command: Command) -> Iterator[Command]:
    valued = "-I -J -n -P -L -d -a -s -E -j --max-args --max-procs --delimiter --arg-file --jobs"
    found = options(command.args, valued, leading=True)
    words, items = found.operands, (command.stdin or UNKNOWN).split()
    items = [
        f"{UNKNOWN}*" if item.startswith(UNKNOWN) and item[-1] in UNKNOWN + ">" else item for item in items
    ]
    if ":::" in words:
        words, items = words[: words.index(":::")], words[words.index(":::") + 1 :]
    if command.name == "parallel":
        words = " ".join(words).split()
    mark = (found.values("-I", "-J", "--replace") or ["{}"])[0]
    command = command._replace(stdin=None)
    if mark and any(mark in word for word in words):
        for item in items:
            yield command._replace(words=tuple(word.replace(mark, item) for word in words))
    elif words:
        yield command._replace(words=(*words, *items))


def _in_container(command: Command) -> Iterator[Command]:
    outer = "-f -p -n -H --file --project-name --namespace --context --profile --env-file"
    words = options(command.args, outer, leading=True).operands
    if words[:1] in (["compose"], ["container"]):
        words = options(words[1:], outer, leading=True).operands
    if words[:1] in (["exec"], ["run"]):
        after_target = options(words[1:], _CONTAINER_OPTIONS, leading=True).operands[1:]
        if inner := options(after_target, _CONTAINER_OPTIONS, leading=True).operands:
            yield command._replace(words=tuple(inner), cwd=UNKNOWN, remote=True)


def _scripts(command: Command) -> list[str]:
    """Shell text that a program takes as an argument."""
    name, args = command.name, command.args
    if name in ("su", "runuser", "script", "nix-shell"):
        return options(args, "-c --command --run").values("-c", "--command", "--run")
    if name == "watch":
        return [" ".join(options(args, "-n --interval", leading=True).operands)]
    if name == "trap":
        return options(args, leading=True).operands[:1]
    if name == "tmux" and args[:1] in (("new",), ("new-session",), ("new-window",)):
        return [" ".join(options(args[1:], "-s -n -c -t -x -y", leading=True).operands)]
    if name == "git" and args[:2] == ("submodule", "foreach"):
        return [" ".join(options(args[2:], leading=True).operands)]
    if name == "git" and args[:1] == ("rebase",):
        return options(args, "-x --exec").values("-x", "--exec")
    return []
