"""Walks tree-sitter's tree as the shell would, keeping track of the folder and of variables."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from tree_sitter import Node

from orgos.features.gate.shell import effects, find, grammar, inline, output, respelling, wrappers
from orgos.features.gate.shell.command import UNKNOWN, Command, UnreadableError, parse_options
from orgos.features.gate.shell.grammar import source_of
from orgos.features.gate.shell.words import Expander

MAX_CODE = 2**18  # characters, not counting here-documents that are only text
MAX_COMMANDS = 5000
# Variables that by convention name the program of the same name.
_PROGRAMS = "PYTHON PYTHON3 PIP NODE NPM CC CXX MAKE CARGO GO JAVA GIT DOCKER EDITOR VISUAL PAGER BROWSER"
# Likely values, so that a path such as `$TMPDIR/build.$$` is not held as unknown.
_USUAL_VARIABLES = {"SHELL": "sh", "TMPDIR": "/tmp", "$": "1", "RANDOM": "1"}


class Reading(NamedTuple):
    commands: list[Command]  # a wrapper comes before what it starts
    unread: list[str]  # why something would run that is not among the commands


def read_commands(text: str, cwd: str, variables: Mapping[str, str]) -> Reading:
    """Every command that the text could run. `variables` must have HOME."""
    programs = {name: name.lower() for name in _PROGRAMS.split()}
    shell = _Shell({**programs, **_USUAL_VARIABLES, **variables, "PWD": cwd})
    # JSON can carry lone surrogates and NULs, which no path can hold.
    code = text.encode(errors="replace").decode().replace("\0", "").replace("\r\n", "\n")
    try:
        shell.read_script(code, stdin=None)
    except UnreadableError as error:
        shell.unread.append(str(error))
    except RecursionError:
        shell.unread.append("it is nested too deeply")
    return Reading(commands=shell.commands, unread=shell.unread)


class _Shell:
    """Nothing is run. A method that reads text, nodes or a command returns what that would print."""

    def __init__(self, variables: dict[str, str]) -> None:
        self.commands: list[Command] = []
        self.unread: list[str] = []
        self._variables = variables
        self._remote = False
        self._documents: list[respelling.HereDocument] = []
        self._functions: dict[str, Node] = {}
        self._files: dict[str, str] = {}  # what the text itself writes, by path

    def read_script(self, text: str, stdin: str | None) -> str:
        return self._walk(self._parse(respelling.respell(text, self._documents)), stdin)

    def _parse(self, code: str) -> Node:
        if len(code) > MAX_CODE:
            raise UnreadableError("it is longer than 256 KiB")
        root = grammar.parse(code)
        if root.has_error:  # what did parse is still judged, since it may be cause for a refusal
            self.unread.append("it does not parse as Bash")
        return root

    @property
    def _expand(self) -> Expander:
        return Expander(self._variables, lambda node: self._subshell(node.named_children, stdin=None))

    def _empty_command(self) -> Command:
        return Command(words=(), cwd=self._variables["PWD"], remote=self._remote)

    # The tree

    def _walk(self, node: Node, stdin: str | None, redirects: Sequence[Node] = ()) -> str:
        kind = node.type
        children = node.named_children
        if kind == "redirected_statement" and (body := node.child_by_field_name("body")):
            own_redirects = [child for child in children if child != body]
            return self._walk(body, stdin, [*own_redirects, *redirects])
        if kind in ("command", "redirected_statement", "declaration_command", "unset_command"):
            return self._simple_command(node, stdin, redirects)
        if kind == "file_redirect":  # by itself in `$(< file)`, which is short for `$(cat < file)`
            return self._visit_command(self._redirect(self._empty_command()._replace(words=("cat",)), [node]))
        if kind == "pipeline" and children:
            # Each part of a pipeline runs in a subshell, and its output is the input of the next.
            for child in children[:-1]:
                stdin = self._subshell([child], stdin)
            return self._subshell(children[-1:], stdin, redirects)
        if kind in ("list", "negated_command") and children:
            # The grammar hangs the last command's redirects on the whole list.
            return self._walk_all(children[:-1], stdin) + self._walk(children[-1], stdin, redirects)
        if redirects:
            # Those of a block or a loop are judged as a command of their own.
            redirected = self._redirect(self._empty_command()._replace(stdin=stdin), redirects)
            self._visit_command(redirected._replace(words=()))
            stdin = redirected.stdin
        return self._compound(node, stdin)

    def _walk_all(self, nodes: Sequence[Node], stdin: str | None, redirects: Sequence[Node] = ()) -> str:
        return "".join([self._walk(node, stdin, redirects) for node in nodes])

    def _compound(self, node: Node, stdin: str | None) -> str:
        kind = node.type
        children = node.named_children
        if kind == "variable_assignment":
            self._assign([self._assignment(node)])
            return ""
        if kind == "function_definition" and (body := node.child_by_field_name("body")):
            self._functions[source_of(children[0])] = body
            return ""
        if kind == "for_statement" and children:
            return self._loop(node, stdin)
        if kind in ("subshell", "command_substitution", "process_substitution"):
            return self._subshell(children, stdin)
        if kind in ("if_statement", "case_statement"):
            return self._branches(children, stdin)
        return self._walk_all(children, stdin)

    def _subshell(self, nodes: Sequence[Node], stdin: str | None, redirects: Sequence[Node] = ()) -> str:
        """Its `cd` and its variables end with it."""
        outer = self._variables
        self._variables = dict(outer)
        printed = self._walk_all(nodes, stdin, redirects)
        self._variables = outer
        return printed

    def _loop(self, node: Node, stdin: str | None) -> str:
        """Read the body once for each value."""
        children = node.named_children
        values = self._arguments(node.children_by_field_name("value"))
        for value in values or [UNKNOWN]:
            self._variables[source_of(children[0])] = value
            self._walk(children[-1], stdin)
        return UNKNOWN

    def _branches(self, nodes: Sequence[Node], stdin: str | None) -> str:
        """Read every branch. Afterwards, a variable that one of them changed could be anything."""
        before = dict(self._variables)
        self._walk_all(nodes, stdin)
        for name, value in self._variables.items():
            if before.get(name) != value and name != "PWD":
                self._variables[name] = UNKNOWN
        return UNKNOWN

    # One command's words, variables and redirects

    def _simple_command(self, node: Node, stdin: str | None, redirects: Sequence[Node]) -> str:
        words: list[str] = []
        env = []
        own_redirects = []
        for child in node.named_children:
            if child.type == "variable_assignment":
                env.append(self._assignment(child))
            elif child.type.endswith("_redirect"):
                own_redirects.append(child)
            elif child.type == "subshell":  # as in `time (make)`
                self._walk(child, stdin)
            else:
                words += self._expand.arguments(child)
        if node.type in ("declaration_command", "unset_command"):
            unsets = node.type == "unset_command" or "-n" in words  # as in `export -n`
            emptied = [(name, "") for name in words]
            self._assign(emptied if unsets else env)
            words.clear()
            env.clear()
        command = self._empty_command()._replace(words=tuple(words), stdin=stdin, env=tuple(env))
        return self._visit_command(self._redirect(command, [*own_redirects, *redirects]))

    def _arguments(self, nodes: Sequence[Node]) -> list[str]:
        return [argument for node in nodes for argument in self._expand.arguments(node)]

    def _assignment(self, node: Node) -> tuple[str, str]:
        name = source_of(node).partition("=")[0]
        value_node = node.child_by_field_name("value")
        value = self._expand.text(value_node) if value_node else ""
        if name.endswith("+"):
            name = name.removesuffix("+")
            # An array is kept as its words with spaces between, so `files+=(more)` adds a space and `x+=y` none.
            if value_node and value_node.type == "array":
                value = self._variables.get(name, "") + " " + value
            else:
                value = self._variables.get(name, UNKNOWN) + value
        return name, value

    def _assign(self, pairs: Sequence[tuple[str, str]]) -> None:
        self._variables.update(pairs)
        # The rules must see it, since it may change who is acting.
        self._visit_command(self._empty_command()._replace(env=tuple(pairs)))

    def _redirect(self, command: Command, redirects: Sequence[Node]) -> Command:
        for node in redirects:
            operator = next((child.type for child in node.children if not child.is_named), "")
            parts = [child for child in node.named_children if child.type != "file_descriptor"]
            # In `git >log push`, the grammar gives `push` to the redirect.
            target, *stray_words = self._arguments(parts) or [""]
            if operator == "<<<":
                command = command._replace(stdin=" ".join([target, *stray_words]))
                continue
            joins_streams = operator == ">&" and target.isdigit()  # as in `2>&1`, which names no file
            if operator == "<":
                command = self._with_input(command, target)
            elif ">" in operator and target and not joins_streams:
                command = command._replace(outputs=(*command.outputs, target))
                if ">>" in operator:
                    command = command._replace(appends=(*command.appends, target))
            command = command._replace(words=(*command.words, *stray_words))
        return command

    def _with_input(self, command: Command, file: str) -> Command:
        if document := respelling.lifted_document(file, self._documents):
            return command._replace(stdin=self._document_text(document))
        path = command.path(file)
        return command._replace(stdin=output.file_text(path, self._files), inputs=(*command.inputs, path))

    def _document_text(self, document: respelling.HereDocument) -> str:
        if document.literal or not ("$" in document.text or "`" in document.text):
            return document.text
        # The value of an assignment expands as a here-document does.
        script = self._parse("x=" + respelling.as_quoted_word(document.text, self._documents))
        _, text = self._assignment(script.named_children[0])
        return text

    # What a command goes on to run

    def _visit_command(self, command: Command) -> str:
        """Add a command, and all that it starts, to `commands`."""
        if len(self.commands) >= MAX_COMMANDS:
            raise UnreadableError(f"it runs more than {MAX_COMMANDS} commands")
        self.commands.append(command._replace(written=effects.files_named_by(command, self._files)))
        if UNKNOWN in command.name:
            self.unread.append("the name of a command is only known once it runs")
        self._variables.update(effects.variables_set_by(command, self._variables))
        printed = self._nested_shell(command)
        if printed is None:
            printed = self._other_program(command)
        effects.write_output(command, printed, self._files)
        return printed if command.words else ""

    def _other_program(self, command: Command) -> str:
        """Follow a command that is no shell into whatever it starts."""
        started = find.started_by(command) if command.name == "find" else wrappers.started_by(command)
        inner_outputs = [
            self._visit_command(inner) for inner in chain(started, inline.equivalent_commands(command))
        ]
        printed = output.printed_by(command, self._files)
        if printed == UNKNOWN and len(inner_outputs) == 1:
            return inner_outputs[0]  # a wrapper prints what its command prints
        return printed

    def _nested_shell(self, command: Command) -> str | None:
        """Read the shell text that the command runs. None if it runs none that is known."""
        if command.words and command.words[0] in self._functions:
            return self._call_function(command)
        if command.name == "eval":
            return self.read_script(" ".join(command.args), command.stdin)
        if command.name in (*wrappers.SHELLS, "source", "."):
            return self._shell_program(command)
        return self._written_script(command, command.words)

    def _call_function(self, command: Command) -> str:
        body = self._functions.pop(command.words[0])  # while it is out, it cannot recurse
        self._variables.update(_positional_parameters(command.words))
        printed = self._walk(body, command.stdin)
        self._functions[command.words[0]] = body
        return printed

    def _shell_program(self, command: Command) -> str | None:
        options = parse_options(command.args, "-o -O --rcfile", leading=True)
        operands = options.operands
        if options.has("-n", "--version", "--help"):  # -n only checks the syntax
            return UNKNOWN
        if options.has("-c") and operands:
            return self._child_shell(command, operands[0], operands[1:])
        if operands[:1] == [UNKNOWN]:  # as in `bash <(curl ...)`
            return self._child_shell(command._replace(stdin=None), UNKNOWN, [command.name])
        if options.has("-s") or operands[:1] in ([], ["-"], ["/dev/stdin"]):
            return self._child_shell(command._replace(stdin=None), command.stdin or "", [command.name])
        return self._written_script(command, operands)

    def _written_script(self, command: Command, words: Sequence[str]) -> str | None:
        """Read the script that the first word names, if the text itself wrote it."""
        script = self._files.get(command.path(words[0])) if words else None
        if not script or not _is_shell(script):
            return None
        if words[0].lower() == command.name and not command.name.endswith(".sh"):
            return None  # a bare name is looked up on PATH
        return self._child_shell(command, script, words)

    def _child_shell(self, command: Command, text: str, arguments: Sequence[str]) -> str:
        if text.startswith(f"{UNKNOWN}<") and text.endswith(">"):  # a script on disk, as in `bash < x.sh`
            return UNKNOWN
        outer_variables = self._variables
        outer_remote = self._remote
        parameters = _positional_parameters(arguments)
        self._variables = {**outer_variables, **dict(command.env), **parameters, "PWD": command.cwd}
        self._remote = command.remote
        printed = self.read_script(text, command.stdin)
        self._variables = outer_variables
        self._remote = outer_remote
        return printed


def _positional_parameters(words: Sequence[str]) -> dict[str, str]:
    numbered = {str(number): word for number, word in enumerate(words)}
    return {"@": " ".join(words[1:]), **numbered}


def _is_shell(script: str) -> bool:
    first_line = script.partition("\n")[0]
    if first_line.startswith("#!"):
        return "sh" in first_line
    return not first_line.startswith(UNKNOWN)
