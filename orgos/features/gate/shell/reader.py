"""Walks tree-sitter's tree as the shell would, keeping track of the folder and of variables."""

from collections.abc import Mapping, Sequence
from functools import cache
from importlib.machinery import PathFinder
from typing import Any, NamedTuple

from tree_sitter import Language, Node, Parser

from orgos.features.gate.shell import find, inline, output, wrappers
from orgos.features.gate.shell.command import UNKNOWN, Command, Unreadable, options
from orgos.features.gate.shell.source import DOCUMENT, Document, as_string, respell
from orgos.features.gate.shell.words import Expander, source, to_ascii

MAX_CODE = 2**18  # characters, not counting here-documents that are only text
MAX_COMMANDS = 5000
# Variables that by convention name the program of the same name.
_PROGRAMS = "PYTHON PYTHON3 PIP NODE NPM CC CXX MAKE CARGO GO JAVA GIT DOCKER EDITOR VISUAL PAGER BROWSER"


class Reading(NamedTuple):
    commands: list[Command]  # a wrapper comes before what it starts
    unread: list[str]  # why something would run that is not among the commands


def read(text: str, cwd: str, variables: Mapping[str, str]) -> Reading:
    """Every command that the text could run. `variables` must have HOME."""
    known = {name: name.lower() for name in _PROGRAMS.split()}
    shell = _Shell(cwd, {**known, "SHELL": "sh", "TMPDIR": "/tmp", "$": "1", "RANDOM": "1", **variables})
    try:
        shell.script(text.encode(errors="replace").decode().replace("\0", "").replace("\r\n", "\n"))
    except Unreadable as error:
        shell.unread.append(str(error))
    except RecursionError:
        shell.unread.append("it is nested too deeply")
    return Reading(shell.commands, shell.unread)


@cache
def _bash() -> Language:
    """The grammar, without its package's __init__, whose imports would be a quarter of the hook's time."""
    package = PathFinder.find_spec("tree_sitter_bash")
    folders = package and package.submodule_search_locations
    spec = PathFinder.find_spec("tree_sitter_bash._binding", list(folders or ()))
    if spec and spec.loader:
        grammar: Any = spec.loader.create_module(spec)
        spec.loader.exec_module(grammar)
    else:
        grammar = __import__("tree_sitter_bash")
    return Language(grammar.language())


