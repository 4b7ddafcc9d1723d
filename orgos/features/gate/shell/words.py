"""Quote removal and expansion, as far as they can be done without running anything."""

import re
from collections.abc import Callable, Mapping

from tree_sitter import Node

from orgos.features.gate.shell.command import UNKNOWN, UnreadableError
from orgos.features.gate.shell.grammar import from_ascii, source_of

MAX_WORD = 2**21  # characters; a loop that doubles a variable must not fill the memory
MAX_ALTERNATIVES = 256
# Unquoted spaces, braces and commas are swapped for these private-use characters while a word is built,
# so that quoted ones stay text.
_SPLIT = "\ue000"
_OPEN = "\ue001"
_COMMA = "\ue002"
_CLOSE = "\ue003"
_MARK = str.maketrans("{,}", _OPEN + _COMMA + _CLOSE)
_UNMARK = str.maketrans(_SPLIT + _OPEN + _COMMA + _CLOSE, " {,}")
_INNERMOST_BRACES = f"{_OPEN}([^{_OPEN}{_CLOSE}]*{_COMMA}[^{_OPEN}{_CLOSE}]*){_CLOSE}"
# The expansions that can be followed: $name, ${name}, ${name[@]}, ${name:-default}, ${name:?} and ${name%/}.
_VARIABLE = r"(?s)\s*\$\{?(?P<name>\w+|[@*$])(?:\[[@*]\])?(?P<modifier>:?[-=?].*?|%/)?\}?"


class Expander:
    """Expands words with the given variables. `substitute` reads the commands in a node and returns their output."""

    def __init__(self, variables: Mapping[str, str], substitute: Callable[[Node], str]) -> None:
        self._variables = variables
        self._substitute = substitute

    def arguments(self, node: Node) -> list[str]:
        """The arguments that one word becomes."""
        text = self._word(node)
        if not text:
            # `""` is an empty argument, and an empty `$name` is none.
            return [""] if source_of(node)[:1] in "'\"" else []
        words = [word for field in text.split(_SPLIT) if field for word in _expand_braces(field)]
        return [word.translate(_UNMARK) for word in words]

    def text(self, node: Node) -> str:
        """One word where it is not split, as in an assignment."""
        return self._word(node).translate(_UNMARK)

    def _word(self, node: Node) -> str:
        text = self._piece(node, quoted=False)
        if len(text) > MAX_WORD:
            raise UnreadableError("a word expands to more than 2 MiB")
        if source_of(node).startswith("~"):
            tilde, slash, rest = text.partition("/")
            home = self._variables["HOME"] if tilde == "~" else f"/home/{tilde[1:]}"
            return home + slash + rest
        return text

    def _piece(self, node: Node, *, quoted: bool) -> str:
        kind = node.type
        if kind == "string":
            return self._double_quoted(node)
        if kind in ("concatenation", "command_name", "translated_string"):
            return "".join(self._piece(child, quoted=quoted) for child in node.children)
        if kind == "array":
            return _SPLIT.join(self._word(child) for child in node.named_children)
        if kind in ("raw_string", "ansi_c_string", "brace_expression") or not node.children:
            return _literal(node)
        value = self._expansion(node)
        if quoted and not _is_list(source_of(node)):
            return value
        return _SPLIT.join(value.split())

    def _double_quoted(self, node: Node) -> str:
        # The text between expansions is cut from the source, because the tree leaves out its newlines.
        raw = node.text or b""
        at = len('"')
        parts = []
        for child in node.named_children:
            if child.type != "string_content":
                dollar = raw.find(b"$", child.start_byte - node.start_byte)
                parts.append(_unescape_quoted(raw[at:dollar]))
                parts.append(self._piece(child, quoted=True))
                at = child.end_byte - node.start_byte
        parts.append(_unescape_quoted(raw[at:-1]))
        return "".join(parts)

    def _expansion(self, node: Node) -> str:
        if node.type == "command_substitution":
            return self._substitute(node).rstrip("\n")
        if node.type in ("simple_expansion", "expansion"):
            return self._variable(node)
        self._substitute(node)  # its value is not known, but it may hold commands
        return UNKNOWN

    def _variable(self, node: Node) -> str:
        children = node.named_children
        # A default and a subscript are read even where they are not used, for the commands in them.
        default = "".join([self.text(child) for child in children[1:]])
        if children and children[0].type == "subscript":
            self._substitute(children[0])
        match = re.fullmatch(_VARIABLE, source_of(node))
        if not match:
            return UNKNOWN
        modifier = match["modifier"] or ""
        if modifier.lstrip(":").startswith(("-", "=")):
            return self._variables.get(match["name"]) or default
        return self._variables.get(match["name"], UNKNOWN)


def _is_list(expansion: str) -> bool:
    """Whether it gives several arguments even inside quotes."""
    return expansion in ("$@", "${@}") or expansion.endswith("[@]}")


def _literal(node: Node) -> str:
    source = source_of(node)
    if node.type == "raw_string":
        return source[1:-1]
    if node.type == "ansi_c_string":
        return re.sub(r"(?s)\\(x[0-9a-fA-F]{1,2}|[0-7]{1,3}|.)", _c_escape, source[2:-1])
    if node.type == "brace_expression":  # a range such as {1..9}, which is left as it is
        return source
    # A bare word loses its backslashes, and the braces and commas that had none are marked.
    return re.sub(r"(?s)\\(.)|[{,}]", lambda match: match[1] or match[0].translate(_MARK), source)


def _unescape_quoted(raw: bytes) -> str:
    return re.sub(r'\\([$`"\\])', r"\1", from_ascii(raw))


def _c_escape(match: re.Match[str]) -> str:
    code = match[1]
    if code[0] in "01234567":
        return chr(int(code, base=8)).replace("\0", "")
    if code[0] == "x" and code[1:]:
        return chr(int(code[1:], base=16)).replace("\0", "")
    return {"n": "\n", "t": "\t"}.get(code, code)


def _expand_braces(word: str) -> list[str]:
    if _COMMA not in word:
        return [word]
    done = []
    pending = [word]
    while pending:
        word = pending.pop()
        if match := re.search(_INNERMOST_BRACES, word):
            choices = reversed(match[1].split(_COMMA))
            pending += [word[: match.start()] + choice + word[match.end() :] for choice in choices]
        else:
            done.append(word)
        if len(done) + len(pending) > MAX_ALTERNATIVES:
            raise UnreadableError(f"braces expand to more than {MAX_ALTERNATIVES} words")
    return done