class _Shell:
    def __init__(self, cwd: str, variables: dict[str, str]) -> None:
        self.variables = {**variables, "PWD": cwd}
        self.remote = False
        self.parser = Parser(_bash())
        self.documents: list[Document] = []
        self.functions: dict[str, Node] = {}
        self.files: dict[str, str] = {}  # what the text itself writes, by path
        self.commands: list[Command] = []
        self.unread: list[str] = []

    @property
    def expand(self) -> Expander:
        return Expander(self.variables, lambda node: self.apart(node.named_children, None))

    def parse(self, code: str) -> Node:
        if len(code) > MAX_CODE:
            raise Unreadable("it is longer than 256 KiB")
        root = self.parser.parse(to_ascii(code) + b"\n").root_node
        if root.has_error:
            self.unread.append("it does not parse as Bash")
        return root

    def script(self, text: str, stdin: str | None = None) -> str:
        return self.walk(self.parse(respell(text, self.documents)), stdin)

    def walk(self, node: Node, stdin: str | None, redirects: Sequence[Node] = ()) -> str:
        """Read one node and return what it prints."""
        kind, children = node.type, node.named_children
        if kind == "redirected_statement" and (body := node.child_by_field_name("body")):
            return self.walk(body, stdin, [*(child for child in children if child != body), *redirects])
        if kind in ("command", "redirected_statement", "declaration_command", "unset_command"):
            return self.simple(node, stdin, redirects)
        if kind == "pipeline" and children:
            for child in children[:-1]:
                stdin = self.apart([child], stdin)
            return self.apart(children[-1:], stdin, redirects)
        if kind in ("list", "negated_command") and children:
            # The grammar hangs the last command's redirects on the whole list.
            return self.each(children[:-1], stdin) + self.walk(children[-1], stdin, redirects)
        if redirects:
            redirected = self.redirect(Command((), self.variables["PWD"], stdin), redirects)
            self.run(redirected._replace(words=(), remote=self.remote))
            stdin = redirected.stdin
        return self.compound(node, stdin)

    def compound(self, node: Node, stdin: str | None) -> str:
        kind, children = node.type, node.named_children
        if kind == "variable_assignment":
            self.assign([self.assignment(node)])
        elif kind == "function_definition" and (body := node.child_by_field_name("body")):
            self.functions[source(children[0])] = body
        elif kind == "for_statement" and children:
            values = [
                word for value in node.children_by_field_name("value") for word in self.expand.fields(value)
            ]
            for value in values or [UNKNOWN]:
                self.variables[source(children[0])] = value
                self.walk(children[-1], stdin)
            return UNKNOWN
        elif kind in ("subshell", "command_substitution", "process_substitution"):
            return self.apart(children, stdin)
        elif kind in ("if_statement", "case_statement"):
            return self.branches(children, stdin)
        else:
            return self.each(children, stdin)
        return ""

    def each(self, nodes: Sequence[Node], stdin: str | None, redirects: Sequence[Node] = ()) -> str:
        return "".join([self.walk(node, stdin, redirects) for node in nodes])

    def apart(self, nodes: Sequence[Node], stdin: str | None, redirects: Sequence[Node] = ()) -> str:
        """Read nodes in a subshell, whose `cd` and variables end with it."""
        outer = self.variables
        self.variables = dict(outer)
        text = self.each(nodes, stdin, redirects)
        self.variables = outer
        return text

    def branches(self, nodes: Sequence[Node], stdin: str | None) -> str:
        """Read every branch. Afterwards, a variable that one of them changed could be anything."""
        before = dict(self.variables)
        self.each(nodes, stdin)
        for name, value in self.variables.items():
            if before.get(name) != value and name != "PWD":
                self.variables[name] = UNKNOWN
        return UNKNOWN

    def assignment(self, node: Node) -> tuple[str, str]:
        name, value = source(node).partition("=")[0], node.child_by_field_name("value")
        text = self.expand.text(value) if value else ""
        if name.endswith("+"):
            return name[:-1], f"{self.variables.get(name[:-1], '')} {text}"
        return name, text

    def assign(self, pairs: Sequence[tuple[str, str]]) -> None:
        self.variables.update(pairs)
        self.run(Command((), self.variables["PWD"], env=tuple(pairs), remote=self.remote))

    def simple(self, node: Node, stdin: str | None, redirects: Sequence[Node]) -> str:
        words: list[str] = []
        env, own = [], []
        for child in node.named_children:
            if child.type == "variable_assignment":
                env.append(self.assignment(child))
            elif child.type.endswith("_redirect"):
                own.append(child)
            elif child.type == "subshell":  # as in `time (make)`
                self.walk(child, stdin)
            else:
                words += self.expand.fields(child)
        if node.type in ("declaration_command", "unset_command"):
            unsets = node.type == "unset_command" or "-n" in words
            self.assign([(name, "") for name in words] if unsets else env)
            words, env = [], []
        command = Command(tuple(words), self.variables["PWD"], stdin, (), tuple(env), self.remote)
        return self.run(self.redirect(command, [*own, *redirects]))

    def redirect(self, command: Command, redirects: Sequence[Node]) -> Command:
        for node in redirects:
            operator = next((child.type for child in node.children if not child.is_named), "")
            parts = [child for child in node.named_children if child.type != "file_descriptor"]
            # In `git >log push`, the grammar gives `push` to the redirect.
            target, *stray = [word for part in parts for word in self.expand.fields(part)] or [""]
            if operator == "<<<":
                command = command._replace(stdin=" ".join([target, *stray]))
                continue
            if operator == "<":
                command = command._replace(stdin=self.input(target, command))
            elif ">" in operator and target and not (operator == ">&" and target.isdigit()):
                command = command._replace(outputs=(*command.outputs, target))
                if ">>" in operator:
                    command = command._replace(appends=(*command.appends, target))
            command = command._replace(words=(*command.words, *stray))
        return command

    def input(self, target: str, command: Command) -> str:
        number = target.removeprefix(DOCUMENT)
        if number == target or not number.isdecimal() or int(number) >= len(self.documents):
            return output.contents(command.path(target), self.files)
        text, literal = self.documents[int(number)]
        if literal or not ("$" in text or "`" in text):
            return text
        word = self.parse("x=" + as_string(text, self.documents)).named_children[0]
        return self.assignment(word)[1]

    def run(self, command: Command) -> str:
        """Record a command and all that it starts, and return what it prints."""
        if len(self.commands) >= MAX_COMMANDS:
            raise Unreadable(f"it runs more than {MAX_COMMANDS} commands")
        self.commands.append(command._replace(written=self.written_for(command)))
        if UNKNOWN in command.name:
            self.unread.append("the name of a command is only known once it runs")
        self.builtin(command)
        printed = self.nested(command)
        if printed is None:
            started = find.actions(command) if command.name == "find" else wrappers.started_by(command)
            inner = [self.run(each) for each in (*started, *inline.commands(command))]
            printed = output.printed(command, self.files)
            printed = inner[0] if len(inner) == 1 and printed == UNKNOWN else printed
        tee = options(command.args if command.name == "tee" else ())
        for target in (*command.outputs, *tee.operands):
            adds = target in command.appends or tee.has("-a", "--append")
            before = self.files.get(command.path(target), "")[-MAX_CODE:] if adds else ""
            self.files[command.path(target)] = before + printed
        return printed if command.words else ""

    def written_for(self, command: Command) -> tuple[tuple[str, str], ...]:
        said = " ".join([*command.args, (command.stdin or "")[:1000]])
        return tuple(file for file in self.files.items() if file[0].rpartition("/")[2] in said)

    def builtin(self, command: Command) -> None:
        name, variables = command.name, self.variables
        if name in ("cd", "pushd", "popd"):
            target = (options(command.args).operands or [variables["HOME"]])[0]
            if target == "-" or name == "popd":
                target = variables.get("OLDPWD", UNKNOWN)
            variables["OLDPWD"], variables["PWD"] = command.cwd, command.path(target)
        elif name == "read":
            lines = (command.stdin or "").splitlines()
            names = options(command.args, "-d -p -n -t -u").operands
            for variable in names:
                variables[variable] = lines[0] if len(lines) == len(names) == 1 else UNKNOWN

    def nested(self, command: Command) -> str | None:
        """Read the shell text that the command runs, if it does, and return what that prints."""
        name, args = command.name, command.args
        if name in self.functions:
            body = self.functions.pop(name)  # while it is out, it cannot recurse
            self.variables.update(_parameters(command.words))
            printed = self.walk(body, command.stdin)
            self.functions[name] = body
            return printed
        if name == "eval":
            return self.script(" ".join(args), command.stdin)
        found = options(args, "-o -O --rcfile", leading=True)
        if name in (*wrappers.SHELLS, "source", "."):
            if found.has("-n", "--version", "--help"):
                return UNKNOWN
            if found.has("-c") and found.operands:
                return self.child(command, found.operands[0], found.operands[1:])
            if found.has("-s") or found.operands[:1] in ([], ["-"], ["/dev/stdin"], [UNKNOWN]):
                text = UNKNOWN if found.operands[:1] == [UNKNOWN] else command.stdin or ""
                return self.child(command._replace(stdin=None), text, [name])
            words = found.operands
        else:
            words = list(command.words)
        script = self.files.get(command.path(words[0])) if words else None
        if script and (words[0] != name or name.endswith(".sh")) and _is_shell(script):
            return self.child(command, script, words)
        return None

    def child(self, command: Command, text: str, arguments: Sequence[str]) -> str:
        if text.startswith(f"{UNKNOWN}<") and text.endswith(">"):  # a script on disk, as in `bash < x.sh`
            return UNKNOWN
        outer = self.variables, self.remote
        self.variables = {**self.variables, **dict(command.env), **_parameters(arguments), "PWD": command.cwd}
        self.remote = command.remote
        printed = self.script(text, command.stdin)
        self.variables, self.remote = outer
        return printed


def _parameters(words: Sequence[str]) -> dict[str, str]:
    return {"@": " ".join(words[1:]), **{str(number): word for number, word in enumerate(words)}}


def _is_shell(script: str) -> bool:
    first = script.partition("\n")[0]
    return "sh" in first if first.startswith("#!") else not first.startswith(UNKNOWN)
